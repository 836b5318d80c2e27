"""Learning curves of the selection strategies, on open Few-NERD tasks and on CrossNER.

Each strategy's points are kept in runs/, so the table can be filled in over several commands.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from statistics import fmean

from common import header, kept_curves, row, sentences, trained, with_interval
from crossner import WORDS, curves_of

import metal
from episodes import Record
from metal.selection.measures import SCORES
from metal.simulation.curves import Curves
from metal.simulation.plot import plot

POOL, TEST, WAYS, TASKS = 3000, 1000, 4, 10
MAIN = ("random", "bald", "mnlp", "top-bald", "coverage")
OTHERS = (
    *(name for name in SCORES if name not in MAIN),
    *("cover-bald", "cover-mnlp", "sample-bald", "sieve-bald", "runs/policy.json"),
)


def few_nerd(strategy: str) -> Curves:
    def simulations() -> Iterator[Curves]:
        shuffled = Random(0).sample(sentences("few-nerd/inter/test.txt"), POOL + TEST)
        records = [replace(Record.from_words(one.words, one.spans), io=True) for one in shuffled]
        model, parts = trained("few-nerd", "seed=0"), (records[:POOL], records[POOL:])
        yield metal.simulate(model, *parts, [strategy], WORDS, ways=WAYS, tasks=TASKS)

    return kept_curves(f"few-nerd,{POOL},{strategy}", simulations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=("few-nerd", "crossner"))
    parser.add_argument("strategies", nargs="*", default=MAIN, help="names, or all")
    parser.add_argument("--model", default="en", help="for crossner")
    parser.add_argument("--plot")
    arguments = parser.parse_args()
    if arguments.strategies == ["all"]:
        arguments.strategies = [*MAIN, *OTHERS]
    parts = {
        name: curves_of(arguments.model, name) if arguments.corpus == "crossner" else few_nerd(name)
        for name in arguments.strategies
    }
    points = [point for part in parts.values() for point in part.points]
    curves = replace(parts[arguments.strategies[0]], points=points)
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
