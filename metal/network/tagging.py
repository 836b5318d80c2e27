"""The few-shot CNN-CNN-LSTM: read words, fit a head to a task, then score or decode."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from torch import Tensor

from metal.config import NetworkConfig
from metal.encoders.batch import Layout
from metal.inference.decoding import Decoding
from metal.network.context import ContextEncoder, EncodedText
from metal.network.decoder import Decoder
from metal.network.head import Head, Metric
from metal.network.layers import ablate
from metal.network.mixer import EVIDENCE_WIDTH, Mixer
from metal.network.predictor import LSTMPredictor, WordScores


class Embedder(ContextEncoder):
    """A reader whose points lie in a learned metric space."""

    def __init__(self, vector_width: int, config: NetworkConfig) -> None:
        super().__init__(vector_width, config)
        self.metric = Metric(self.from_vectors.in_features, config)
        self.point_width, self.learned_width = self.metric.width, config.metric_width

    def place(self, buffer: Tensor, states: Tensor) -> Tensor:
        points: Tensor = self.metric(buffer, states)
        return points


class Network(Embedder):
    def __init__(self, vector_width: int, config: NetworkConfig) -> None:
        super().__init__(vector_width, config)
        self.mixer = Mixer(config)
        self.decoder = Decoder(config.width + EVIDENCE_WIDTH, config.decoder_width)
        if "decoder" in config.without:
            ablate(self.decoder.output)


@dataclass(frozen=True)
class Adapted(LSTMPredictor):
    """A network and its head for one task."""

    network: Network
    head: Head

    @property
    def decoder(self) -> Decoder:
        return self.network.decoder

    def scores(self, words: EncodedText, layout: Layout, spans: bool = False) -> WordScores:
        return self.network.mixer.forward(words, self.head, layout, spans)

    def threshold(self, decoding: Decoding) -> float:
        """From names alone no span is sure, and the usual threshold would pass few."""
        lower = self.network.config.names_threshold
        return lower if lower and not decoding.shown else super().threshold(decoding)

    def tensors(self) -> dict[str, Tensor]:
        return dict(vars(self.head))

    def with_tensors(self, tensors: Mapping[str, Tensor]) -> Self:
        return replace(self, head=Head(**tensors))
