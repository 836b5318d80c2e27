"""A sentence's word vectors, from memory, from the cache or from their source."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.utils.dlpack import from_dlpack

from episodes.errors import InputError
from episodes.text.sentences import Sentence
from metal.config import WordsConfig
from metal.encoders.batch import Batch
from metal.encoders.cache import FeatureCache, feature_key
from metal.encoders.encoder import Encoder
from metal.encoders.layers import PretrainedLayers
from metal.encoders.pieces import Pieces
from metal.encoders.table import Table
from metal.inference.spelling import Text, as_encoded, spelled
from metal.runtime.batching import WORDS_PER_BATCH, by_words
from metal.runtime.progress import progress_bar

_LARGE_BATCH, _PHRASES_KEPT = 8, 10_000
_LONG_WORD = re.compile("[A-Za-z][a-z]{7,29}|[A-Z]{8,30}")


class WordVectors:
    def __init__(
        self,
        config: WordsConfig,
        device: torch.device,
        precision: str = "float32",
        stored: Mapping[str, Tensor] | None = None,
    ) -> None:
        """`stored` is what `tensors` gave. A "quick" `precision` is for text that is read once."""
        self.config, self.device = config, device
        self.source: Encoder | Table | Pieces
        if config.kind == "distilled":
            if not stored:
                raise InputError(
                    "words.kind=distilled is what `metal distill` writes, not a recipe's"
                )
            self.source = Pieces.restore(stored)
        elif config.file:
            self.source = Table.restore(stored) if stored else Table.read(config.file)
        else:
            # A fine-tuned encoder's small steps would be lost to rounding in bfloat16.
            is_halved = precision == "bfloat16" and not config.fine_tune
            self.source = Encoder(config, device, precision if is_halved else "float32")
            if stored:
                self.source.module.load_state_dict(stored)
        if not isinstance(self.source, Encoder):
            self.source.module.to(device)
        self._is_quick = precision == "quick" and self._is_costly
        self._for_one_reading = (
            Encoder(config, device, precision) if self._is_quick else self.source
        )
        self._held: dict[Text, Tensor] = {}
        self._phrases: dict[Sentence, Tensor] = {}
        self._cuts: dict[str, int] = {}

    @property
    def batch_words(self) -> int:
        """How many words to tag at once. Narrow vectors and GPUs leave room for more."""
        is_large = self.config.kind == "distilled" or self.device.type != "cpu"
        return WORDS_PER_BATCH * (_LARGE_BATCH if is_large else 1)

    def tensors(self) -> Mapping[str, Tensor]:
        """What a saved folder must keep, since no name would bring it back."""
        if not isinstance(self.source, Encoder):
            return self.source.tensors()
        return self.source.module.state_dict() if self.config.fine_tune else {}

    def spaced_name(self, name: str) -> str:
        """Return "first name" for "firstname", which top layers would read as one unknown unit."""
        has_top = self.config.top_layers and isinstance(self.source, Encoder)
        return _LONG_WORD.sub(self._spaced, name) if has_top else name

    def lookup(self, sentences: Sequence[Sentence], *, cache: bool = True) -> list[Tensor]:
        """[words, width] for each sentence. Text that is read only once should skip the cache."""
        keys = list(map(self._as_encoded, sentences))
        # Taken first, since another thread may let go of them meanwhile.
        found = {key: held for key in keys if (held := self._held.get(key)) is not None}
        found.update(self._fetch([one for one in dict.fromkeys(keys) if one not in found], cache))
        rows = [found[key] for key in keys]
        if rows and all(one.device != self.device for one in rows):  # one copy is far quicker
            return list(torch.cat(rows).to(self.device).split(list(map(len, rows))))
        return [one.to(self.device) for one in rows]

    def phrases(self, phrases: Sequence[Sentence]) -> list[Tensor]:
        """As `lookup`, for a few words that recur in a text, and are kept in memory alone."""
        known = self._phrases if len(self._phrases) < _PHRASES_KEPT else {}
        fresh = [one for one in dict.fromkeys(phrases) if one not in known]
        known.update(zip(fresh, map(torch.clone, self.lookup(fresh, cache=False)), strict=True))
        self._phrases = known
        return [known[one] for one in phrases]

    def batch(self, sentences: Sequence[Sentence], *, cache: bool = True) -> Batch:
        is_table = isinstance(self.source, Pieces)
        vectors = self.source.encode if is_table else self.lookup(sentences, cache=cache)
        own = [spelled(one, self.config.case) for one in sentences]
        return Batch.of(own, vectors, self.device, self.top_layers, self._is_quick)

    def top_layers(self) -> PretrainedLayers:
        if not isinstance(self.source, Encoder):
            raise InputError("word vectors from a table have no layers above them")
        return self.source.top_layers()

    @contextmanager
    def holding(self, sentences: Iterable[Sentence], *, cache: bool = True) -> Iterator[None]:
        """Keep these sentences' vectors in memory, for work that reads them many times."""
        is_needless = self.config.fine_tune or isinstance(self.source, Pieces)
        keys = () if is_needless else map(self._as_encoded, sentences)
        fresh = [key for key in dict.fromkeys(keys) if key not in self._held]
        try:
            with progress_bar("Encoding words", sum(map(_length, fresh))) as advance:
                for key, vectors in self._fetch(fresh, cache):
                    self._held[key] = vectors
                    advance(_length(key))
            yield
        finally:
            for key in fresh:
                self._held.pop(key, None)

    def _spaced(self, found: re.Match[str]) -> str:
        """The cut is cached, or work on cached features would load the tokenizer for it alone."""
        if (word := found[0].lower()) not in self._cuts:
            assert isinstance(self.source, Encoder)
            cache, key = FeatureCache(), feature_key(self.source.identity, ((word,), b"cut"))
            if not (cut := cache.get([key]).get(key)):
                cache.put({key: (cut := bytes([self.source.compound_cut(word)]))})
            self._cuts[word] = cut[0]
        return f"{word[:at]} {word[at:]}" if (at := self._cuts[word]) else found[0]

    def _as_encoded(self, sentence: Sentence) -> Text:
        return as_encoded(sentence, self.config.case)

    @property
    def _is_costly(self) -> bool:
        """A table is quicker than a disk, and a fine-tuned encoder is like no other."""
        return self.config.kind == "pretrained" and not self.config.fine_tune

    def _fetch(self, sentences: list[Text], cache: bool) -> Iterator[tuple[Text, Tensor]]:
        for chunk in by_words(sorted(sentences, key=_length), _length, self.batch_words):
            if cache and self._is_costly and isinstance(self.source, Encoder):
                found = through_cache(chunk, self.source.identity, self._encode)
                yield from zip(chunk, found, strict=True)
            else:
                yield from zip(chunk, self._encode(chunk, cache), strict=True)

    def _encode(self, sentences: list[Text], to_keep: bool = True) -> Sequence[Tensor]:
        with torch.set_grad_enabled(self.config.fine_tune and torch.is_grad_enabled()):
            source, (words, gaps) = (
                self.source if to_keep else self._for_one_reading,
                zip(*sentences, strict=True),
            )
            vectors = (
                source.encode(words, gaps) if isinstance(source, Encoder) else source.encode(words)
            )
        if not self.config.fine_tune:
            vectors = vectors.half().cpu() if to_keep else vectors.half()
        return torch.split(vectors, list(map(len, words)))


def through_cache(
    texts: Sequence[Text], identity: str, encode: Callable[[list[Text]], Sequence[Tensor]]
) -> list[Tensor]:
    """Return each text's rows. `encode` gives those of the missing ones, in 16 bits on the CPU."""
    cache, keys = FeatureCache(), [feature_key(identity, text) for text in texts]
    found = cache.get(keys)
    if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in found}:
        encoded = zip(missing, encode(list(missing.values())), strict=True)
        fresh = {key: rows.numpy().tobytes() for key, rows in encoded}
        cache.put(fresh)
        found |= fresh
    # Views of the bytes, which nothing may write to.
    return [
        from_dlpack(np.frombuffer(found[key], np.float16)).view(_length(text), -1)
        for key, text in zip(keys, texts, strict=True)
    ]


def precision(exact: bool = False) -> str:
    return "float32" if exact else "quick"


def _length(text: Text) -> int:
    return len(text[0])
