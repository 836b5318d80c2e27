"""Options that several commands share."""

import inspect
import re
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import metal
from episodes.errors import InputError
from episodes.formats.registry import READABLE, WRITABLE
from episodes.ontology import Types, read_ontology
from episodes.text.schemes import Scheme
from episodes.writing import output_format
from metal import bundled

DEFAULT_MODEL = str(bundled.DEFAULT)
ReadArguments = dict[str, Any]
"""The keyword arguments for `episodes.stream`, which `with_reading` collects."""

Input = Annotated[
    str, Argument(metavar="INPUT", help="A file, a folder, hf:OWNER/NAME, or - for standard input.")
]
OutFile = Annotated[
    str, Option("--out", metavar="FILE", help="Where to write; - is standard output.")
]
OutOrPrint = Annotated[
    str | None, Option("--out", metavar="FILE", help="By default, standard output.")
]
InnerSteps = Annotated[
    int | None, Option(min=0, help="Override the number of a MAML model's steps.")
]
Tuning = Annotated[bool, Option(help="Take gradient steps after the closed-form head.")]
To = Annotated[
    str | None, Option(help=f"{', '.join(WRITABLE)}. By default, from the ending of --out.")
]
ToScheme = Annotated[Scheme, Option(case_sensitive=False, help="Tag scheme of CoNLL output.")]
ModelPath = Annotated[
    str,
    Option(
        "--model",
        metavar="MODEL",
        show_default=bundled.DEFAULT.name,
        help=f"{', '.join(bundled.names())}, or a folder that `metal train` wrote.",
    ),
]
TypeNames = Annotated[
    str | None, Option("--types", metavar="A,B", help="The types, separated by commas.")
]
Ontology = Annotated[
    str | None, Option(metavar="FILE", help="YAML or JSON: the types, with descriptions.")
]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
Exact = Annotated[
    bool, Option("--exact", help="Tag in float32, and not in the quicker int8 or float16.")
]
Ray = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Share a folder's files out on Ray: local, auto or a cluster."),
]
Threshold = Annotated[
    list[str] | None,
    Option(
        metavar="P|TYPE=P",
        help="The score that a span must pass, for all types or for one. Lower finds more.",
    ),
]
Host = Annotated[str, Option(help="Any address but loopback needs a token.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Wandb = Annotated[bool, Option("--wandb", help="Log the numbers to Weights & Biases.")]

_READING = {
    "format": (str | None, f"{', '.join(READABLE)}. By default, recognised from the content."),
    "scheme": (Scheme | None, "Tag scheme. By default, recognised from the content."),
    "encoding": (str | None, "Such as utf-8, cp1252 or gb18030. By default, detected."),
    "text_column": (str | None, "The field or column that has the text or the words."),
    "tag_column": (str | None, "The field or column that has the tags or the spans."),
    "split": (str | None, "The split of a Hugging Face dataset, or the sheet of a workbook."),
    "subset": (str | None, "The subset (config) of a Hugging Face dataset."),
    "revision": (str | None, "The commit, tag or branch of a Hugging Face dataset."),
    "offsets": (
        str | None,
        "What spans count: characters, utf-16, utf-8 or words, with any of lf, inclusive and "
        "from-1, as in utf-16,lf. By default, recognised from where the spans land.",
    ),
    "whole_file": (bool, "Read each text file as one record, not one a line."),
    "reviewed": (bool, "Each document of a doccano export was reviewed, also those with no label."),
}


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading its input, gathered in its `reading` parameter."""
    signature = inspect.signature(command)
    own = [parameter for name, parameter in signature.parameters.items() if name != "reading"]
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if kind is bool else None,
            annotation=Annotated[
                kind,
                Option(
                    f"--{name.replace('_', '-')}",
                    help=text,
                    case_sensitive=False,
                    rich_help_panel="Reading the input",
                ),
            ],
        )
        for name, (kind, text) in _READING.items()
    ]

    @wraps(command)
    def gathered(**arguments: Any) -> None:
        reading = {name: arguments.pop(name) for name in _READING}
        reading["format"] = reading["format"] and reading["format"].lower()
        command(**arguments, reading=reading)

    gathered.__signature__ = signature.replace(parameters=[*own, *added])  # type: ignore[attr-defined]
    gathered.__annotations__ = {
        parameter.name: parameter.annotation for parameter in (*own, *added)
    }
    return gathered


def chosen_types(types: str | None, ontology: str | None) -> Types | None:
    if types is not None and ontology is not None:
        raise InputError("give --types or --ontology, not both")
    return types if ontology is None else read_ontology(ontology)


def thresholds(given: list[str] | None, types: Iterable[str]) -> dict[str, float]:
    """Return what --threshold sets. One for a type wins over one for all, whatever their order."""
    named: dict[str, float] = {}
    for one in given or ():
        # A type's name may hold a comma, but not after a number.
        for part in re.split(r"(?<=\d),(?=[^,]*=)", one):
            name, _, value = part.rpartition("=")
            try:
                named[name.strip()] = float(value)
            except ValueError:
                raise InputError(f"--threshold takes 0.5 or TYPE=0.5, not {one!r}") from None
    return (dict.fromkeys(types, named.pop("")) if "" in named else {}) | named


def chosen_tagger(
    folder: str, device: str, exact: bool, given: list[str] | None
) -> metal.Tagger | metal.PackedTagger:
    from metal.loading import load_tagger

    tagger = load_tagger(folder, device, exact=exact)
    return tagger.with_thresholds(thresholds(given, tagger.types))


def check_records_output(out: str | None, to: str | None, *inputs: str | None) -> None:
    output_format(out or "-", to)
    check_output(out, *inputs)


def check_output(out: str | None, *inputs: str | None) -> None:
    """Refuse, before any work is done, an output that is a folder or would spoil an input."""
    if out not in (None, "-"):
        if Path(out).is_dir():
            raise InputError(f"{out} is a folder; name a file to write")
        check_apart(out, *inputs)


def check_apart(out: str, *inputs: str | None) -> None:
    """Refuse an output that is an input, or lies within one, where the next run would read it."""
    path = Path(out).resolve()
    for one in inputs:
        given = Path(one or "-").expanduser()
        if not (given.is_file() or given.is_dir()) or one in (None, "-"):
            continue
        if path.exists() and path.samefile(given):
            raise InputError(
                f"{out} is also an input, which writing would destroy; choose another name"
            )
        if any(parent.exists() and parent.samefile(given) for parent in path.parents):
            raise InputError(
                f"{out} is inside {one}, which is also an input; choose a place outside it"
            )
