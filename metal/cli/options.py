"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from episodes.errors import InputError
from episodes.formats.options import InputFormat
from episodes.ontology import Types, read_ontology
from episodes.schemes import Scheme
from episodes.writing import OutputFormat
from metal import bundled

DEFAULT_MODEL = str(bundled.DEFAULT)
Reading = dict[str, Any]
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
    OutputFormat | None, Option(help="Output format. By default, from the ending of --out.")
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
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Wandb = Annotated[bool, Option("--wandb", help="Log the numbers to Weights & Biases.")]

_READING = {
    "format": (InputFormat | None, "By default, recognised from the content."),
    "scheme": (Scheme | None, "Tag scheme. By default, recognised from the content."),
    "encoding": (str | None, "Such as utf-8, cp1252 or gb18030. By default, detected."),
    "text_column": (str | None, "The field or column that has the text or the words."),
    "tag_column": (str | None, "The field or column that has the tags or the spans."),
    "split": (str | None, "The split of a Hugging Face dataset."),
    "subset": (str | None, "The subset (config) of a Hugging Face dataset."),
    "whole_file": (bool, "Read each text file as one record, not one a line."),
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


def check_output(out: str | None, *inputs: str | None) -> None:
    """Refuse, before any work is done, an output that is a folder or would destroy an input."""
    if out in (None, "-"):
        return
    path = Path(str(out))
    if path.is_dir():
        raise InputError(f"{out} is a folder; name a file to write")
    places = (path.resolve(), *path.resolve().parents) if path.is_file() else ()
    for one in inputs:
        if one and Path(one).exists() and any(place.samefile(one) for place in places):
            raise InputError(
                f"{out} is also an input, which writing would destroy; choose another name"
            )
