"""What every learner makes of a task, and all that taggers and strategies ask of it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from metal.encoders.batch import Layout
from metal.inference.decoding import Decoding
from metal.inference.scores import SpanScores
from metal.inference.search import Position, SpanFactors, span_scores
from metal.network.chain import Chain
from metal.network.context import ContextEncoder, EncodedText
from metal.network.decoder import Decoder
from metal.network.labels import Labels
from metal.network.span_scorer import SpanLogits
from metal.network.spans import span_loss

_OVERLAP_BAR = 0.7


class Predictor(ABC):
    network: ContextEncoder

    @abstractmethod
    def loss(self, words: EncodedText, labels: Labels, layout: Layout, weights: Tensor) -> Tensor:
        """Return the negative log-likelihood per span. `weights` is [words]."""

    @abstractmethod
    def span_scores(
        self, words: EncodedText, layout: Layout, floor: float, overlapping: bool = False
    ) -> SpanScores:
        """Return the spans that may be likelier than `floor`, in a task with overlaps or not.

        A decoder that finds one best sequence gives its spans, whatever the `floor`.
        """

    @abstractmethod
    def tag_probabilities(self, words: EncodedText, positions: Tensor, layout: Layout) -> Tensor:
        """[words, tags], with O first. A decoder that is fed its last output gets `positions`."""

    def threshold(self, decoding: Decoding) -> float:
        """The span scorer is less sure of spans that overlap, so such a task has a lower one."""
        config = self.network.config
        return config.threshold * (_OVERLAP_BAR if decoding.overlaps and config.span_width else 1)

    def chain(self, words: EncodedText, layout: Layout) -> Chain:
        """Unless a decoder knows better, the words' tags count as independent."""
        tags = self.tag_probabilities(words, torch.zeros_like(layout.sentence), layout)
        return Chain(tags.new_ones(len(tags), 1, 1), tags[:, None], layout)

    def type_logits(self, words: EncodedText, layout: Layout) -> Tensor:
        """[words, types] Given that each word is in a span."""
        return self.chain(words, layout).options[:, 0, 1:].clamp(min=1e-30).log()

    def label_logits(self, words: EncodedText, layout: Layout) -> np.ndarray:
        return self.type_logits(words, layout).numpy(force=True)

    def tensors(self) -> dict[str, Tensor]:
        """Return what it knows of its task, beside the network's weights."""
        return {}

    def with_weights(self, weights: Mapping[str, Tensor]) -> Self:
        """Return the same task on a twin of its network."""
        twin = copy(self)
        vars(twin)["network"] = self.network.with_weights(weights)
        return twin


@dataclass(frozen=True)
class WordScores:
    types: Tensor  # [words, types], logits
    positions: Tensor  # [words, positions], logits
    inputs: Tensor  # [words, width], for the decoder
    spans: SpanLogits | None = None


class LSTMPredictor(Predictor):
    """The LSTM decoder finds the outermost spans, and the span scorer any."""

    @abstractmethod
    def scores(self, words: EncodedText, layout: Layout, spans: bool = False) -> WordScores:
        """With `spans`, the span scorer runs too, if the network has one."""

    @abstractmethod
    def with_tensors(self, tensors: Mapping[str, Tensor]) -> Self:
        """Return the same network on the task whose `tensors` these are."""

    def scores_spans(self, overlapping: bool) -> bool:
        """Return whether the span scorer has a say in a task with overlaps, or in one without."""
        return True

    @property
    @abstractmethod
    def decoder(self) -> Decoder: ...

    def loss(self, words: EncodedText, labels: Labels, layout: Layout, weights: Tensor) -> Tensor:
        scores = self.scores(words, layout, spans=True)
        positions = self.decoder(scores.inputs, scores.positions, labels.positions, layout)
        loss = span_loss(scores.types, positions, labels, weights)
        loss = loss + scores.spans.loss(labels, layout, weights) if scores.spans else loss
        return loss / (weights[labels.spans[:, 0]].sum() + 1)

    def span_scores(
        self, words: EncodedText, layout: Layout, floor: float, overlapping: bool = False
    ) -> SpanScores:
        scores = self.scores(words, layout, self.scores_spans(overlapping))
        joint = self.decoder.search(scores.inputs, scores.positions, layout)
        parts = (joint, scores.types, *(scores.spans.factors() if scores.spans else ()))
        decoded, types, *rest = (one.numpy(force=True) for one in parts)
        factors = SpanFactors(*rest) if rest else None
        return span_scores(decoded, types, factors, layout.lengths, floor, overlapping)

    def tag_probabilities(self, words: EncodedText, positions: Tensor, layout: Layout) -> Tensor:
        scores = self.scores(words, layout)
        places = self.decoder(scores.inputs, scores.positions, positions, layout).exp()
        typed = places[:, 1:, None] * scores.types.softmax(1)[:, None, :]
        return torch.cat([places[:, :1], typed.flatten(1)], 1)

    def type_logits(self, words: EncodedText, layout: Layout) -> Tensor:
        return self.scores(words, layout).types

    def chain(self, words: EncodedText, layout: Layout) -> Chain:
        """States are positions, and a span takes its type at its last word."""
        scores = self.scores(words, layout)
        options = scores.types.new_zeros(len(scores.types), len(Position), scores.types.shape[1])
        options[:, :, 0] = 1
        options[:, [Position.END, Position.SINGLE]] = (types := scores.types.softmax(1))[:, None]
        joint = self.decoder.search(scores.inputs, scores.positions, layout)
        return Chain(joint, options, layout, types)
