"""The bundled English models on CrossNER, with sentences chosen by `bald` or at random."""

import argparse
from collections.abc import Iterator, Sequence

from common import data, header, kept_curves, over_seeds, row, with_mean

import metal
from episodes import Records
from metal.simulation.curves import Curves

DOMAINS = ("ai", "music", "politics")
WORDS, SEEDS = (100, 250, 500, 1000), 4


def pool_and_test(domain: str) -> tuple[Records, Records]:
    """`simulate` keeps the test texts out of the pool."""
    train, dev, test = (
        metal.read(data(f"crossner/{domain}/{split}.txt")) for split in ("train", "dev", "test")
    )
    return Records([*train, *dev]), test


def curves_of(
    model: str, strategy: str, seeds: int = SEEDS, words: Sequence[int] = WORDS
) -> Curves:
    """The runs of each domain in turn."""

    def simulations() -> Iterator[Curves]:
        loaded = metal.Model.load(model)
        for parts in map(pool_and_test, DOMAINS):
            yield metal.simulate(loaded, *parts, [strategy], words, seeds=seeds)

    return kept_curves(f"crossner,{model},{strategy},{seeds},{len(words)}", simulations)


def names_alone(model: metal.Model, domain: str) -> float:
    _, test = pool_and_test(domain)
    types = sorted({span.label for one in test for span in one.spans or ()})
    return model.adapt(types=types).evaluate(test).f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["en", "en-small"])
    parser.add_argument("--seeds", type=int, default=SEEDS)
    parser.add_argument("--strategies", nargs="*", default=["bald", "random"])
    given = parser.parse_args()
    header("", *DOMAINS, "mean")
    for name in given.models:
        for strategy in given.strategies:
            last = curves_of(name, strategy, given.seeds, WORDS[-1:]).f1(strategy)[-1]
            runs = (with_mean(last[seed :: given.seeds]) for seed in range(given.seeds))
            row(f"`{name}`, {WORDS[-1]:,} words by `{strategy}`", *over_seeds(runs))
        model = metal.Model.load(name)
        row(f"`{name}`, names alone", *with_mean(names_alone(model, one) for one in DOMAINS))


if __name__ == "__main__":
    main()
