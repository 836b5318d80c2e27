"""What the experiments share: the corpora, runs that are trained once, and Markdown tables."""

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import metal
from episodes import Record, Sentence, labelled_sentences
from episodes.ontology import Types
from episodes.sampling.sampler import distinct
from episodes.scoring.spans import margin_of_error
from metal.simulation.curves import Curves, Point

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


def kept_curves(name: str, simulations: Callable[[], Iterable[Curves]]) -> Curves:
    """One strategy's simulations as one set of runs, made unless they are in runs/ already."""
    path = RUNS / f"curves,{name}.json"
    if not path.exists():
        points: list[dict[str, Any]] = []
        for curves in simulations():
            before = points[-1]["run"] + 1 if points else 0
            points += [{**one, "run": before + one["run"]} for one in curves.to_json()["points"]]
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(points))
    found = [Point(**one) for one in json.loads(path.read_text())]
    return Curves(found, [()] * (found[-1].run + 1), [])


def picked(
    model: metal.Model,
    pool: Sequence[Record],
    types: Types,
    rounds: int,
    seed: int,
    **options: Any,
) -> list[Record]:
    """Return what so many rounds of `select` choose. A pick's whole record is labelled."""
    taken: dict[int, Record] = {}
    for number in range(rounds * seed, rounds * (seed + 1)):
        for pick in model.select(pool, types, list(taken.values()), seed=number, **options):
            taken[pick.fields["record"]] = pool[pick.fields["record"]]
    return list(taken.values())
