"""What the experiments share: the corpora, runs that are trained once, and Markdown tables."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev

import metal
from episodes import Sentence, labelled_sentences
from episodes.sampler import distinct
from episodes.scoring import margin_of_error

RUNS = Path("runs")


def data(name: str) -> Path:
    if not os.environ.get("METAL_DATA"):
        raise SystemExit("set METAL_DATA to the folder of public corpora; see docs/results.md")
    return Path(os.environ["METAL_DATA"], name)


def sentences(*names: str) -> list[Sentence]:
    return distinct(one for name in names for one in labelled_sentences(metal.stream(data(name))))


def run(recipe: str, *overrides: str) -> Path:
    """The folder of this run, which is trained unless it is there already."""
    folder = RUNS / re.sub(r"[^\w.=,-]", "", ",".join((recipe, *overrides)))
    if not folder.exists():
        metal.train(recipe, overrides, out=folder, resume=True)
    return folder


def trained(recipe: str, *overrides: str) -> metal.Model:
    return metal.Model.load(run(recipe, *overrides))


def header(*titles: object) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells: object) -> None:
    texts = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def with_mean(values: Iterable[float]) -> list[float]:
    values = list(values)
    return [*values, fmean(values)]


def over_seeds(runs: Iterable[Sequence[float]]) -> list[str]:
    """Each column's mean and standard deviation."""
    return [
        f"{fmean(column):.1f}" + (f" ± {stdev(column):.1f}" if len(column) > 1 else "")
        for column in zip(*runs, strict=True)
    ]


def with_interval(values: Sequence[float]) -> str:
    return f"{fmean(values):.1f} ± {margin_of_error(values):.1f}"
