"""What a network makes of sentences before it knows the task, kept from round to round."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager

import torch
from torch import Tensor

from episodes.text.sentences import Sentence
from metal.encoders.batch import Layout
from metal.encoders.vectors import WordVectors
from metal.network.context import ContextEncoder, EncodedText
from metal.runtime.batching import by_words


class FeatureStore:
    """The one way from sentences to a network's reading of them."""

    def __init__(
        self, network: ContextEncoder, vectors: WordVectors, capacity: int = 0, cache: bool = True
    ) -> None:
        """It keeps up to `capacity` words: 10 kB each on a base-size encoder.

        Text that is read only once should skip the `cache` on disk.
        """
        self.vectors, self._network, self._capacity, self._cache = vectors, network, capacity, cache
        self._kept: dict[Sentence, tuple[Tensor, ...]] = {}

    def read(self, network: ContextEncoder, sentences: Sequence[Sentence]) -> EncodedText:
        if not (self._capacity or self._kept) or not network.reads_like(self._network):
            return network.read(self.vectors.batch(sentences, cache=self._cache))
        fresh = {}
        if missing := [one for one in sentences if one not in self._kept]:
            lengths = list(map(Sentence.length, missing))
            encoded = network.read(self.vectors.batch(missing))
            parts = zip(*(one.split(lengths) for one in vars(encoded).values()), strict=True)
            fresh = dict(zip(missing, parts, strict=True))
            if sum(lengths) <= self._capacity:
                self._capacity -= sum(lengths)
                # A slice would keep its whole batch in memory.
                self._kept |= {key: tuple(map(torch.clone, row)) for key, row in fresh.items()}
        rows = (fresh.get(one) or self._kept[one] for one in sentences)
        return EncodedText(*map(torch.cat, zip(*rows, strict=True)))

    def keep_only(self, sentences: Iterable[Sentence]) -> None:
        for one in self._kept.keys() - set(sentences):
            del self._kept[one]
            self._capacity += one.length()

    def layout(self, sentences: Iterable[Sentence]) -> Layout:
        return Layout(tuple(map(Sentence.length, sentences)), self.vectors.device)

    def holding(self, sentences: Iterable[Sentence]) -> AbstractContextManager[None]:
        return self.vectors.holding(sentences, cache=self._cache)

    def by_length(self, sentences: Sequence[Sentence], rows: Iterable[int]) -> Iterator[list[int]]:
        """Batches of these rows. The decoder takes as many steps as a batch's longest sentence."""

        def length(row: int) -> int:
            return sentences[row].length()

        return by_words(sorted(rows, key=length), length, self.vectors.batch_words)
