"""The whole CNN-CNN-LSTM: read words, fit a head to a task, then score or decode."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from episodes.sentences import Span, without_overlaps
from metal.config import NetworkConfig
from metal.network.batch import Batch, Labels, Layout
from metal.network.convolutions import CharacterCNN, WordCNN
from metal.network.decoder import POSITIONS, Decoder, likely_spans
from metal.network.head import EVIDENCE_WIDTH, Head, Metric, Mixer, Reading


class Network(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, vector_width: int, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.register_buffer("mean", torch.zeros(vector_width))
        self.register_buffer("deviation", torch.ones(vector_width))
        self.characters = CharacterCNN(config.character_width)
        self.context = WordCNN(vector_width, config)
        self.prior = nn.Linear(config.width, POSITIONS)
        self.metric = Metric(vector_width, config)
        self.mixer = Mixer()
        self.decoder = Decoder(config.width + EVIDENCE_WIDTH, config.decoder_width)
        self.dropout = nn.Dropout(config.dropout)

    def standardise_by(self, vectors: Tensor) -> None:
        deviation, mean = torch.std_mean(vectors.to(self.mean), dim=0)
        self.mean.copy_(mean)
        # Some encoders have dimensions that never change.
        self.deviation.copy_(deviation.clamp(min=max(0.1 * deviation.median().item(), 1e-6)))

    def with_weights(self, weights: Mapping[str, Tensor]) -> Self:
        """A twin that uses `weights` in place of the parameters so named, and shares the rest."""
        tensors = (*self.named_parameters(), *self.named_buffers())
        return copy.deepcopy(self, {id(old): weights.get(name, old) for name, old in tensors})

    def reads_like(self, other: "Network") -> bool:
        """Whether the two share the weights that `read` uses, so that one reading serves both."""
        return all(
            mine is theirs
            for name in ("characters", "context", "prior", "metric")
            for mine, theirs in zip(
                getattr(self, name).parameters(), getattr(other, name).parameters(), strict=True
            )
        )

    def read(self, batch: Batch) -> Reading:
        vectors = batch.vectors.to(self.mean.dtype, copy=True).sub_(self.mean).div_(self.deviation)
        states = self.dropout(self.context(vectors, self.characters(batch), batch.layout))
        return Reading(states, self.metric(vectors, states), self.prior(states))


@dataclass(frozen=True)
class Adapted:
    """A network and its head for one task."""

    network: Network
    head: Head

    def score(self, words: Reading, positions: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        """Type logits [words, types], and position log-probabilities along `positions`."""
        type_logits, logits, inputs = self._mix(words, layout)
        return type_logits, self.network.decoder(inputs, logits, positions, layout)

    def loss(
        self, words: Reading, labels: Labels, layout: Layout, weights: Tensor | None = None
    ) -> Tensor:
        """Negative log-likelihood per span. `weights` is [words]."""
        type_logits, positions = self.score(words, labels.positions, layout)
        weights = positions.new_ones(len(positions)) if weights is None else weights
        starts, ends, types = labels.spans.unbind(1)
        span_logits = _span_means(type_logits, starts, ends)
        type_loss = functional.cross_entropy(span_logits, types, reduction="none") @ weights[starts]
        position_loss = functional.nll_loss(positions, labels.positions, reduction="none") @ weights
        return (type_loss + position_loss) / (weights[starts].sum() + 1)

    def decode(
        self, words: Reading, layout: Layout, types: Sequence[str]
    ) -> list[tuple[Span, ...]]:
        """Each sentence's likeliest spans that do not overlap, with their probabilities.

        F1 is best served by every span above a threshold, not by the one likeliest sequence.
        """
        threshold = self.network.config.threshold
        type_logits, logits, inputs = self._mix(words, layout)
        joint = self.network.decoder.search(inputs, logits, layout)
        starts, ends, probabilities = likely_spans(joint, threshold)
        confidence, kinds = _span_means(type_logits, starts, ends).softmax(1).max(1)
        rows = layout.sentence[starts]
        offsets = layout.starts[rows]
        columns = (probabilities * confidence, rows, starts - offsets, ends - offsets, kinds)
        candidates = zip(*(column.tolist() for column in columns), strict=True)
        found: list[list[Span]] = [[] for _ in layout.lengths]
        for score, row, start, end, kind in sorted(candidates, reverse=True):
            if score > threshold:
                found[row].append(Span(start, end, types[kind], min(score, 1.0)))
        return [without_overlaps(spans) for spans in found]

    def _mix(self, words: Reading, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
        type_logits, logits, evidence = self.network.mixer(words, self.head, layout)
        return type_logits, logits, torch.cat([words.states, evidence], 1)


def _span_means(values: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """[spans, width] The mean of `values` over the words of each span."""
    sizes = ends - starts
    span = torch.repeat_interleave(sizes)
    word = torch.arange(len(span), device=span.device) + (ends - sizes.cumsum(0))[span]
    sums = values.new_zeros(len(sizes), values.shape[1]).index_add(0, span, values[word])
    return sums / sizes[:, None]
