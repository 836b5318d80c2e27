"""A task as the network takes it: labelled sentences, and what the types are called."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import starmap
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

from episodes.sampling.splits import rare_first, stratified_folds
from episodes.text.sentences import Sentence, Span
from episodes.text.units import find_words
from metal.encoders.batch import Batch, Layout
from metal.encoders.layers import PretrainedLayers
from metal.encoders.vectors import WordVectors
from metal.inference import spelling
from metal.inference.decoding import Decoding
from metal.network.context import ContextEncoder, EncodedText
from metal.network.features import FeatureStore
from metal.network.head import Head
from metal.network.labels import Labels
from metal.network.predictor import Predictor
from metal.network.spans import span_means
from metal.network.tagging import Network
from metal.runtime.batching import by_words

HEAD_WORDS = 2500
"""The most words that one head is fitted to, since the time grows with their cube."""
_MADE_UP_WEIGHT = 0.2
_NAME_BREAK = re.compile(r"[-_./:]|(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def name_sentence(name: str, description: str = "") -> Sentence:
    """A type as words to encode: "timeRange" becomes "time range"."""
    text = _NAME_BREAK.sub(" ", name).lower() + (f": {description}" if description else "")
    return Sentence(tuple(text[a:b] for a, b in find_words(text, 0, len(text))) or (name,))


@dataclass(frozen=True)
class Support:
    """Rows of `texts` and `vectors` are the types' names and then the sentences."""

    decoding: Decoding
    name_lengths: tuple[int, ...]  # the words of each name, which its description follows
    texts: Sequence[Sentence]
    vectors: Sequence[Tensor]
    weights: Tensor  # [sentences], how much each counts
    top_layers: Callable[[], PretrainedLayers]
    features: FeatureStore | None = None
    """What may have read its sentences before."""

    @classmethod
    def of(
        cls,
        sentences: Sequence[Sentence],
        types: Mapping[str, str],
        source: WordVectors,
        made_up: Iterable[Sentence] = (),
    ) -> Self:
        """`types` has a description, which may be empty, for each name."""
        # A fixed order, so that folds and gradient steps do not depend on the order given.
        kept = sorted(
            (s.keeping(types) for s in sentences), key=lambda s: (s.words, s.focus, s.gaps)
        )
        kept += made_up
        decoding = Decoding.of(types, kept)
        names = [(source.spaced_name(name), types[name]) for name in decoding.types]
        texts = [*starmap(name_sentence, names), *kept]
        weights = torch.ones(len(kept), device=source.device)
        weights[len(sentences) :] = _MADE_UP_WEIGHT
        lengths = tuple(name_sentence(name).length() for name, _ in names)
        spelled = [spelling.spelled(one, source.config.case) for one in texts]
        return cls(decoding, lengths, spelled, source.lookup(texts), weights, source.top_layers)

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def types(self) -> tuple[str, ...]:
        return self.decoding.types

    @property
    def device(self) -> torch.device:
        return self.weights.device

    @cached_property
    def spans(self) -> list[tuple[Span, ...]]:
        return [one.spans for one in self.texts[len(self.types) :]]

    @cached_property
    def batch(self) -> Batch:
        return self.together([self])

    @staticmethod
    def together(supports: Sequence[Support]) -> Batch:
        vectors = [rows for one in supports for rows in one.vectors]
        texts = [text for one in supports for text in one.texts]
        return Batch.of(texts, vectors, supports[0].device, supports[0].top_layers)

    @cached_property
    def layout(self) -> Layout:
        return Layout(tuple(map(Sentence.length, self.texts)), self.device)

    @cached_property
    def labels(self) -> Labels:
        return Labels.of([*[()] * len(self.types), *self.spans], self.types, self.layout)

    @cached_property
    def _name_extents(self) -> tuple[Tensor, Tensor]:
        """Starts and ends of the bare names, and then of the names with their descriptions."""
        layout, count = self.layout, len(self.types)
        starts = layout.starts[:count].repeat(2)
        return starts, starts + starts.new_tensor([*self.name_lengths, *layout.lengths[:count]])

    @property
    def mentions(self) -> int:
        return sum(map(len, self.spans))

    @property
    def size(self) -> int:
        """The words of its sentences."""
        return sum(self.layout.lengths[len(self.types) :])

    def length(self, sentence: int) -> int:
        return self.layout.lengths[len(self.types) + sentence]

    def folds(self, count: int) -> list[list[int]]:
        return stratified_folds(self.spans, count)

    def within(self, words: int, seed: int = 0) -> Self:
        """Itself, or if it has more than so many words, a sample that keeps its rare types."""
        if self.size <= words:
            return self
        order = rare_first(self.spans, seed)
        return self.take(sorted(next(by_words(order, self.length, words))))

    def marking(self, sentences: Iterable[int]) -> Tensor:
        """[sentences] True for these."""
        rows = torch.tensor(list(sentences), dtype=torch.long, device=self.device)
        return torch.zeros_like(self.weights, dtype=torch.bool).index_fill_(0, rows, True)

    def take(self, sentences: list[int]) -> Self:
        count = len(self.types)
        rows = [*range(count), *(count + at for at in sentences)]
        return replace(
            self,
            texts=[self.texts[row] for row in rows],
            vectors=[self.vectors[row] for row in rows],
            weights=self.weights[sentences],
        )

    def word_weights(self, among: Tensor | None = None) -> Tensor:
        """[words] Zero for the names, and outside the sentences `among`."""
        weights = self.weights if among is None else self.weights * among
        return functional.pad(weights, (len(self.types), 0))[self.layout.sentence]

    def read(self, network: ContextEncoder) -> EncodedText:
        if self.features is None or torch.is_grad_enabled():
            return network.read(self.batch)
        return self.features.read(network, self.texts)

    def loss(self, predictor: Predictor) -> Tensor:
        """On the sentences alone, since names with their descriptions can be most of the words."""
        own = slice(len(self.types), None)
        batch = Batch.of(self.texts[own], self.vectors[own], self.device, self.top_layers)
        labels, weights = Labels.of(self.spans, self.types, batch.layout), self.word_weights()
        words = predictor.network.read(batch)
        return predictor.loss(words, labels, batch.layout, weights[-self.size :])

    def fit(
        self,
        network: Network,
        mask: Tensor | None = None,
        words: EncodedText | None = None,
        among: Tensor | None = None,
        products: Tensor | None = None,
    ) -> Head:
        """The closed-form head. Pass `words` if `network` has read this support already."""
        words = words or self.read(network)
        starts, ends = self._name_extents
        points = words.points[: sum(self.layout.lengths[: len(self.types)])]
        name, whole = span_means(points, starts, ends).chunk(2)
        names = name.lerp(whole, network.metric.description_logit.sigmoid())
        return network.metric.fit(
            words, self.labels, self.layout, names, self.word_weights(among), mask, products
        )
