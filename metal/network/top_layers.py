"""The encoder's top layers as a part of the network, which training and tuning change."""

from math import sqrt

import torch
from torch import Tensor, nn

from episodes.text.gaps import Gap
from metal.encoders.batch import Batch
from metal.encoders.layers import linear_shapes
from metal.inference.arrays import MARKS
from metal.network.layers import dropout

_DROPOUT = 0.05


class TopLayers(nn.Module):
    """Low-rank updates to pretrained layers. They also see spelling and spacing, which an
    encoder's tokenizer may drop."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, layers: int, width: int, rank: int, character_width: int) -> None:
        super().__init__()
        shapes = linear_shapes(width) * layers
        self.down = nn.ParameterList(torch.randn(rank, size) / sqrt(size) for size, _ in shapes)
        self.up = nn.ParameterList(torch.zeros(size, rank) for _, size in shapes)
        self.marks = nn.Parameter(torch.zeros(layers, MARKS, width))
        self.gaps = nn.Parameter(torch.zeros(len(Gap), width))
        self.from_characters = nn.Linear(character_width, width, bias=False)
        nn.init.zeros_(self.from_characters.weight)
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))

    def forward(self, batch: Batch, characters: Tensor, focus: Tensor | float = 0) -> Tensor:
        """[words, width] `characters` has a row for each distinct word, and `focus` for each."""
        layers, updates = batch.top_layers(), list(zip(self.down, self.up, strict=True))
        if batch.is_quick and not torch.is_grad_enabled():
            layers, updates = layers.merged(updates), []
        states = self.from_characters(characters).index_select(0, batch.spelling)
        states = states + self.gaps.index_select(0, batch.gaps) + focus
        states = dropout(states + batch.vectors[:, -len(self.mean) :], _DROPOUT, self.training)
        states = layers.read(states, self.marks, batch.layout.lengths, updates)
        return (states - self.mean) / self.deviation

    @torch.no_grad()
    def round_updates(self) -> None:
        """Round them to 16 bits, in which they are then stored."""
        for weight in (*self.down, *self.up):
            weight.copy_(weight.half())
