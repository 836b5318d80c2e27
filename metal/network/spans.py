"""Between scores for words and spans. A span's type is evaluated on the mean over its words."""

import torch
from torch import Tensor
from torch.nn import functional

from metal.encoders.batch import Layout
from metal.inference.scores import SpanScores
from metal.network.labels import Labels


def span_loss(type_logits: Tensor, positions: Tensor, labels: Labels, weights: Tensor) -> Tensor:
    """Return the summed loss. `positions` are log-probabilities, and `weights` is [words]."""
    starts, ends, types = labels.spans.unbind(1)
    span_logits = span_means(type_logits, starts, ends)
    type_loss = functional.cross_entropy(span_logits, types, reduction="none") @ weights[starts]
    return type_loss + functional.nll_loss(positions, labels.positions, reduction="none") @ weights


def as_span_scores(
    starts: Tensor, ends: Tensor, probabilities: Tensor, layout: Layout
) -> SpanScores:
    """`starts` and `ends` count all the words of a batch, and `probabilities` is [spans, types]."""
    first, last, own = (one.numpy(force=True) for one in (starts, ends, probabilities))
    return SpanScores.of(first, last, own, layout.lengths)


def span_means(values: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """[spans, width] The mean of `values` over the words of each span."""
    sizes = ends - starts
    span = torch.repeat_interleave(sizes)
    word = torch.arange(len(span), device=span.device) + (ends - sizes.cumsum(0))[span]
    sums = values.new_zeros(len(sizes), values.shape[1]).index_add_(
        0, span, values.index_select(0, word)
    )
    return sums / sizes[:, None]
