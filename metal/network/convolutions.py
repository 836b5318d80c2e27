"""The two CNNs of Shen et al. 2018, "Deep Active Learning for Named Entity Recognition"."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from metal.config import NetworkConfig
from metal.network.batch import LETTER_BUCKETS, Batch, Layout

_LETTER_WIDTH = 16


class CharacterCNN(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(LETTER_BUCKETS, _LETTER_WIDTH)
        self.convolve = nn.Conv1d(_LETTER_WIDTH, width, kernel_size=3, padding=1)
        # Letters that training never meets keep these values, so they must stay quiet.
        with torch.no_grad():
            self.embed.weight.mul_(0.1)

    def forward(self, batch: Batch) -> Tensor:
        """[words, width], computed once for each distinct word."""
        real = (batch.letters > 0)[:, None]
        maps = self.convolve(self.embed(batch.letters).transpose(1, 2) * real).relu()
        pooled: Tensor = (maps * real).amax(2)
        return pooled.index_select(0, batch.spelling)


class WordCNN(nn.Module):
    def __init__(self, vector_width: int, config: NetworkConfig) -> None:
        super().__init__()
        self.from_vectors = nn.Linear(vector_width, config.width)
        self.from_characters = nn.Linear(config.character_width, config.width, bias=False)
        self.layers = nn.ModuleList(
            nn.Linear(3 * config.width, config.width) for _ in range(config.layers)
        )
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, vectors: Tensor, characters: Tensor, layout: Layout) -> Tensor:
        """[words, width]"""
        states: Tensor = self.from_vectors(vectors) + self.from_characters(characters)
        for layer in self.layers:
            states = states + functional.gelu(layer(layout.windows(self.dropout(states))))
        return functional.layer_norm(states, states.shape[1:])
