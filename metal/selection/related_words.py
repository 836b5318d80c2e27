"""A pool's distinct words, compared by static vectors alone, which suits a pool of any size."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from episodes.text.sentences import Sentence
from metal.encoders.encoder import Encoder
from metal.encoders.vectors import WordVectors

_MOST_WORDS, _WORDS_AT_ONCE = 300_000, 10_000


class WordIndex:
    def __init__(self, vectors: WordVectors, pool: Iterable[Sentence], most: int) -> None:
        """It keeps the rows of up to `most` sentences for each word."""
        rows: dict[str, list[int]] = defaultdict(list)
        for row, sentence in enumerate(pool):
            for word in dict.fromkeys(map(str.lower, filter(str.isalpha, sentence.words))):
                if (word in rows or len(rows) < _MOST_WORDS) and len(rows[word]) < most:
                    rows[word].append(row)
        self.rows, self.words, source = dict(rows), list(rows), vectors.source
        self._table = source.pieces() if isinstance(source, Encoder) else source

    @torch.no_grad()
    def likeness(self, phrases: Sequence[Sequence[str]]) -> Tensor:
        """[words, phrases] The index must have a word."""
        words = self.words
        centre = self._table.encode([words[:_WORDS_AT_ONCE]]).mean(0)

        def unit(phrase: Sequence[str]) -> Tensor:
            vectors = self._table.encode([list(map(str.lower, phrase))])
            return functional.normalize(vectors - centre)

        queries = torch.stack([unit(one).mean(0) for one in phrases])
        parts = (words[at : at + _WORDS_AT_ONCE] for at in range(0, len(words), _WORDS_AT_ONCE))
        return torch.cat([unit(part) @ queries.T for part in parts])
