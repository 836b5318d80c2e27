"""Learning curves of the selection strategies, on open Few-NERD tasks and on CrossNER.

Each strategy's points are kept in runs/, so the table can be filled in over several commands.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from statistics import fmean

from common import RUNS, header, row, sentences, trained, with_interval
from crossner import DOMAINS, pool_and_test

import metal
from episodes import Record
from metal.simulation.curves import Curves, Point
from metal.simulation.plot import plot

WORDS = (100, 250, 500, 1000)
POOL, TEST, WAYS, TASKS, SEEDS = 3000, 1000, 4, 10, 4
MAIN = ("random", "bald", "mnlp", "top-bald", "coverage")


def few_nerd(strategy: str, split: str = "test") -> Iterator[Curves]:
    shuffled = Random(0).sample(sentences(f"few-nerd/inter/{split}.txt"), POOL + TEST)
    records = [replace(Record.from_words(one.words, one.spans), io=True) for one in shuffled]
    model, parts = trained("few-nerd", "seed=0"), (records[:POOL], records[POOL:])
    stopping = strategy == "bald"
    yield metal.simulate(
        model, *parts, [strategy], WORDS, ways=WAYS, tasks=TASKS, stopping=stopping
    )


def crossner(strategy: str) -> Iterator[Curves]:
    model, stopping = metal.Model.load("en"), strategy == "bald"
    for parts in map(pool_and_test, DOMAINS):
        yield metal.simulate(model, *parts, [strategy], WORDS, seeds=SEEDS, stopping=stopping)


def points(corpus: str, strategy: str) -> list[Point]:
    path = RUNS / f"selection-{corpus}-{strategy}.json"
    if not path.exists():
        parts = few_nerd(strategy) if corpus == "few-nerd" else crossner(strategy)
        rows = [one for curves in parts for one in curves.to_json()["points"]]
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(rows))
    return [
        Point(**{**one, "run": at // len(WORDS)})
        for at, one in enumerate(json.loads(path.read_text()))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=("few-nerd", "crossner"))
    parser.add_argument("strategies", nargs="*", default=MAIN)
    parser.add_argument("--plot")
    arguments = parser.parse_args()
    found = [one for name in arguments.strategies for one in points(arguments.corpus, name)]
    curves = Curves(found, [()] * (found[-1].run + 1), [])
    header("", *(f"{words:,}" for words in WORDS), "mean gain", "words to match")
    first = list(map(fmean, zip(*curves.f1(curves.strategies[0]), strict=True)))
    for name in curves.strategies:
        means = map(fmean, zip(*curves.f1(name), strict=True))
        gains = [ours - theirs for ours, theirs in zip(means, first, strict=True)]
        words, low, high = (
            f"{one:,.0f}" if one else f">{WORDS[-1]:,}"
            for one in (curves.words_to_match(name), *curves.words_interval(name))
        )
        cells = map(with_interval, (*curves.f1(name), gains))
        row(f"`{name}`", *cells, f"{words} ({low} to {high})")
    if arguments.plot:
        plot(curves, arguments.plot)


if __name__ == "__main__":
    main()
