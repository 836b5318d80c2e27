"""What a network makes of sentences before it knows the task, kept from round to round."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cached_property

import torch
from torch import Tensor
from xxhash import xxh3_128

from episodes.text.sentences import Sentence
from metal.encoders.batch import Layout
from metal.encoders.encoder import Encoder
from metal.encoders.vectors import WordVectors, through_cache
from metal.inference.spelling import Text, spelled
from metal.network.context import ContextEncoder, EncodedText
from metal.runtime.batching import by_words


class FeatureStore:
    """The one way from sentences to a network's reading of them."""

    each = staticmethod(map)  # torch shares each batch among the cores

    def __init__(
        self,
        network: ContextEncoder,
        vectors: WordVectors,
        capacity: int = 0,
        cache: bool = True,
        cache_top: bool = False,
    ) -> None:
        """It keeps up to `capacity` words: 10 kB each on a base-size encoder.

        Text that is read only once should skip the `cache` on disk. With `cache_top`, which suits
        a network that will read the text again unchanged, it has the top layers' outputs too.
        """
        self.vectors, self._network, self._capacity, self._cache = vectors, network, capacity, cache
        self._cache_top = cache_top and network.top is not None and not network.focus
        self._kept: dict[Sentence, tuple[Tensor, ...]] = {}

    def read(self, network: ContextEncoder, sentences: Sequence[Sentence]) -> EncodedText:
        keeps = self._capacity or self._kept
        if not ((keeps or self._cache_top) and network.reads_like(self._network)):
            return network.read(self.vectors.batch(sentences, cache=self._cache))
        if not keeps:
            return self._read_anew(sentences)
        fresh = {}
        if missing := [one for one in dict.fromkeys(sentences) if one not in self._kept]:
            lengths = list(map(Sentence.length, missing))
            encoded = self._read_anew(missing)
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

    def scoring(self, sentences: Iterable[Sentence]) -> AbstractContextManager[None]:
        return torch.no_grad()

    def by_length(self, sentences: Sequence[Sentence], rows: Iterable[int]) -> Iterator[list[int]]:
        """Batches of these rows. The decoder takes as many steps as a batch's longest sentence."""

        def length(row: int) -> int:
            return sentences[row].length()

        return by_words(sorted(rows, key=length), length, self.vectors.batch_words)

    def _read_anew(self, sentences: Sequence[Sentence]) -> EncodedText:
        batch = self.vectors.batch(sentences)
        if not self._cache_top:
            return self._network.read(batch)
        texts = [(spelled(one, self.vectors.config.case).words, one.gaps) for one in sentences]
        by_text = dict(zip(texts, sentences, strict=True))

        def encode(missing: list[Text]) -> Sequence[Tensor]:
            own = (
                batch
                if missing == texts
                else self.vectors.batch([*map(by_text.__getitem__, missing)])
            )
            return torch.split(self._network.top_outputs(own).half().cpu(), [*own.layout.lengths])

        outputs = torch.cat(through_cache(texts, f"{self._top_identity} {batch.is_quick}", encode))
        return self._network.read(batch, outputs.to(self.vectors.device))

    @cached_property
    def _top_identity(self) -> str:
        """A digest of all that the top layers' outputs depend on, but for the text."""
        assert isinstance(self.vectors.source, Encoder)
        digest = xxh3_128(repr((self.vectors.source.identity, self.vectors.config)).encode())
        for name, weight in self._network.state_dict().items():
            if name.startswith(("top.", "characters.")):
                digest.update(weight.float().cpu().numpy().tobytes())
        return digest.hexdigest()
