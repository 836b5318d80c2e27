"""Sentences as tensors. Words lie end to end, so no work is spent on padding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, count
from typing import Self

import numpy as np
import torch
from torch import Tensor

from episodes.text.sentences import Sentence
from episodes.text.units import Extent
from metal.encoders.layers import PretrainedLayers

LETTER_BUCKETS = 2048
_LETTERS_PER_WORD = 12


@dataclass(frozen=True)
class Layout:
    """Which of the words belong to which sentence."""

    lengths: tuple[int, ...]
    device: torch.device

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
        return torch.arange(len(self.sentence), device=self.device) - self.starts[self.sentence]

    @cached_property
    def mirror(self) -> Tensor:
        """[words] The order that reverses each sentence."""
        ends = self.starts + torch.tensor(self.lengths, device=self.device)
        return ends[self.sentence] - 1 - self.step

    @cached_property
    def _cells(self) -> Tensor:
        return self.step * len(self.lengths) + self.sentence

    def reduce(self, values: Tensor, how: str) -> Tensor:
        """[sentences, ...] from [words, ...], by "sum", "mean", "amax" or "amin"."""
        blank = values.new_zeros(len(self.lengths), *values.shape[1:])
        places = self.sentence.view(-1, *[1] * (values.ndim - 1)).expand_as(values)
        return blank.scatter_reduce(0, places, values, how, include_self=False)

    def padded(self, values: Tensor) -> Tensor:
        """[steps, sentences, width] from [words, width], with zeros after each sentence."""
        grid = values.new_zeros(max(self.lengths) * len(self.lengths), values.shape[1])
        return grid.index_copy(0, self._cells, values).view(-1, len(self.lengths), values.shape[1])

    def unpadded(self, values: Tensor) -> Tensor:
        return values.flatten(0, 1).index_select(0, self._cells)

    @cached_property
    def _by_time(self) -> tuple[Tensor, Tensor, list[int]]:
        """The order that a recurrent layer reads words in, its inverse, and each step's count."""
        lengths = np.array(self.lengths)
        rank = np.argsort(np.argsort(-lengths, kind="stable"))
        step = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
        sizes = np.bincount(step)
        places = (sizes.cumsum() - sizes)[step] + np.repeat(rank, lengths)
        order = np.empty_like(places)
        order[places] = np.arange(len(places))
        there, back = (torch.from_numpy(one).to(self.device) for one in (order, places))
        return there, back, sizes.tolist()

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
        return rows.index_select(0, self._neighbours).view(len(values), -1)

    @cached_property
    def _neighbours(self) -> Tensor:
        """Of each word: the previous, itself and the next. One past the last stands for none."""
        at = torch.arange(count := len(self.sentence), device=self.device)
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
        words = list(chain.from_iterable(one.words for one in sentences))
        gaps = b"".join(one.gaps or bytes(len(one.words)) for one in sentences)
        rows = dict(zip(dict.fromkeys(words), count()))
        spelling = torch.from_numpy(np.fromiter(map(rows.get, words), np.int64)).to(device)
        letters = np.frombuffer(b"".join(map(_letters, rows)), np.int16).reshape(len(rows), -1)
        return cls(
            vectors([list(rows)])[spelling] if callable(vectors) else torch.cat(list(vectors)),
            torch.tensor(letters, dtype=torch.long, device=device),
            spelling,
            torch.tensor(np.frombuffer(gaps, np.uint8), dtype=torch.long, device=device),
            Layout(tuple(map(Sentence.length, sentences)), device),
            [one.focus for one in sentences],
            top_layers,
            is_quick,
        )


@lru_cache(maxsize=2**16)
def _letters(word: str) -> bytes:
    """Hashed code points, so that any script works. A long word keeps both of its ends."""
    half = _LETTERS_PER_WORD // 2
    kept = word if len(word) <= _LETTERS_PER_WORD else word[:half] + word[-half:]
    codes = [1 + ord(letter) % (LETTER_BUCKETS - 1) for letter in kept]
    # Cached arrays would lie scattered among the large tensors and fragment the heap.
    return np.array(codes + [0] * (_LETTERS_PER_WORD - len(codes)), np.int16).tobytes()
