"""How much junk `select` picks from a pool that nobody has cleaned, and what that costs."""

import argparse
from random import Random

from common import header, over_seeds, row
from field_suite import domain

import metal
from episodes import Record

LINES, HEADINGS, PAGES, NOTICES = 600, 150, 40, 30
ROUNDS, PICKS = 2, 10


def with_junk(pool: list[Record], random: Random) -> list[Record]:
    """Return the lines among headings, page numbers and boilerplate, which hold nothing."""
    words = sorted({w for one in pool for w in one.text.split() if w.isalpha() and len(w) > 4})
    junk = [
        *(word.capitalize() for word in random.sample(words, HEADINGS)),
        *(f"Page {number}" for number in range(PAGES)),
        *(f"Downloaded on {day} May 2021. All rights reserved." for day in range(NOTICES)),
    ]
    lines = [*pool, *(Record(text, (), fields={"junk": True}) for text in junk)]
    return random.sample(lines, len(lines))


def labelled(model: metal.Model, name: str, strategy: str, seed: int) -> list[Record]:
    """A pick's whole record is labelled."""
    task, random = domain(name, "dev"), Random(seed)
    pool, taken = with_junk(random.sample(task.pool, LINES), random), list[Record]()
    for number in range(ROUNDS * seed, ROUNDS * (seed + 1)):
        picks = model.select(pool, task.types, taken, count=PICKS, strategy=strategy, seed=number)
        taken += [pool[one.fields["record"]] for one in picks]
    return taken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--domains", nargs="+", default=["lab-protocols", "software"])
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    model = metal.Model.load(given.model)
    header("", f"junk among {ROUNDS * PICKS}", "words", "F1")
    for name in given.domains:
        task = domain(name, given.split)
        for strategy in ("bald", "random"):
            supports = (labelled(model, name, strategy, seed) for seed in range(given.seeds))
            runs = (
                [
                    sum("junk" in one.fields for one in own),
                    sum(len(one.text.split()) for one in own),
                    model.adapt(own, task.types).evaluate(task.held).f1,
                ]
                for own in supports
            )
            row(f"{name}, `{strategy}`", *over_seeds(runs))


if __name__ == "__main__":
    main()
