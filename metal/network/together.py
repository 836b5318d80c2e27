"""Many small tasks on one network, read and decoded at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import torch
from torch import Tensor

from episodes.text.sentences import Sentence, Span
from metal.encoders.batch import Layout
from metal.inference.decoding import Decoding
from metal.inference.extractor import Extractor, Found
from metal.network.features import FeatureStore
from metal.network.head import Head
from metal.network.tagging import Adapted


@dataclass(frozen=True)
class _Heads(Head):
    """Each run of `sizes` words has its own maps, and the facts have a row for each word."""

    each: Sequence[Head]
    sizes: Sequence[int]

    def mapped(self, points: Tensor) -> Tensor:
        runs = zip(self.each, points.split(self.sizes), strict=True)
        return torch.cat([head.mapped(own) for head, own in runs])


def extract_each(
    features: FeatureStore, tasks: Sequence[tuple[Extractor, Sequence[Sentence]]]
) -> list[Found]:
    """Flat tasks of entities that share a network and their thresholds go in one batch."""
    predictors = [
        one.predictor
        for one, own in tasks
        if isinstance(one.predictor, Adapted) and own
        if not (one.decoding.overlaps or one.decoding.weights or one.finds_events)
    ]
    kinds = {(id(one.predictor.network), *one.thresholds) for one, _ in tasks}
    if not 1 < len(predictors) == len(tasks) or len(kinds) > 1:
        return [one.extract(features, own) for one, own in tasks]
    return _together(features, predictors, tasks)


@torch.inference_mode()
def _together(
    features: FeatureStore,
    predictors: Sequence[Adapted],
    tasks: Sequence[tuple[Extractor, Sequence[Sentence]]],
) -> list[Found]:
    first, heads, decoding = predictors[0], [one.head for one in predictors], tasks[0][0].decoding
    batch = features.vectors.batch([one for _, own in tasks for one in own])
    sizes = [sum(map(Sentence.length, own)) for _, own in tasks]
    task = Layout(tuple(sizes), batch.layout.device).sentence
    type_facts = torch.stack([one.type_facts for one in heads])[task]
    task_facts = torch.stack([one.task_facts for one in heads])[task]
    joined = _Heads(first.head.maps, type_facts, task_facts, heads, sizes)
    whole = Extractor(Adapted(first.network, joined), decoding)
    found = iter(whole.decode(whole.scores(first.network.read(batch), batch.layout)))

    def renamed(spans: Sequence[Span], own: Decoding) -> tuple[Span, ...]:
        return tuple(
            Span(s.start, s.end, own.types[decoding.types.index(s.label)], s.score) for s in spans
        )

    return [
        [renamed(spans, one.decoding) for spans in islice(found, len(own))] for one, own in tasks
    ]
