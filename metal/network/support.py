"""A task as the network takes it: labelled sentences, and what the types are called."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import torch
from torch import Tensor

from episodes.sentences import Sentence, Span
from episodes.words import find_words
from metal.network.batch import Batch, Labels
from metal.network.head import Head, Reading
from metal.network.tagging import Network
from metal.words.vectors import Words, WordVectors

_NAME_BREAK = re.compile(r"[-_./:]|(?<=[a-z])(?=[A-Z])")


def name_sentence(name: str, description: str = "") -> Sentence:
    """A type as words to encode: "timeRange" becomes "time range"."""
    text = _NAME_BREAK.sub(" ", name).lower() + (f": {description}" if description else "")
    return Sentence(tuple(text[a:b] for a, b in find_words(text, 0, len(text))) or (name,))


@dataclass(frozen=True)
class Support:
    """Rows of `words` and `vectors` are the types' names and then the sentences."""

    types: tuple[str, ...]
    words: Sequence[Words]
    vectors: Sequence[Tensor]
    spans: Sequence[tuple[Span, ...]]
    weights: Tensor  # [sentences], how much each counts

    @classmethod
    def of(
        cls, sentences: Sequence[Sentence], types: Mapping[str, str], source: WordVectors
    ) -> Self:
        """`types` has a description, which may be empty, for each name."""
        # A fixed order, so that a learner's folds do not depend on the order given.
        sentences = sorted((one.keeping(types) for one in sentences), key=lambda one: one.words)
        names = [name_sentence(name, description) for name, description in types.items()]
        words = [source.spelling(one) for one in (*names, *sentences)]
        spans = [sentence.spans for sentence in sentences]
        weights = torch.ones(len(sentences), device=source.device)
        return cls(tuple(types), words, source.lookup(words), spans, weights)

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def device(self) -> torch.device:
        return self.weights.device

    @cached_property
    def batch(self) -> Batch:
        return Batch.of(self.words, self.vectors, self.device)

    @cached_property
    def labels(self) -> Labels:
        return Labels.of([*[()] * len(self.types), *self.spans], self.types, self.batch.layout)

    def take(self, sentences: list[int]) -> Self:
        count = len(self.types)
        rows = [*range(count), *(count + at for at in sentences)]
        return replace(
            self,
            words=[self.words[row] for row in rows],
            vectors=[self.vectors[row] for row in rows],
            spans=[self.spans[at] for at in sentences],
            weights=self.weights[sentences],
        )

    def word_weights(self, among: Tensor | None = None) -> Tensor:
        """[words] Zero outside the sentences `among`, and for names, which are no examples of O."""
        weights = self.weights if among is None else self.weights * among
        return torch.cat([weights.new_zeros(len(self.types)), weights])[self.batch.layout.sentence]

    def fit(
        self,
        network: Network,
        mask: Tensor | None = None,
        words: Reading | None = None,
        among: Tensor | None = None,
    ) -> Head:
        """The closed-form head. Pass `words` if `network` has read this support already."""
        words = words or network.read(self.batch)
        lengths = self.batch.layout.lengths[: len(self.types)]
        names = torch.stack([name.mean(0) for name in words.points[: sum(lengths)].split(lengths)])
        return network.metric.fit(words, self.labels, names, self.word_weights(among), mask)
