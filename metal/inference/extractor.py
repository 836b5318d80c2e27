"""The one way from sentences to spans: read, score and decode. Entities and events both take it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from episodes.errors import InputError
from episodes.text.events import Given
from episodes.text.sentences import Sentence, Span
from metal.inference.backend import Features, Scorer
from metal.inference.decoding import Decoding
from metal.inference.evidence import FLOOR, with_matches
from metal.inference.scores import SpanScores
from metal.inference.streaming import Part

Found = list[tuple[Span, ...]]
"""The spans of each sentence."""


@dataclass(frozen=True)
class Extractor[Predictor: Scorer = Any]:
    """A predictor, with the rules that turn its scores into spans."""

    predictor: Predictor
    decoding: Decoding
    finds_events: ClassVar = False

    @property
    def thresholds(self) -> np.ndarray:
        """[types]"""
        pairs = zip(self.decoding.types, self._own_thresholds(), strict=True)
        return np.array([self.decoding.thresholds.get(name, own) for name, own in pairs])

    def starting_from(self, given: Given) -> Self:
        """Return an extractor that keeps so much of the labels that its sentences come with."""
        if given is not Given.NOTHING:
            raise InputError(f"only a tagger of events can be given {given}")
        return self

    def sentences_in(self, parts: Sequence[Part]) -> list[Sentence]:
        return [window.sentence for _, window in parts]

    def extract(self, features: Features, sentences: Sequence[Sentence]) -> Found:
        found: dict[int, tuple[Span, ...]] = {}
        batches = list(features.by_length(sentences, range(len(sentences))))
        parts = ([sentences[row] for row in rows] for rows in batches)
        with features.scoring(sentences):
            results = features.each(partial(self._in_batch, features), parts)
            for rows, spans in zip(batches, results, strict=True):
                found.update(zip(rows, spans, strict=True))
        return [found[row] for row in range(len(sentences))]

    def scores(self, words: Any, layout: Any, floor: float = 1) -> SpanScores:
        """Return the spans that may be above their threshold, or above `floor`."""
        floor = min(floor, self.thresholds.min(), FLOOR if self.decoding.lexicon else 1)
        return self.predictor.span_scores(words, layout, floor, bool(self.decoding.overlaps))

    def spans(self, scores: SpanScores, features: Features, sentences: Sequence[Sentence]) -> Found:
        """Return what it reports for the sentences that have these scores."""
        return self.decode(with_matches(scores, sentences, self.decoding))

    def decode(self, scores: SpanScores) -> Found:
        if self.decoding.overlaps and not self.predictor.network.config.span_width:
            # With no span scorer, labels that share a span also share its probability.
            own, names = scores.probabilities, self.decoding.types
            scores = replace(scores, probabilities=own.copy())
            for one, other, how in self.decoding.overlaps:
                if how == "same" and one != other:
                    pair = [names.index(one), names.index(other)]
                    scores.probabilities[:, pair[0]] += own[:, pair].min(1)
        return self.decoding.decode(scores, self.thresholds)

    def read(self, features: Features, sentences: Sequence[Sentence]) -> tuple[Any, Any]:
        return features.read(self.predictor.network, sentences), features.layout(sentences)

    def _own_thresholds(self) -> np.ndarray:
        return np.full(len(self.decoding.types), self.predictor.threshold(self.decoding))

    def _in_batch(self, features: Features, sentences: Sequence[Sentence]) -> Found:
        return self.spans(self.scores(*self.read(features, sentences)), features, sentences)
