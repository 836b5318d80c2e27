"""Many small tasks on one network, read and decoded at once."""

from collections.abc import Sequence

import torch

from episodes.sentences import Span, without_overlaps
from metal.network.batch import Batch, Layout
from metal.network.predictor import LSTMPredictor
from metal.network.spans import typed_spans


def tag_together(
    batch: Batch, tasks: Sequence[tuple[LSTMPredictor, Sequence[str], Layout]]
) -> list[list[tuple[Span, ...]]]:
    """`batch` has the sentences of each task in turn, and each task its predictor and types."""
    predictors, types, layouts = zip(*tasks, strict=True)
    network, sizes = predictors[0].network, [sum(one.lengths) for one in layouts]
    readings = network.read(batch).split(sizes)
    scores = (one.scores(*rest) for one, *rest in zip(predictors, readings, layouts, strict=True))
    type_logits, logits, inputs = zip(*scores, strict=True)
    joints = predictors[0].decoder.search(torch.cat(inputs), torch.cat(logits), batch.layout)
    return [
        list(map(without_overlaps, typed_spans(*task, threshold=network.config.threshold)))
        for task in zip(joints.split(sizes), type_logits, layouts, types, strict=True)
    ]
