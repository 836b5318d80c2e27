"""How much junk `select` picks from a pool that nobody has cleaned, and what that costs."""

import argparse
from itertools import product
from random import Random

from common import header, over_seeds, picked, row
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--domains", nargs="+", default=["lab-protocols", "software"])
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--words", type=int, help="in a round, in the place of ten sentences")
    given = parser.parse_args()
    model = metal.Model.load(given.model)
    budget = {"words": given.words} if given.words else {"count": PICKS}
    header("", "junk", "sentences", "words", "F1")
    for name, strategy in product(given.domains, ("bald", "random")):
        task, runs = domain(name, given.split), []
        for seed in range(given.seeds):
            random = Random(seed)
            pool = with_junk(random.sample(task.pool, LINES), random)
            own = picked(model, pool, task.types, ROUNDS, seed, strategy=strategy, **budget)
            junk = sum("junk" in one.fields for one in own)
            words = sum(len(one.text.split()) for one in own)
            f1 = model.adapt(own, task.types).evaluate(task.held).f1
            runs.append([junk, len(own), words, f1])
        row(f"{name}, `{strategy}`", *over_seeds(runs))


if __name__ == "__main__":
    main()
