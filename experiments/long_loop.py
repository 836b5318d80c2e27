"""The long loop of Shen et al. 2018: a supervised tagger on BioNLP13CG, round by round."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import fmean

from common import data, header, kept_curves, over_seeds, row, run, sentences

import metal
from metal.simulation.curves import Curves
from metal.simulation.plot import plot

STRATEGIES = ("random", "lc", "mnlp", "disagreement", "sieve-mnlp")
PARTS, ROUNDS, SHOWN, SEEDS = 8, 6, (1, 2, 3, 4, 5, 6), 3


def simulations(strategy: str, split: str, overrides: list[str]) -> Iterator[Curves]:
    pool, test = (metal.read(data(f"bionlp13cg/{one}.tsv")) for one in ("train", split))
    step = sum(one.length() for one in sentences("bionlp13cg/train.tsv")) // PARTS
    words, recipe = range(step, step * ROUNDS + 1, step), metal.load_config("bionlp", overrides)
    yield metal.simulate(recipe, pool, test, [strategy], words, seeds=SEEDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strategies", nargs="*", default=STRATEGIES)
    parser.add_argument("--split", default="test", choices=("devel", "test"))
    parser.add_argument("--set", nargs="*", default=[], metavar="KEY=VALUE")
    parser.add_argument("--plot")
    arguments = parser.parse_args()
    given = (arguments.split, arguments.set)
    parts = [
        kept_curves(
            ",".join(("bionlp", one, given[0], *given[1])), partial(simulations, one, *given)
        )
        for one in arguments.strategies
    ]
    curves = replace(parts[0], points=[point for part in parts for point in part.points])
    test = metal.read(data(f"bionlp13cg/{arguments.split}.tsv"))
    taggers = (metal.Tagger.load(run("bionlp", f"seed={seed}")) for seed in range(SEEDS))
    full = fmean(tagger.evaluate(test).f1 for tagger in taggers)
    header("", *(f"{at / PARTS:.0%}" for at in SHOWN), f"reaches 99% of {full:.1f} at")
    for strategy in curves.strategies:
        scores = curves.f1(strategy)
        reached = (at / PARTS for at, own in enumerate(scores, 1) if fmean(own) >= 0.99 * full)
        shown = over_seeds(zip(*(scores[at - 1] for at in SHOWN), strict=True))
        row(f"`{strategy}`", *shown, next(map("{:.0%}".format, reached), "not by then"))
    if arguments.plot:
        plot(curves, arguments.plot, "BioNLP13CG, supervised from nothing")


if __name__ == "__main__":
    main()
