"""Pools, streams and synthetic queries against a random choice, at equal numbers of sentences."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched, islice, product
from random import Random
from statistics import fmean

import torch
from common import header, picked, row, with_interval
from field_suite import DOMAINS, domain

import metal
from episodes import Record, labelled_sentences
from episodes.ontology import Ontology
from metal.selection.rounds import Round
from metal.selection.selector import SYNTHETIC
from metal.selection.strategies import as_strategy
from metal.selection.synthesis import swaps

POOL, ROUNDS, PICKS = 600, 3, 10
Types = Mapping[str, str]


def from_stream(
    model: metal.Model, pool: Sequence[Record], types: Types, seed: int
) -> list[Record]:
    """The model learns from each answer as the stream goes on."""
    labelled: list[Record] = []
    picks = model.selector(pool, types, labelled, seed=seed).sift(ROUNDS * PICKS / POOL)
    for pick in islice(picks, ROUNDS * PICKS):
        labelled.append(pool[pick.fields["record"]])
    return labelled


@torch.no_grad()
def synthetic(
    model: metal.Model, pool: Sequence[Record], types: Ontology, seed: int
) -> list[Record]:
    """The first round is from the pool. A new sentence has the gold labels of its two parts."""
    labelled, cutting = picked(model, pool, types, 1, seed, count=PICKS), model.config.text.cutting
    gold = {one.with_spans(): one for one in labelled_sentences(pool, cutting.by_sentence)}
    real = list(labelled_sentences(labelled, cutting.by_sentence))
    task = Round(model.learner, model.features(cache_top=True), types, real, list(gold), seed)
    for _ in range(ROUNDS - 1):
        made = swaps(task, SYNTHETIC)
        rows = as_strategy("bald").choose(
            task.over([one.sentence.with_spans() for one in made]), PICKS, None
        )
        for swap in map(made.__getitem__, rows):
            context, donor = (gold.get(one.with_spans(), one) for one in (swap.context, swap.donor))
            answer = replace(swap, context=context, donor=donor)
            task = replace(task, labelled=[*task.labelled, answer.sentence])
            labelled.append(answer.to_record())
    return labelled


def main() -> None:
    methods: dict[str, Callable[..., list[Record]]] = {
        "random": partial(picked, rounds=ROUNDS, count=PICKS, strategy="random"),
        "bald": partial(picked, rounds=ROUNDS, count=PICKS),
        "stream": from_stream,
        "synthetic": synthetic,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("methods", nargs="*", default=list(methods), help="the first is the base")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    model, first = metal.Model.load(given.model), list[float]()
    header("", *DOMAINS, "mean", "gain", "sentences", "words")
    for name in given.methods:
        method, runs = methods[name], []
        for task, seed in product(
            (domain(one, given.split) for one in DOMAINS), range(given.seeds)
        ):
            own = method(model, Random(seed).sample(task.pool, POOL), task.types, seed=seed)
            f1 = model.adapt(own, task.types).evaluate(task.held).f1
            runs.append((f1, len(own), sum(len(one.text.split()) for one in own)))
        f1s, *sizes = zip(*runs, strict=True)
        first = first or list(f1s)
        gain = with_interval([ours - theirs for ours, theirs in zip(f1s, first, strict=True)])
        by_domain = map(fmean, batched(f1s, given.seeds, strict=True))
        row(name, *by_domain, fmean(f1s), gain, *(round(fmean(one)) for one in sizes))


if __name__ == "__main__":
    main()
