"""How each word stands to a trigger. With it, the same tagger finds that trigger's arguments."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn

from metal.config import NetworkConfig
from metal.encoders.batch import Batch
from metal.network.layers import dropout

_DISTANCES = (1, 2, 3, 4, 5, 7, 10, 15, 25)
_TRIGGER_MARK, _MARK_GAIN = 0.25, 5


class Focus(nn.Module):
    edges: Tensor

    def __init__(self, vector_width: int, config: NetworkConfig) -> None:
        super().__init__()
        self.rate, width = config.dropout, config.focus_width
        self.register_buffer("edges", torch.tensor(_DISTANCES), persistent=False)
        self.distance = nn.Embedding(2 * len(_DISTANCES) + 1, config.width)
        self.as_word = nn.Linear(vector_width, 2 * width)
        self.as_trigger = nn.Linear(vector_width, width)
        self.output = nn.Linear(6 * width, config.width)
        layers, top_width = config.top_shape
        self.marks = (
            nn.Parameter(torch.zeros(len(self.distance.weight), top_width)) if layers else None
        )
        if self.marks is not None:
            nn.init.normal_(self.marks[len(_DISTANCES)], std=_TRIGGER_MARK / _MARK_GAIN)
            # The network below may be trained already, and should not start out disturbed.
            for weight in (self.distance.weight, *self.output.parameters()):
                nn.init.zeros_(weight)

    def for_top_layers(self, batch: Batch) -> Tensor:
        """[words, top width] What tells the encoder's top layers where the trigger is."""
        assert self.marks is not None
        places = _Places.of(batch, self.edges)
        return _MARK_GAIN * self.marks.index_select(0, places.bucket) * places.has_focus

    def forward(self, vectors: Tensor, batch: Batch) -> Tensor:
        """[words, width] Zero in a sentence with no trigger, such as a role's name."""
        layout, places = batch.layout, _Places.of(batch, self.edges)
        nearest, side = places.nearest, places.bucket - len(_DISTANCES)
        vectors = dropout(vectors, self.rate, self.training)
        sums = layout.reduce(self.as_trigger(vectors) * (side == 0)[:, None], "sum")
        trigger = (sums / (places.last + 1 - places.first)[:, None])[layout.sentence]
        own, obstacles = self.as_word(vectors).chunk(2, 1)
        # A CNN cannot see far, so each word is told what lies between it and the trigger.
        marks = (obstacles - 2).sigmoid()
        passed = layout.unpadded(layout.padded(marks).cumsum(0))
        between = (passed - passed[nearest]).abs().tanh()
        clues = torch.cat(
            [(own * trigger).tanh(), between, (own - own[nearest]).square().tanh()], 1
        )
        by_side = torch.cat([clues * (side <= 0)[:, None], clues * (side >= 0)[:, None]], 1)
        found: Tensor = self.output(by_side) + self.distance(places.bucket)
        return found * places.has_focus


@dataclass(frozen=True)
class _Places:
    first: Tensor  # [sentences], the trigger's first word
    last: Tensor  # [sentences]
    nearest: Tensor  # [words], the trigger's nearest word
    bucket: Tensor  # [words], for the side and the distance; the middle one is the trigger's
    has_focus: Tensor  # [words, 1]

    @classmethod
    def of(cls, batch: Batch, edges: Tensor) -> Self:
        layout, sentence = batch.layout, batch.layout.sentence
        foci = torch.as_tensor(batch.foci, device=layout.device) + layout.starts[:, None]
        first, last = foci[:, 0], foci[:, 1].maximum(foci[:, 0] + 1) - 1
        at = torch.arange(sentence.shape[0], device=layout.device)
        nearest = at.clamp(first[sentence], last[sentence])
        steps = (at - nearest).sign() * ((at - nearest).abs()[:, None] >= edges).sum(1)
        has_focus = (foci[:, 1] > foci[:, 0])[sentence, None]
        return cls(first, last, nearest, steps + len(edges), has_focus)
