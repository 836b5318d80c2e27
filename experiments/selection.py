"""Learning curves of the selection strategies, on the field suite, Few-NERD and CrossNER.

Each strategy's points are kept in runs/, so the table can be filled in over several commands.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from random import Random
from statistics import fmean

from common import RUNS, header, kept_curves, row, sentences, trained, with_interval
from crossner import DOMAINS, SEEDS, WORDS, pool_and_test
from field_suite import DOMAINS as FIELD_DOMAINS
from field_suite import domain

import metal
from episodes import Record
from metal.selection.measures import SCORES
from metal.simulation.curves import Curves
from metal.simulation.plot import plot

POOL, TEST, WAYS, TASKS = 3000, 1000, 4, 10
FIELD_POOL = 1000
MAIN = ("random", "bald", "mnlp", "top-bald", "coverage")
OTHERS = (
    *(name for name in SCORES if name not in MAIN),
    *("cover-mnlp", "sample-mnlp", "sieve-mnlp"),
)


def few_nerd(strategy: str) -> Curves:
    def simulations() -> Iterator[Curves]:
        shuffled = Random(0).sample(sentences("few-nerd/inter/test.txt"), POOL + TEST)
        records = [replace(Record.from_words(one.words, one.spans), io=True) for one in shuffled]
        model, parts = trained("few-nerd", "seed=0"), (records[:POOL], records[POOL:])
        yield metal.simulate(model, *parts, [strategy], WORDS, ways=WAYS, tasks=TASKS)

    return kept_curves(f"few-nerd,{POOL},{strategy}", simulations)


def field_suite(strategy: str, seeds: int = 2) -> Curves:
    """Each run has its own sample of a domain's pool, or `entropy` would pick the same in each."""

    def simulations() -> Iterator[Curves]:
        model = metal.Model.load("en")
        for name, seed in product(FIELD_DOMAINS, range(seeds)):
            task = domain(name, "test")
            pool = Random(seed).sample(task.pool, FIELD_POOL)
            yield metal.simulate(model, pool, task.held, [strategy], WORDS, types=task.types)

    return kept_curves(f"field-suite,{strategy}", simulations)


def crossner() -> Curves:
    """Every strategy, on the quicker model and up to 500 words. `policy.py` must have run."""

    def simulations() -> Iterator[Curves]:
        model, policy = metal.Model.load("en-small"), str(RUNS / "policy.json")
        named = {name: name for name in (*MAIN, *OTHERS)} | {"learned policy": policy}
        for parts in map(pool_and_test, DOMAINS):
            yield metal.simulate(model, *parts, named, WORDS[:-1], seeds=SEEDS)

    return kept_curves("crossner,all", simulations)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=("field", "few-nerd", "crossner"))
    parser.add_argument("strategies", nargs="*", default=MAIN, help="gains are over the first")
    parser.add_argument("--plot")
    arguments = parser.parse_args()
    of_one = {"field": field_suite, "few-nerd": few_nerd}.get(arguments.corpus)
    parts = [*map(of_one, arguments.strategies)] if of_one else [crossner()]
    curves = replace(parts[0], points=[point for part in parts for point in part.points])
    header("", *(f"{words:,}" for words in curves.budgets), "mean gain", "words to match")
    first = list(map(fmean, zip(*curves.f1(curves.strategies[0]), strict=True)))
    for name in curves.strategies:
        means = map(fmean, zip(*curves.f1(name), strict=True))
        gains = [ours - theirs for ours, theirs in zip(means, first, strict=True)]
        words, low, high = (
            f"{one:,.0f}" if one else f">{curves.budgets[-1]:,}"
            for one in (curves.words_to_match(name), *curves.words_interval(name))
        )
        cells = map(with_interval, (*curves.f1(name), gains))
        row(f"`{name}`", *cells, f"{words} ({low} to {high})")
    if arguments.plot:
        plot(curves, arguments.plot)


if __name__ == "__main__":
    main()
