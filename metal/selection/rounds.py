"""What a strategy may know: the task so far, and the models that have been adapted to it."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import Self

import torch
from torch import Tensor

from episodes.ontology import Ontology
from episodes.text.duplicates import near_duplicates
from episodes.text.sentences import Sentence, Span
from metal.inference.extractor import Extractor
from metal.learners import Learner
from metal.learners.completion import completed_support
from metal.learners.events import EventLearner
from metal.network.features import FeatureStore
from metal.network.predictor import Predictor
from metal.network.support import HEAD_WORDS, Support
from metal.runtime.batching import WORDS_PER_BATCH, by_words

MEMBERS = 8
DROPOUT = 0.3
_REFERENCE_WORDS = 600


@dataclass(frozen=True)
class Round:
    learner: Learner
    features: FeatureStore
    types: Ontology
    labelled: Sequence[Sentence]
    pool: Sequence[Sentence]
    """Without labels."""
    seed: int
    member_words: int = 1000
    """Each member has its own sample of a larger support, which keeps a round quick."""
    focus: Sequence[str] = ()
    """The types to spend the whole budget on, if any."""
    events: EventLearner | None = None

    @cached_property
    def support(self) -> Support:
        support = completed_support(self.learner, self.labelled, self.types, self.features.vectors)
        return replace(support, features=self.features)

    @cached_property
    def leader(self) -> Predictor:
        return self.learner.adapt(self.support)

    @property
    def extractor(self) -> Extractor:
        return Extractor(self.leader, self.support.decoding)

    @cached_property
    def roles(self) -> Mapping[str, Extractor]:
        """For each type of event, the extractor of its arguments."""
        if not self.events:
            return {}
        return self.events.roles(self.types, self.labelled, self.features.vectors, tuned=False)

    @cached_property
    def committee(self) -> list[Predictor]:
        """Each member has its own weights on the support and its own dropout mask."""
        return self._members(DROPOUT)

    @cached_property
    def bagged(self) -> list[Predictor]:
        """Members that differ only in their weights on the support."""
        return self._members(0)

    @cached_property
    def known(self) -> Tensor:
        """[words, width] The points of the labelled words, or of a sample if they are many."""
        return self._points(self.labelled, 4 * HEAD_WORDS)

    @cached_property
    def reference(self) -> Tensor:
        """[words, width] The points of a sample of the pool."""
        return self._points(self.pool, _REFERENCE_WORDS)

    @property
    def groups(self) -> list[int]:
        """For each sentence of the pool, a number that its near-duplicates share."""
        return self._groups[len(self.labelled) :]

    @property
    def labelled_groups(self) -> list[int]:
        return self._groups[: len(self.labelled)]

    @cached_property
    def _groups(self) -> list[int]:
        return near_duplicates([*self.labelled, *self.pool])

    def over(self, pool: Sequence[Sentence], features: FeatureStore | None = None) -> Self:
        """The same models, with no need to adapt them again, for another pool."""
        other = copy(self)
        vars(other).update(pool=pool, features=features or self.features)
        for name in ("reference", "_groups"):
            vars(other).pop(name, None)
        return other

    def tag(self, sentences: Sequence[Sentence]) -> list[tuple[Span, ...]]:
        return self.extractor.extract(self.features, sentences)

    def _members(self, dropout: float) -> list[Predictor]:
        """The weights are a Bayesian bootstrap (Rubin 1981)."""
        generator = torch.Generator().manual_seed(self.seed % 2**63)
        members = []
        for member in range(MEMBERS):
            kept = torch.rand(self.learner.network.point_width, generator=generator) >= dropout
            support = self.support.within(self.member_words, member)
            weights = torch.empty(len(support)).exponential_(generator=generator)
            mask = kept.to(support.device) / (1 - dropout) ** 0.5
            members.append(
                self.learner.adapt(replace(support, weights=weights.to(support.device)), mask)
            )
        return members

    def _points(self, sentences: Sequence[Sentence], words: int) -> Tensor:
        network = self.leader.network
        shuffled = Random(self.seed).sample(sentences, min(len(sentences), words))
        sample = next(by_words(shuffled, Sentence.length, words), [])
        parts = by_words(sample, Sentence.length, WORDS_PER_BATCH)
        nothing = network.mean.new_zeros(0, network.point_width)
        return torch.cat([nothing, *(self.features.read(network, one).points for one in parts)])
