"""How unsure the model is of each sentence of a pool, found out a chunk at a time."""

import time
from collections.abc import Iterator, Sequence
from math import inf

import numpy as np
import torch

from episodes.text.sentences import Sentence
from metal.network.features import FeatureStore
from metal.runtime.batching import by_words
from metal.selection.budget import SENTENCE_COST
from metal.selection.choice import sentence_scores
from metal.selection.measures import uncertainty
from metal.selection.rounds import Round

_SECONDS_PER_CHUNK, _MOST_SECONDS_OWED = 0.25, 5
_FIRST_CHUNK_WORDS, _LEAST_CHUNK_WORDS, _MOST_CHUNK_WORDS = 200, 100, 2000


class PoolScan:
    """It goes round the pool in a fixed random order. One thread advances it, and any may read."""

    def __init__(self, sentences: Sequence[Sentence], features: FeatureStore) -> None:
        self.encoded = 0
        """The number of sentences that have a score, by any task."""
        self._sentences, self._features = sentences, features
        self._order = np.random.default_rng(0).permutation(len(sentences))
        self._uncertainties = np.full(len(sentences), -np.inf)
        self._progress: tuple[Round | None, int] = (None, 0)
        self._chunk_words, self._advanced_at = _FIRST_CHUNK_WORDS, 0.0

    @property
    def seconds_owed(self) -> float:
        """The time that other work has had since the last chunk, if that is worth another."""
        owed = min(time.monotonic() - self._advanced_at, _MOST_SECONDS_OWED)
        return owed if owed > _SECONDS_PER_CHUNK else 0

    def least_sure(self) -> Iterator[int]:
        """Yield the rows that have a score."""
        return map(int, np.argsort(-self._uncertainties, kind="stable")[: self.encoded])

    def left(self, task: Round) -> int:
        """Return how many sentences this task's model has yet to score."""
        return len(self._order) - (self._progress[1] if self._progress[0] is task else 0)

    @torch.no_grad()
    def advance(self, task: Round) -> None:
        """Score one more chunk, of which some must be `left`."""
        left, started = self.left(task), time.monotonic()
        following = map(int, self._order[:left])
        rows = next(by_words(following, lambda at: self._sentences[at].length(), self._chunk_words))
        own = task.over(self._sentences, self._features)
        self._advanced_at = inf  # so that nothing is owed at a pause within this
        try:
            scores = sentence_scores(own, rows, uncertainty(SENTENCE_COST))
        finally:
            self._advanced_at = time.monotonic()
        self._uncertainties[list(scores)] = list(scores.values())
        self.encoded = min(self.encoded + len(rows), len(self._order))
        growth = 1.5 if self._advanced_at - started < _SECONDS_PER_CHUNK else 0.5
        words = int(self._chunk_words * growth)
        self._chunk_words = min(max(words, _LEAST_CHUNK_WORDS), _MOST_CHUNK_WORDS)
        self._order = np.roll(self._order, -len(rows))
        self._progress = task, len(self._order) - left + len(rows)
