"""The signal to stop against the true curves of `bald`, on CrossNER's dev and then test files."""

import argparse
from collections.abc import Iterator
from functools import partial
from statistics import fmean

from common import data, header, kept_curves, row
from crossner import DOMAINS, pool_and_test

import metal
from metal.simulation.curves import Curves

WORDS, SEEDS, BARS = (500, 1000, 1500, 2000, 3000), 2, (85, 90, 93, 95)


def simulations(split: str) -> Iterator[Curves]:
    model = metal.Model.load("en-small")
    for domain in DOMAINS:
        tuning = (metal.read(data(f"crossner/{domain}/{one}.txt")) for one in ("train", "dev"))
        pool, test = pool_and_test(domain) if split == "test" else tuning
        yield metal.simulate(
            model, pool, test, ["bald"], WORDS, seeds=SEEDS, step=250, stopping=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("splits", nargs="*", default=["dev", "test"])
    header("", "bar", "runs that stop", "words by then", f"F1 still gained by {WORDS[-1]:,}")
    for split in parser.parse_args().splits:
        points = kept_curves(f"stopping,{split}", partial(simulations, split)).points
        last = {one.run: one.f1 for one in points}
        for bar in BARS:
            stable = [one for one in points if one.stability and one.stability.agreement >= bar]
            first = {one.run: one for one in reversed(stable)}.values()
            words = [one.words for one in first] or [0]
            gains = [last[one.run] - one.f1 for one in first] or [0]
            row(split, bar, f"{len(first)} of {len(last)}", f"{fmean(words):,.0f}", fmean(gains))


if __name__ == "__main__":
    main()
