"""The estimate of `adapt` against the F1 on new text, on the field suite."""

import argparse
from collections.abc import Sequence
from itertools import product
from random import Random
from statistics import fmean

from common import header, picked, row
from field_suite import DOMAINS, Domain, domain

import metal
from episodes import Record

WORDS, ROUNDS, POOL, COPIES = 1000, 5, 600, 5


def with_copies(records: Sequence[Record]) -> list[Record]:
    """Each copy ends in another number, and names no document."""
    return [
        Record(f"{one.text} ({number})").with_spans(one.spans or ())
        for one in records
        for number in range(COPIES)
    ]


def measured(model: metal.Model, task: Domain, kind: str, seed: int, tuned: bool) -> list[float]:
    """Return the F1, its two estimates, whether the interval holds it, and half its width."""
    pool, own = Random(f"pool {seed}").sample(task.pool, POOL), task.support(WORDS, seed)
    if kind == "chosen":
        own = picked(model, pool, task.types, ROUNDS, seed, words=WORDS // ROUNDS)
    own = with_copies(own) if kind == "copies" else own
    found = model.estimate(own, task.types, pool=pool, tuned=tuned)
    assert found.scores and found.f1_interval and found.gain is not None
    f1 = model.adapt(own, task.types, tuned=tuned).evaluate(task.held).f1
    low, high = found.f1_interval
    return [f1, found.scores.f1, found.expected.f1, 100.0 * (low <= f1 <= high), (high - low) / 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("kinds", nargs="*", default=["random", "chosen", "copies"])
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tuning", action=argparse.BooleanOptionalAction, default=True)
    given = parser.parse_args()
    model = metal.Model.load(given.model)
    header("", "F1", "cross-validated", "for the pool", "in its interval, %", "half its width")
    for kind in given.kinds:
        runs = []
        for seed, name in product(range(given.seeds), DOMAINS):
            own = measured(model, domain(name, given.split), kind, seed, given.tuning)
            row(f"{kind}, {name}", *own)
            runs.append((own[0], *(abs(one - own[0]) for one in own[1:3]), *own[3:]))
        row(f"**{kind}: means, and gaps**", *map(fmean, zip(*runs, strict=True)))


if __name__ == "__main__":
    main()
