"""A sentence's word vectors, from memory, from the cache or from the encoder."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from episodes.sentences import Sentence
from metal.batching import WORDS_PER_BATCH, by_words
from metal.config import WordsConfig
from metal.network.batch import Batch
from metal.progress import progress_bar
from metal.words.cache import FeatureCache, feature_key
from metal.words.encoder import Encoder

Words = tuple[str, ...]


class WordVectors:
    def __init__(
        self, config: WordsConfig, device: torch.device, precision: str = "float32"
    ) -> None:
        self.config, self.device = config, device
        self.encoder = Encoder(config, device, precision)
        self._held: dict[Words, Tensor] = {}

    def spelling(self, sentence: Sentence) -> Words:
        """The words as the model reads them."""
        return tuple(map(str.lower, sentence.words)) if self.config.lowercase else sentence.words

    def lookup(self, sentences: Sequence[Words], *, cache: bool = True) -> list[Tensor]:
        """[words, width] for each sentence. Text that is read only once should skip the cache."""
        fresh = [words for words in dict.fromkeys(sentences) if words not in self._held]
        found = dict(self._fetch(fresh, cache))
        return [found[words] if words in found else self._held[words] for words in sentences]

    def batch(self, sentences: Iterable[Sentence], *, cache: bool = True) -> Batch:
        words = [self.spelling(sentence) for sentence in sentences]
        return Batch.of(words, self.lookup(words, cache=cache), self.device)

    def batches(self, sentences: Iterable[Sentence]) -> Iterator[Batch]:
        return map(self.batch, by_words(sentences, lambda one: len(one.words), WORDS_PER_BATCH))

    @contextmanager
    def holding(self, sentences: Iterable[Sentence], *, cache: bool = True) -> Iterator[None]:
        """Keep these sentences' vectors in memory, for work that reads them many times."""
        distinct = dict.fromkeys(map(self.spelling, sentences))
        fresh = [words for words in distinct if words not in self._held]
        try:
            with progress_bar("Encoding words", sum(map(len, fresh))) as advance:
                for words, vectors in self._fetch(fresh, cache):
                    self._held[words] = vectors
                    advance(len(words))
            yield
        finally:
            for words in fresh:
                self._held.pop(words, None)

    def _fetch(self, sentences: list[Words], cache: bool) -> Iterator[tuple[Words, Tensor]]:
        for chunk in by_words(sorted(sentences, key=len), len, WORDS_PER_BATCH):
            # A table is quicker than a disk.
            if cache and self.config.kind == "pretrained":
                yield from zip(chunk, self._through_cache(chunk), strict=True)
            else:
                yield from zip(chunk, self.encoder.encode(chunk), strict=True)

    def _through_cache(self, sentences: list[Words]) -> list[Tensor]:
        cache = FeatureCache()
        by_key = {feature_key(self.encoder.identity, words): words for words in sentences}
        found = cache.get(list(by_key))
        missing = [key for key in by_key if key not in found]
        if missing:
            encoded = self.encoder.encode([by_key[key] for key in missing])
            fresh = {
                key: rows.numpy().tobytes() for key, rows in zip(missing, encoded, strict=True)
            }
            cache.put(fresh)
            found |= fresh
        return [
            torch.tensor(np.frombuffer(found[key], np.float16)).view(len(words), -1)
            for key, words in by_key.items()
        ]
