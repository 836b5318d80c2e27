"""A bundled model on the field suite: sentence by sentence, on whole documents, and nested."""

import argparse
from functools import cache, partial
from itertools import groupby
from random import Random

from common import header, over_seeds, row, with_mean
from field_suite import DOMAINS, WHOLE_POOL, domain, size_name

import metal
from episodes import Record, Records, Span

NESTED_SENTENCES = 200
CASES = ("", ", documents", ", closed form")


def documents(records: Records) -> list[Record]:
    """A sentence with no full stop ends its line."""
    found = []
    for _, group in groupby(records, lambda one: one.fields["doc"]):
        text, spans = "", list[Span]()
        for record in group:
            spans += (span.shifted(len(text)) for span in record.spans or ())
            text += record.text + (" " if record.text.endswith(".") else "\n")
        found.append(Record(text).with_spans(spans))
    return found


def inner(record: Record) -> set[Span]:
    spans = record.spans or ()
    return {s for s in spans for o in spans if o != s and o.start <= s.start and s.end <= o.end}


def scores(model: metal.Model, split: str, words: int, seed: int, cases: int) -> list[list[float]]:
    """Return each domain's F1 in so many of `CASES`."""
    rows: list[list[float]] = [[] for _ in range(cases)]
    for task in (domain(name, split) for name in DOMAINS):
        adapted = cache(partial(model.adapt, task.support(words, seed), task.types))
        ways = [(True, task.held), (True, documents(task.held)), (False, task.held)]
        for own, (tuned, texts) in zip(rows, ways, strict=False):
            own.append(adapted(tuned=tuned).evaluate(texts).f1)
    return rows


def nested(model: metal.Model, split: str, seed: int) -> list[float]:
    """Return the recall and the precision of the inner mentions of novels."""
    task = domain("novels", split)
    found = model.adapt(Random(seed).sample(task.pool, NESTED_SENTENCES), task.types).tag(task.held)
    pairs = [(inner(gold), inner(guess)) for gold, guess in zip(task.held, found, strict=True)]
    true, reported = (sum(map(len, side)) for side in zip(*pairs, strict=True))
    right = 100 * sum(len(gold & guess) for gold, guess in pairs)
    return [right / true, right / max(reported, 1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--words", type=int, nargs="+", default=[0, 250, 1000, 4000, WHOLE_POOL])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--all", action="store_true", help="documents, closed form and nested too")
    given = parser.parse_args()
    model, seeds = metal.Model.load(given.model), range(given.seeds)
    cases = CASES if given.all else CASES[:1]
    header("", *DOMAINS, "mean")
    for words in given.words:
        drawn = [0] if words in (0, WHOLE_POOL) else seeds
        runs = [scores(model, given.split, words, seed, len(cases)) for seed in drawn]
        for case, own in zip(cases, zip(*runs, strict=True), strict=True):
            row(size_name(words) + case, *over_seeds(map(with_mean, own)))
    if given.all:
        header("inner mentions found, %", "of those reported, right, %")
        row(*over_seeds(nested(model, given.split, seed) for seed in seeds))


if __name__ == "__main__":
    main()
