"""Words cut into a tokenizer's pieces, in their sentence or each on its own."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, starmap, zip_longest
from typing import Self

import numpy as np
from tokenizers import Encoding, Tokenizer

from episodes.text.gaps import spaced
from episodes.text.units import well_formed
from metal.inference.arrays import counting

_WORDS_REMEMBERED, _LONGEST_WORD = 2**18, 100
PieceBatch = tuple[list[list[int]], np.ndarray, np.ndarray]


@dataclass(frozen=True)
class PieceWindows:
    """Sentences as an encoder's windows. A long sentence has several, which overlap."""

    windows: list[tuple[Encoding, int]]
    """The longest first, each with the place of its text when all are laid end to end."""
    words: np.ndarray
    """[words, 2] Where each lies in those texts, so that one search places a batch's pieces."""

    @classmethod
    def of(
        cls,
        tokenizer: Tokenizer,
        window: int,
        sentences: Sequence[Sequence[str]],
        gaps: Sequence[bytes] = (),
    ) -> Self:
        """It sets the tokenizer up, so no other thread may use that meanwhile."""
        segments = list(starmap(spaced, zip_longest(sentences, gaps, fillvalue=b"")))
        texts = list(map("".join, segments))
        tokenizer.no_padding()
        tokenizer.enable_truncation(window, stride=window // 4)
        tokenizer.encode_special_tokens = True
        shifts = accumulate(map(len, texts[:-1]), initial=0)
        encoded = zip(tokenizer.encode_batch(list(map(well_formed, texts))), shifts, strict=True)
        windows = [(one, shift) for first, shift in encoded for one in (first, *first.overflowing)]
        edges = np.fromiter(map(len, chain.from_iterable(segments)), np.int64).cumsum()
        return cls(sorted(windows, key=lambda one: -len(one[0])), edges.reshape(-1, 2))

    @property
    def pieces(self) -> int:
        return sum(len(one) for one, _ in self.windows)

    def batches(self, pieces: int) -> Iterator[PieceBatch]:
        """Yield windows of so many pieces in all, and the pieces and words that share a character.

        Those come in pairs. A Chinese piece may cover several words.
        """
        at = 0
        while at < len(self.windows):
            size = max(pieces // max(len(self.windows[at][0]), 1), 1)
            windows, shifts = zip(*self.windows[at : at + size], strict=True)
            offsets = chain.from_iterable(chain.from_iterable(one.offsets for one in windows))
            places = np.fromiter(offsets, np.int64).reshape(-1, 2)
            places += np.repeat(shifts, list(map(len, windows)))[:, None]
            first = np.searchsorted(self.words[:, 1], places[:, 0], side="right")
            sizes = (np.searchsorted(self.words[:, 0], places[:, 1]) - first).clip(min=0)
            sizes[places[:, 0] == places[:, 1]] = 0
            piece = np.repeat(np.arange(len(places)), sizes)
            yield [one.ids for one in windows], piece, first[piece] + counting(sizes)
            at += size


class WordCutter:
    """For static vectors, which know no context."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer, self._pieces = tokenizer, lru_cache(_WORDS_REMEMBERED)(self._cut)

    def pieces(self, words: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the pieces of all the words, and how many each has."""
        groups = [self._pieces(word[:_LONGEST_WORD]) for word in words]
        sizes = np.fromiter(map(len, groups), np.int64)
        return np.fromiter(chain.from_iterable(groups), np.int64), sizes

    def _cut(self, word: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(well_formed(word), add_special_tokens=False).ids or [0])
