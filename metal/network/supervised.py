"""The tagger of Shen et al. 2018 for a fixed set of types, with an LSTM or a CRF decoder."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn

from metal.config import NetworkConfig
from metal.encoders.batch import Layout
from metal.inference.scores import SpanScores
from metal.network.context import ContextEncoder, EncodedText
from metal.network.crf import CRF
from metal.network.decoder import Decoder
from metal.network.labels import Labels
from metal.network.predictor import LSTMPredictor, Predictor, WordScores
from metal.network.span_scorer import SpanLogits


class SupervisedNetwork(ContextEncoder):
    typed_edges: nn.Linear | None

    def __init__(self, vector_width: int, config: NetworkConfig, types: int) -> None:
        super().__init__(vector_width, config)
        if config.decoder == "lstm":
            self.decoder = Decoder(config.width, config.decoder_width)
        self.start_types(types)

    def start_types(self, count: int) -> None:
        """Draw afresh the weights that belong to types."""
        layer = CRF if self.config.decoder == "crf" else nn.Linear
        self.typed = layer(self.config.width, count).to(self.mean.device)
        outputs, self.typed_edges = 2 * self.config.span_width + 3 * count, None
        if self.config.span_width and self.config.decoder == "lstm":
            self.typed_edges = nn.Linear(self.config.width, outputs).to(self.mean.device)

    def predictor(self) -> Predictor:
        return _WithCRF(self, self.typed) if isinstance(self.typed, CRF) else _WithLSTM(self)

    def among(self, types: Sequence[str], chosen: Iterable[str]) -> Predictor:
        """Return a predictor for some of its `types`, in the order of their names."""
        columns = [types.index(name) for name in sorted(chosen)]
        return _WithLSTM(self, torch.tensor(columns, device=self.mean.device))


@dataclass(frozen=True)
class _WithLSTM(LSTMPredictor):
    network: SupervisedNetwork
    columns: Tensor | None = None

    @property
    def decoder(self) -> Decoder:
        return self.network.decoder

    def scores(self, words: EncodedText, layout: Layout, spans: bool = False) -> WordScores:
        own = slice(None) if self.columns is None else self.columns
        scores = WordScores(self.network.typed(words.states)[:, own], words.prior, words.states)
        if not (spans and (layer := self.network.typed_edges)):
            return scores
        keys, edges = layer(words.states).tensor_split([2 * self.network.config.span_width], 1)
        logits = SpanLogits(edges.unflatten(1, (-1, 3))[:, own] - 2, keys.unflatten(1, (2, -1)) / 2)
        return replace(scores, spans=logits)

    def tensors(self) -> dict[str, Tensor]:
        return {} if self.columns is None else {"columns": self.columns}

    def with_tensors(self, tensors: Mapping[str, Tensor]) -> Self:
        return replace(self, columns=tensors.get("columns"))

    def scores_spans(self, overlapping: bool) -> bool:
        """Its scorer starts from nothing on each task, so in a flat one the decoder does better."""
        return overlapping


@dataclass(frozen=True)
class _WithCRF(Predictor):
    network: SupervisedNetwork
    crf: CRF

    def loss(self, words: EncodedText, labels: Labels, layout: Layout, weights: Tensor) -> Tensor:
        return self.crf.loss(words.states, labels, layout, weights)

    def span_scores(
        self, words: EncodedText, layout: Layout, floor: float, overlapping: bool = False
    ) -> SpanScores:
        return self.crf.decode(words.states, layout)

    def tag_probabilities(self, words: EncodedText, positions: Tensor, layout: Layout) -> Tensor:
        return self.crf.marginals(words.states, layout)

    def type_logits(self, words: EncodedText, layout: Layout) -> Tensor:
        by_tag = super().type_logits(words, layout)
        return by_tag.view(len(by_tag), -1, self.crf.types).logsumexp(1)
