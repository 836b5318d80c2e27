"""How many of the nine sentences that hold a rare type `select` finds among 909, in four rounds."""

import argparse
from random import Random

from common import header, over_seeds, picked, row
from field_suite import domain

import metal
from episodes import Record

RARE, HOLDERS, OTHERS, ROUNDS, PICKS = "speed", 9, 450, 4, 5


def holds(record: Record) -> bool:
    return any(span.label == RARE for span in record.spans or ())


def found(model: metal.Model, seed: int, focus: list[str]) -> int:
    """The pool is half protocols and half recipes, and the types are those of protocols."""
    random, protocols = Random(seed), domain("lab-protocols", "dev")
    distinct = list({one.text.lower(): one for one in protocols.pool}.values())
    pool = [
        *random.sample([one for one in distinct if holds(one)], HOLDERS),
        *random.sample([one for one in distinct if not holds(one)], OTHERS),
        *(one.with_spans(()) for one in random.sample(domain("recipes", "dev").pool, OTHERS)),
    ]
    taken = picked(model, pool, protocols.types, ROUNDS, seed, count=PICKS, focus=focus)
    return sum(map(holds, taken))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    model = metal.Model.load(given.model)
    header("", f"found, of {HOLDERS}")
    for name, focus in {"`bald`": [], f"`--focus {RARE}`": [RARE]}.items():
        row(name, *over_seeds([found(model, seed, focus)] for seed in range(given.seeds)))


if __name__ == "__main__":
    main()
