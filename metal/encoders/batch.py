"""Sentences as tensors. Words lie end to end, so no work is spent on padding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor

from episodes.text.sentences import Sentence
from episodes.text.units import Extent
from metal.encoders.layers import PretrainedLayers
from metal.inference.arrays import time_order
from metal.inference.spelling import Spelling


@dataclass(frozen=True)
class Layout:
    """Which of the words belong to which sentence."""

    lengths: tuple[int, ...]
    device: torch.device

    @cached_property
    def size(self) -> tuple[int, int]:
        """The longest sentence's words, and the number of sentences."""
        return max(self.lengths), len(self.lengths)

    @cached_property
    def sentence(self) -> Tensor:
        """[words] The sentence that each word is in."""
        return torch.from_numpy(np.repeat(np.arange(len(self.lengths)), self.lengths)).to(
            self.device
        )

    @cached_property
    def starts(self) -> Tensor:
        """[sentences] Each one's first word."""
        return torch.tensor((0, *self.lengths[:-1]), device=self.device).cumsum(0)

    @cached_property
    def first(self) -> Tensor:
        """[words] Whether each word opens its sentence."""
        return torch.zeros_like(self.sentence, dtype=torch.bool).index_fill_(0, self.starts, True)

    @cached_property
    def last(self) -> Tensor:
        return self.first.roll(-1)

    @cached_property
    def step(self) -> Tensor:
        """[words] Each word's place in its sentence."""
        return torch.arange(self.sentence.shape[0], device=self.device) - self.starts[self.sentence]

    @cached_property
    def mirror(self) -> Tensor:
        """[words] The order that reverses each sentence."""
        ends = self.starts + torch.tensor(self.lengths, device=self.device)
        return ends[self.sentence] - 1 - self.step

    @cached_property
    def _cells(self) -> Tensor:
        return self.step * self.size[1] + self.sentence

    def reduce(self, values: Tensor, how: str) -> Tensor:
        """[sentences, ...] from [words, ...], by "sum", "mean", "amax" or "amin"."""
        blank = values.new_zeros(self.size[1], *values.shape[1:])
        places = self.sentence.view(-1, *[1] * (values.ndim - 1)).expand_as(values)
        return blank.scatter_reduce(0, places, values, how, include_self=False)

    def padded(self, values: Tensor) -> Tensor:
        """[steps, sentences, width] from [words, width], with zeros after each sentence."""
        grid = values.new_zeros(self.size[0] * self.size[1], values.shape[1])
        return grid.index_copy(0, self._cells, values).view(*self.size, values.shape[1])

    def unpadded(self, values: Tensor) -> Tensor:
        return values.flatten(0, 1).index_select(0, self._cells)

    @cached_property
    def _by_time(self) -> tuple[Tensor, Tensor, list[int]]:
        order, places, sizes = time_order(self.lengths)
        there, back = (torch.from_numpy(one).to(self.device) for one in (order, places))
        return there, back, sizes

    def in_steps(self, values: Tensor) -> list[Tensor]:
        """The values of all first words, of all second words and so on, longest sentence first."""
        order, _, sizes = self._by_time
        return list(values.index_select(0, order).split(sizes))

    def from_steps(self, steps: list[Tensor]) -> Tensor:
        return torch.cat(steps).index_select(0, self._by_time[1])

    def previous(self, values: Tensor) -> Tensor:
        """[words, width] Each word's left neighbour, or zeros at the start of a sentence."""
        return values.roll(1, 0).masked_fill(self.first[:, None], 0)

    def following(self, values: Tensor) -> Tensor:
        return values.roll(-1, 0).masked_fill(self.last[:, None], 0)

    def windows(self, values: Tensor) -> Tensor:
        """[words, 3 * width] A linear layer over these is a convolution of width 3."""
        rows = torch.cat([values, values.new_zeros(1, values.shape[1])])
        return rows.index_select(0, self._neighbours).view(values.shape[0], -1)

    @cached_property
    def _neighbours(self) -> Tensor:
        """Of each word: the previous, itself and the next. One past the last stands for none."""
        at = torch.arange(count := self.sentence.shape[0], device=self.device)
        sides = [
            (at - 1).masked_fill(self.first, count),
            at,
            (at + 1).masked_fill(self.last, count),
        ]
        return torch.stack(sides, 1).flatten()


@dataclass(frozen=True)
class Batch:
    vectors: Tensor  # [words, width]
    letters: Tensor  # [distinct words, letters], 0 for padding
    spelling: Tensor  # [words], rows of `letters`
    gaps: Tensor  # [words], the `Gap` before each
    layout: Layout
    foci: Sequence[Extent]  # each sentence's trigger, for a network that finds arguments
    top_layers: Callable[[], PretrainedLayers]  # loads them, for a network that has them
    is_quick: bool = False  # whether they may read it in low precision

    @classmethod
    def of(
        cls,
        sentences: Sequence[Sentence],
        vectors: Sequence[Tensor] | Callable[[list[list[str]]], Tensor],
        device: torch.device,
        top_layers: Callable[[], PretrainedLayers],
        is_quick: bool = False,
    ) -> Self:
        """`vectors` are each sentence's, or a table to look each distinct word up in."""
        own = Spelling.of(sentences)
        arrays = (own.letters, own.rows, own.gaps)
        letters, spelling, gaps = (torch.from_numpy(one).to(device) for one in arrays)
        return cls(
            vectors([own.distinct])[spelling] if callable(vectors) else torch.cat(list(vectors)),
            letters,
            spelling,
            gaps,
            Layout(tuple(map(Sentence.length, sentences)), device),
            [one.focus for one in sentences],
            top_layers,
            is_quick,
        )
