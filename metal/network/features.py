"""What a network makes of sentences before it knows the task, kept from round to round."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import torch
from torch import Tensor

from episodes.text.sentences import Sentence, Span
from metal.encoders.batch import Layout
from metal.encoders.vectors import WordVectors
from metal.inference.decoding import Decoding
from metal.network.context import ContextEncoder, EncodedText
from metal.network.predictor import Predictor
from metal.network.tagging import Adapted
from metal.network.together import tag_together
from metal.runtime.batching import by_words


class FeatureStore:
    """The one way from sentences to a network's reading of them, and on to their spans."""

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

    @torch.no_grad()
    def tag(
        self,
        predictor: Predictor,
        sentences: Sequence[Sentence],
        decoding: Decoding,
        advance: Callable[[int], None] = lambda _: None,
    ) -> list[tuple[Span, ...]]:
        found: dict[int, tuple[Span, ...]] = {}
        for rows in self.by_length(sentences, range(len(sentences))):
            part = [sentences[row] for row in rows]
            spans = predictor.decode(
                self.read(predictor.network, part), self.layout(part), decoding
            )
            found.update(zip(rows, spans, strict=True))
            advance(len(rows))
        return [found[row] for row in range(len(sentences))]

    def tag_each(
        self, tasks: Sequence[tuple[Predictor, Sequence[Sentence], Decoding]]
    ) -> list[list[tuple[Span, ...]]]:
        """Small tasks that share its network, a threshold and a number of types go in one batch."""
        shared = [
            (predictor, decoding, self.layout(own))
            for predictor, own, decoding in tasks
            if not decoding.overlaps
            if isinstance(predictor, Adapted) and predictor.network is self._network and own
        ]
        kinds = {(len(one.types), predictor.threshold(one)) for predictor, _, one in tasks}
        if not 1 < len(shared) == len(tasks) or len(kinds) > 1:
            return [self.tag(*task) for task in tasks]
        return tag_together(self.vectors.batch([s for _, own, _ in tasks for s in own]), shared)

    def by_length(self, sentences: Sequence[Sentence], rows: Iterable[int]) -> Iterator[list[int]]:
        """Batches of these rows. The decoder takes as many steps as a batch's longest sentence."""

        def length(row: int) -> int:
            return sentences[row].length()

        return by_words(sorted(rows, key=length), length, self.vectors.batch_words)
