"""The command that compares recipes and models on the same episodes."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import metal
from episodes.errors import InputError, check_choice
from episodes.files import format_suffix, writing
from metal.cli import options, output

_BY_ENDING = {".csv": "csv", ".tex": "latex"}
_OVERRIDE = re.compile(r"[\w.+]+=.*", re.DOTALL)


def compare(
    methods: Annotated[
        list[str],
        Argument(
            metavar="RECIPE_OR_MODEL...",
            help="The first is the baseline. A recipe may be followed by its own KEY=VALUE.",
        ),
    ],
    *,
    episodes: Annotated[
        list[str], Option(metavar="FILE", help="Episodes to score on. Repeat it for more files.")
    ],
    seeds: Annotated[int, Option(min=1, help="How many times to train each recipe.")] = 1,
    runs: Annotated[str, Option(metavar="FOLDER", help="Where trained models are kept.")] = "runs",
    to: Annotated[
        str | None, Option(help="markdown, csv or latex. By default, from the ending of --out.")
    ] = None,
    out: options.OutOrPrint = None,
    tuning: options.Tuning = True,
    as_json: options.AsJson = False,
    wandb: Annotated[bool, Option(help="Log the runs and the table as one group.")] = True,
    device: options.Device = "auto",
) -> None:
    """Train or load several methods, and print their F1 with paired differences."""
    from metal.quality.comparison import FORMATS

    to = (to or _BY_ENDING.get(format_suffix(out or ""), "markdown")).lower()
    check_choice("table format", to, FORMATS)
    options.check_output(out, *episodes, *methods)
    grouped: list[list[str]] = []
    for one in methods:
        if not _OVERRIDE.fullmatch(one) or Path(one).exists():
            grouped.append([one])
        elif grouped:
            grouped[-1].append(one)
        else:
            raise InputError(f"put {one} after the recipe that it changes")
    names = [Path(one).name for one in episodes]
    files = dict(zip(names if len(set(names)) == len(names) else episodes, episodes, strict=True))
    found = metal.compare(
        grouped, files, seeds=seeds, runs=runs, tuned=tuning, wandb=wandb, device=device
    )
    if as_json:
        output.print_json(found.to_json())
    if out or not as_json:
        with writing(out or "-") as file:
            file.write(found.table(to))
