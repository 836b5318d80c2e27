"""The estimate and the advice of `adapt` against the F1 on new text, on the field suite."""

import argparse
from collections.abc import Sequence
from random import Random
from statistics import fmean

from common import header, row
from field_suite import DOMAINS, Domain, domain

import metal
from episodes import Record
from metal.quality.advice import NEXT_SENTENCES

WORDS, ROUNDS, POOL, COPIES = 1000, 5, 600, 5


def chosen(model: metal.Model, task: Domain, pool: Sequence[Record], seed: int) -> list[Record]:
    """A pick's whole record is labelled."""
    taken: dict[int, Record] = {}
    for _ in range(ROUNDS):
        known = list(taken.values())
        for pick in model.select(pool, task.types, known, words=WORDS // ROUNDS, seed=seed):
            taken[pick.fields["record"]] = pool[pick.fields["record"]]
    return list(taken.values())


def with_copies(records: Sequence[Record]) -> list[Record]:
    """Each copy ends in another number, and names no document."""
    return [
        Record(f"{one.text} ({number})").with_spans(one.spans or ())
        for one in records
        for number in range(COPIES)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("kinds", nargs="*", default=["random", "chosen", "copies"])
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tuning", action=argparse.BooleanOptionalAction, default=True)
    given = parser.parse_args()
    model, tuned = metal.Model.load(given.model), given.tuning
    header("", "F1", "cross-validated", "for the pool", "in its interval", "gain", "foretold")
    for kind in given.kinds:
        runs = []
        for name, seed in ((name, seed) for name in DOMAINS for seed in range(given.seeds)):
            task = domain(name, given.split)
            pool = Random(f"pool {seed}").sample(task.pool, POOL)
            own = chosen(model, task, pool, seed) if kind == "chosen" else task.support(WORDS, seed)
            own = with_copies(own) if kind == "copies" else own
            found = model.estimate(own, task.types, pool=pool, tuned=tuned)
            assert found.scores and found.f1_interval and found.gain is not None
            f1, later = (
                model.adapt(one, task.types, tuned=tuned).evaluate(task.held).f1
                for one in (own, [*own, *pool[:NEXT_SENTENCES]])
            )
            (low, high), estimates = found.f1_interval, (found.scores.f1, found.expected.f1)
            rest = (100.0 * (low <= f1 <= high), later - f1, found.gain)
            row(f"{kind}, {name}", f1, *estimates, *rest)
            runs.append((f1, *(abs(one - f1) for one in estimates), *rest))
        row(f"**{kind}: means, and gaps**", *map(fmean, zip(*runs, strict=True)))


if __name__ == "__main__":
    main()
