"""The field suite: five domains far from Wikipedia, and random supports from their pools."""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from random import Random

from common import data, header, over_seeds, row, with_mean

import metal
from episodes import Record, Records
from episodes.ontology import Ontology
from metal.runtime.batching import by_words

DOMAINS = ("lab-protocols", "recipes", "software", "job-ads", "novels")
WHOLE_POOL = 10**9


@dataclass(frozen=True)
class Domain:
    types: Ontology
    pool: Records
    held: Records

    def support(self, words: int, seed: int) -> list[Record]:
        """Return random sentences of up to so many words, counted between spaces."""
        shuffled = Random(seed).sample(self.pool, len(self.pool))
        return next(by_words(shuffled, lambda one: len(one.text.split()), words)) if words else []


@cache
def domain(name: str, split: str) -> Domain:
    folder = data(f"field/{name}")
    pool, held = (metal.read(folder / f"{part}.jsonl") for part in ("pool", split))
    return Domain(metal.read_ontology(folder / "types.json"), pool, held)


def size_name(words: int) -> str:
    return {0: "descriptions alone", WHOLE_POOL: "whole pool"}.get(words, f"{words:,} words")


def dev_table(description: str, methods: Mapping[str, Callable[[], metal.Model]]) -> None:
    """Print a row for each method that the command line names: its F1 on dev at 1,000 words."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("methods", nargs="*", default=list(methods), help="; ".join(methods))
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    header("", *DOMAINS, "mean")
    for name in given.methods:
        model = methods[name]()
        row(name, *over_seeds(_dev_f1s(model, seed) for seed in range(given.seeds)))


def _dev_f1s(model: metal.Model, seed: int) -> list[float]:
    tasks = (domain(name, "dev") for name in DOMAINS)
    return with_mean(
        model.adapt(task.support(1000, seed), task.types).evaluate(task.held).f1 for task in tasks
    )
