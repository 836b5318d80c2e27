"""A sentence's word vectors, from memory, from the cache or from their source."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from metal.words.table import Table

Words = tuple[str, ...]


class WordVectors:
    def __init__(
        self,
        config: WordsConfig,
        device: torch.device,
        precision: str = "float32",
        stored: Mapping[str, Tensor] | None = None,
    ) -> None:
        """`stored` is what `tensors` gave."""
        self.config, self.device = config, device
        self.source: Encoder | Table
        if config.file:
            self.source = Table.restore(stored) if stored else Table.read(config.file)
            self.source.module.to(device)
        else:
            # A fine-tuned encoder's small steps would be lost to rounding in bfloat16.
            self.source = Encoder(config, device, "float32" if config.fine_tune else precision)
            if stored:
                self.source.module.load_state_dict(stored)
        self._held: dict[Words, Tensor] = {}

    def tensors(self) -> Mapping[str, Tensor]:
        """What a saved folder must keep, since no name would bring it back."""
        if isinstance(self.source, Table):
            return self.source.tensors()
        return self.source.module.state_dict() if self.config.fine_tune else {}

    def spelling(self, sentence: Sentence) -> Words:
        """The words as the model reads them."""
        return _lower(sentence.words) if self.config.case == "ignored" else sentence.words

    def lookup(self, sentences: Sequence[Words], *, cache: bool = True) -> list[Tensor]:
        """[words, width] for each sentence. Text that is read only once should skip the cache."""
        keys = list(map(self._as_encoded, sentences))
        # Taken first, since another thread may let go of them meanwhile.
        found = {words: held for words in keys if (held := self._held.get(words)) is not None}
        found.update(self._fetch([one for one in dict.fromkeys(keys) if one not in found], cache))
        return [found[words] for words in keys]

    def batch(self, sentences: Iterable[Sentence], *, cache: bool = True) -> Batch:
        words = [self.spelling(sentence) for sentence in sentences]
        return Batch.of(words, self.lookup(words, cache=cache), self.device)

    def batches(self, sentences: Iterable[Sentence]) -> Iterator[Batch]:
        return map(self.batch, by_words(sentences, Sentence.length, WORDS_PER_BATCH))

    @contextmanager
    def holding(self, sentences: Iterable[Sentence], *, cache: bool = True) -> Iterator[None]:
        """Keep these sentences' vectors in memory, for work that reads them many times."""
        keys = () if self.config.fine_tune else (self._as_encoded(one.words) for one in sentences)
        fresh = [words for words in dict.fromkeys(keys) if words not in self._held]
        try:
            with progress_bar("Encoding words", sum(map(len, fresh))) as advance:
                for words, vectors in self._fetch(fresh, cache):
                    self._held[words] = vectors
                    advance(len(words))
            yield
        finally:
            for words in fresh:
                self._held.pop(words, None)

    def _as_encoded(self, words: Words) -> Words:
        return words if self.config.case == "kept" else _lower(words)

    def _fetch(self, sentences: list[Words], cache: bool) -> Iterator[tuple[Words, Tensor]]:
        # A table is quicker than a disk, and a fine-tuned encoder is like no other.
        cache = cache and self.config.kind == "pretrained" and not self.config.fine_tune
        for chunk in by_words(sorted(sentences, key=len), len, WORDS_PER_BATCH):
            if cache and isinstance(self.source, Encoder):
                yield from zip(chunk, self._through_cache(chunk, self.source.identity), strict=True)
            else:
                yield from zip(chunk, self._encode(chunk), strict=True)

    def _encode(self, sentences: list[Words]) -> Sequence[Tensor]:
        with torch.set_grad_enabled(self.config.fine_tune and torch.is_grad_enabled()):
            vectors = self.source.encode(sentences)
        vectors = vectors if self.config.fine_tune else vectors.half().cpu()
        return torch.split(vectors, [len(words) for words in sentences])

    def _through_cache(self, sentences: list[Words], identity: str) -> list[Tensor]:
        cache = FeatureCache()
        by_key = {feature_key(identity, words): words for words in sentences}
        found = cache.get(list(by_key))
        missing = [key for key in by_key if key not in found]
        if missing:
            encoded = self._encode([by_key[key] for key in missing])
            fresh = {
                key: rows.numpy().tobytes() for key, rows in zip(missing, encoded, strict=True)
            }
            cache.put(fresh)
            found |= fresh
        return [
            torch.tensor(np.frombuffer(found[key], np.float16)).view(len(words), -1)
            for key, words in by_key.items()
        ]


def _lower(words: Words) -> Words:
    return tuple(map(str.lower, words))
