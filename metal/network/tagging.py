"""The few-shot CNN-CNN-LSTM: read words, fit a head to a task, then score or decode."""

from dataclasses import dataclass

import torch
from torch import Tensor

from metal.config import NetworkConfig
from metal.network.batch import Layout
from metal.network.decoder import Decoder
from metal.network.head import Head, Metric
from metal.network.layers import silence
from metal.network.mixer import EVIDENCE_WIDTH, Mixer
from metal.network.predictor import LSTMPredictor
from metal.network.reader import Reader, Reading


class Embedder(Reader):
    """A reader whose points lie in a learned metric space."""

    def __init__(self, vector_width: int, config: NetworkConfig) -> None:
        super().__init__(vector_width, config)
        self.metric = Metric(vector_width, config)
        self.point_width, self.learned_width = self.metric.width, config.metric_width

    def place(self, room: Tensor, states: Tensor) -> Tensor:
        points: Tensor = self.metric(room, states)
        return points


class Network(Embedder):
    def __init__(self, vector_width: int, config: NetworkConfig) -> None:
        super().__init__(vector_width, config)
        self.mixer = Mixer()
        self.decoder = Decoder(config.width + EVIDENCE_WIDTH, config.decoder_width)
        if "decoder" in config.without:
            silence(self.decoder.output)


@dataclass(frozen=True)
class Adapted(LSTMPredictor):
    """A network and its head for one task."""

    network: Network
    head: Head

    @property
    def decoder(self) -> Decoder:
        return self.network.decoder

    def scores(self, words: Reading, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
        type_logits, logits, evidence = self.network.mixer(words, self.head, layout)
        return type_logits, logits, torch.cat([words.states, evidence], 1)

    def tensors(self) -> dict[str, Tensor]:
        return dict(vars(self.head))
