"""A sentence's words as a model reads them: their letters, and the gaps between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, count
from typing import Self

import numpy as np

from episodes.text.sentences import Sentence
from episodes.text.units import normalised

LETTER_BUCKETS = 2048
_LETTERS_PER_WORD = 12

Words = tuple[str, ...]
Text = tuple[Words, bytes]
"""Words and their gaps: all of a sentence that its vectors depend on."""


@dataclass(frozen=True)
class Spelling:
    distinct: list[str]
    letters: np.ndarray  # [distinct words, letters], 0 for padding
    rows: np.ndarray  # [words], of `letters`
    gaps: np.ndarray  # [words], the `Gap` before each

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Self:
        words = list(chain.from_iterable(one.words for one in sentences))
        gaps = b"".join(one.gaps or bytes(len(one.words)) for one in sentences)
        rows = dict(zip(dict.fromkeys(words), count()))
        letters = np.frombuffer(b"".join(map(_letters, rows)), np.int16).reshape(len(rows), -1)
        return cls(
            list(rows),
            letters.astype(np.int64),
            np.fromiter(map(rows.get, words), np.int64),
            np.frombuffer(gaps, np.uint8).astype(np.int64),
        )


def spelled(sentence: Sentence, case: str) -> Sentence:
    """Return it with its words as a network reads them, under this `words.case`."""
    words, text = sentence.words, "".join(sentence.words)
    if sentence.gaps and not (text.isascii() and "\n" not in text):
        words = tuple(map(normalised, words))
    words = _lower(words) if case == "ignored" else words
    return sentence if words == sentence.words else replace(sentence, words=words)


def as_encoded(sentence: Sentence, case: str) -> Text:
    """Return it as an encoder reads it."""
    words = spelled(sentence, case).words
    return words if case == "kept" else _lower(words), sentence.gaps


def _lower(words: Words) -> Words:
    return tuple(map(str.lower, words))


@lru_cache(maxsize=2**16)
def _letters(word: str) -> bytes:
    """Hashed code points, so that any script works. A long word keeps both of its ends."""
    half = _LETTERS_PER_WORD // 2
    kept = word if len(word) <= _LETTERS_PER_WORD else word[:half] + word[-half:]
    codes = [1 + ord(letter) % (LETTER_BUCKETS - 1) for letter in kept]
    # Cached arrays would lie scattered among the large tensors and fragment the heap.
    return np.array(codes + [0] * (_LETTERS_PER_WORD - len(codes)), np.int16).tobytes()
