"""The `metal` command. Commands only parse, call the API and print; torch loads when needed."""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from episodes.errors import InputError
from episodes.files import inert
from metal.cli import annotation, comparison, data, deployment, models, selection
from metal.runtime.progress import console

_COMMANDS: tuple[Callable[..., None], ...] = (
    models.demo,
    models.train,
    data.episodes,
    models.evaluate,
    comparison.compare,
    selection.select,
    annotation.annotate,
    annotation.label,
    annotation.export,
    models.adapt,
    models.tag,
    models.distill,
    deployment.pack,
    deployment.serve,
    data.convert,
    data.stats,
    selection.simulate,
    models.cache,
)


def _app(arguments: Sequence[str]) -> typer.Typer:
    """It has only the command that is asked for, if any is, since each takes time to set up."""
    app = typer.Typer(
        help="Few-shot sequence labelling: meta-train, choose what to label, adapt, tag.",
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_root)
    for command in [one for one in _COMMANDS if one.__name__ in arguments[:1]] or _COMMANDS:
        app.command()(command)
    return app


def _root(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if show_version:
        from importlib.metadata import packages_distributions, version

        print(version(packages_distributions().get("metal", ["metal-tagger"])[0]))
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


class _Messages(logging.Handler):
    """Says each thing once, though a command may go over its input twice."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage() in self._said:
            return
        self._said.add(record.getMessage())
        _say(record.getMessage(), "yellow" if record.levelno >= logging.WARNING else None)


def _say(message: str, style: str | None) -> None:
    console().print(
        inert(" ".join(message.splitlines())),
        style=style,
        markup=False,
        emoji=False,
        highlight=False,
        soft_wrap=True,
    )


def run(arguments: list[str] | None = None) -> int:
    """Run one command and return its exit status: 2 for bad input, with a one-line cause."""
    for package in ("metal", "episodes"):
        logger = logging.getLogger(package)
        logger.handlers, logger.level = [_Messages()], logging.INFO
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return _app(arguments)(arguments, prog_name="metal", standalone_mode=False) or 0
    except InputError as error:
        cause = str(error)
    except typer.TyperException as error:
        cause = error.format_message()
    except ModuleNotFoundError as error:
        remedy = (
            "MetaL on Python 3.14" if str(error.name).startswith("onnx") else "the complete install"
        )
        cause = f"this needs {error.name}, which comes with {remedy}"
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    _say(f"Error: {cause}", "red")
    return 2


def main() -> None:
    # Leaving by an exception, as Ctrl-C does, removes any half-written draft.
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        if signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:  # as under nohup
            signal.signal(signal.Signals[name], lambda number, _: sys.exit(128 + number))
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # Torch and transformers make a million objects, which each full collection goes through.
    gc.set_threshold(100_000)
    status: int | None = None

    @atexit.register  # first, so that the libraries' own handlers run before it
    def skip_teardown() -> None:
        """Freeing those objects one by one would add two seconds to each command."""
        if status is not None:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)

    sys.exit(status := run())
