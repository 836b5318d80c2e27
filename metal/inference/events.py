"""Events as spans with links: an extractor of triggers, each of which gets its arguments.

Extractors propose the spans. The matcher has a say in the types and roles that had no example.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from operator import itemgetter
from typing import Any, ClassVar, Self

import numpy as np

from episodes.ontology import Ontology
from episodes.text.events import Given, focused, merged
from episodes.text.graphs import with_links
from episodes.text.sentences import Event, Sentence, Span, flattened
from metal.config import EventsConfig
from metal.inference.arrays import softmax
from metal.inference.backend import Features
from metal.inference.extractor import Extractor, Found
from metal.inference.matching import Matching, Mention
from metal.inference.scores import SpanScores
from metal.inference.search import type_shares
from metal.inference.streaming import Part
from metal.runtime.batching import WORDS_PER_BATCH, by_words

RANKED = 5
_LEAST = 1e-6
_FLOOR = 0.05  # the matcher can lift a span from here


@dataclass(frozen=True)
class EventExtractor(Extractor):
    """Its own predictor and decoding are those of the triggers."""

    config: EventsConfig
    ontology: Ontology
    roles: Mapping[str, Extractor]
    """For each type, the extractor of its arguments."""
    matching: Matching | None
    """A distilled tagger has none."""
    given: Given = Given.NOTHING
    finds_events: ClassVar = True

    @property
    def uses_matcher(self) -> bool:
        roles = (self._judged_roles(one) for one in self.roles.values())
        return bool(self.matching) and any(one.any() for one in (self._judged_types(), *roles))

    def starting_from(self, given: Given) -> Self:
        return self if given is self.given else replace(self, given=given)

    def sentences_in(self, parts: Sequence[Part]) -> list[Sentence]:
        return list(with_links(parts))

    def scores(self, words: Any, layout: Any, floor: float = 1) -> SpanScores:
        return super().scores(words, layout, min(floor, _FLOOR))

    def spans(self, scores: SpanScores, features: Features, sentences: Sequence[Sentence]) -> Found:
        likely = scores.likelier_than(min(_FLOOR, self.thresholds.min()))
        chosen = super().spans(self._matched(likely, features, sentences), features, sentences)
        events = [[Event(s.start, s.end, s.label, s.score) for s in own] for own in chosen]
        return self._with_arguments(events, features, sentences)

    def _own_thresholds(self) -> np.ndarray:
        unshown = self.config.unshown_threshold * self._unshown_events
        return np.maximum(super()._own_thresholds(), unshown)

    def _in_batch(self, features: Features, sentences: Sequence[Sentence]) -> Found:
        sentences = list(map(self.given.of, sentences))
        with features.holding(sentences):
            if self.given is Given.NOTHING:
                return super()._in_batch(features, sentences)
            events = [one.events for one in sentences]
            if self.given is Given.TRIGGERS:
                scores = _label_scores(self, features, sentences)
                events = _ranked(self._matched(scores, features, sentences), self.decoding.types)
            return self._with_arguments(events, features, sentences)

    def _matched(
        self, scores: SpanScores, features: Features, sentences: Sequence[Sentence]
    ) -> SpanScores:
        """Return the triggers' scores, with the matcher's say in them."""
        unshown = self._judged_types()
        if not (self.matching and len(scores.places) and unshown.any()):
            return scores
        mentions = [(sentences[row], Event(s.start, s.end, "")) for row, s in scores.candidates()]
        logits = self.matching.type_logits(mentions, features, self.config.structure)
        # Most of real text holds no listed event, where most of a training step does.
        logits[:, -1] += self.config.null_bias
        is_listed = 1 if self.given is Given.TRIGGERS else 1 - softmax(logits)[:, -1:]
        own = scores.probabilities
        votes = logits[:, :-1] + self.config.tagger_weight * np.log(own.clip(min=_LEAST))
        matched = is_listed * softmax(votes)
        # By names alone, the tagger is better at finding triggers than at telling them apart.
        pooled = np.where(unshown, (own @ unshown).clip(max=1)[:, None], own)
        return self._blended(replace(scores, probabilities=pooled), matched, unshown)

    def _with_arguments(
        self,
        events: Sequence[Sequence[Event]],
        features: Features,
        sentences: Sequence[Sentence],
    ) -> Found:
        found: list[list[Event]] = [[] for _ in sentences]
        for name in {event.label for own in events for event in own}:
            own = [(row, e) for row, some in enumerate(events) for e in some if e.label == name]
            for part in by_words(own, lambda one: sentences[one[0]].length(), WORDS_PER_BATCH):
                arguments = self._arguments(name, [(sentences[r], e) for r, e in part], features)
                for (row, event), spans in zip(part, arguments, strict=True):
                    found[row].append(replace(event, arguments=tuple(spans)))
        fillers = {} if self.given is Given.ARGUMENTS else self.ontology.entities.fillers
        return [merged(_filled(e, own, fillers.get(e.label, {})) for e in own) for own in found]

    def _arguments(
        self, name: str, mentions: Sequence[Mention], features: Features
    ) -> Sequence[Sequence[Span]]:
        if (roles := self.roles.get(name)) is None:
            return [[] for _ in mentions]
        sentences, is_given = [focused(*one) for one in mentions], self.given is Given.ARGUMENTS
        scores = (
            _label_scores(roles, features, sentences)
            if is_given
            else roles.scores(*roles.read(features, sentences), _FLOOR).likelier_than(_FLOOR)
        )
        if self.matching and len(scores.places) and (unshown := self._judged_roles(roles)).any():
            # The matcher tells roles apart, and has no view on whether a span is an argument.
            spans = [(span, mentions[row]) for row, span in scores.candidates()]
            whole = scores.probabilities.sum(1, keepdims=True).clip(max=1)
            matched = softmax(self.matching.role_logits(name, spans)) * whole
            scores = self._blended(scores, matched, unshown)
        if not is_given:
            return roles.decode(scores)
        ranked = _ranked(scores, roles.decoding.types)
        return [[Span(e.start, e.end, e.label, e.score) for e in own] for own in ranked]

    @property
    def _unshown_events(self) -> np.ndarray:
        """[types] True for those with no example that are not of entities."""
        is_entity = [name in self.ontology.entities.names for name in self.decoding.types]
        return np.asarray(self.decoding.unshown & ~np.array(is_entity))

    def _judged_types(self) -> np.ndarray:
        """[types] True for those in which the matcher has a say."""
        return self._unshown_events & bool(self.config.matcher_weight)

    def _judged_roles(self, roles: Extractor) -> np.ndarray:
        is_heard = self.config.matcher_weight and self.config.matches_roles
        return roles.decoding.unshown & bool(is_heard)

    def _blended(self, scores: SpanScores, matched: np.ndarray, unshown: np.ndarray) -> SpanScores:
        """Return a geometric mean, in which the matcher speaks only for labels with no example."""
        weights = self.config.matcher_weight * unshown
        blended = scores.probabilities ** (1 - weights) * matched**weights
        return replace(scores, probabilities=blended)


def _filled(event: Event, found: Sequence[Event], fillers: Mapping[str, Sequence[str]]) -> Event:
    """Return it with each argument whose role names entity types cut down to such entities."""
    arguments = [one for one in event.arguments if one.label not in fillers]
    for one in (one for one in event.arguments if one.label in fillers):
        fitting = [e for e in found if e.label in fillers[one.label] and e.overlaps(one)]
        arguments += (Span(e.start, e.end, one.label, one.score) for e in flattened(fitting))
    return replace(event, arguments=tuple(arguments))


def _label_scores(
    extractor: Extractor, features: Features, sentences: Sequence[Sentence]
) -> SpanScores:
    """Return the share of each label in the spans that the sentences come with."""
    logits = extractor.predictor.label_logits(*extractor.read(features, sentences))
    rows = [(row, s.start, s.end) for row, one in enumerate(sentences) for s in one.spans]
    places = np.array(rows, np.int64).reshape(-1, 3)
    firsts = np.cumsum([0, *map(Sentence.length, sentences)])
    shares = type_shares(logits, *(places[:, 1:] + firsts[places[:, :1]]).T)
    return SpanScores(len(sentences), places, shares)


def _ranked(scores: SpanScores, names: Sequence[str]) -> list[list[Event]]:
    """Return each candidate with its likeliest label, and a ranking of the labels."""
    shares = scores.probabilities / scores.probabilities.sum(1, keepdims=True).clip(min=1e-30)
    events: list[list[Event]] = [[] for _ in range(scores.windows)]
    for (row, span), own in zip(scores.candidates(), shares.tolist(), strict=True):
        ranking = tuple(nlargest(RANKED, zip(names, own, strict=True), key=itemgetter(1)))
        events[row].append(Event(span.start, span.end, *ranking[0], ranking=ranking))
    return events
