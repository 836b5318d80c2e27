"""Tagging and evaluating, which are the same on any back end."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap
from typing import Protocol, Self

from episodes.errors import InputError, check_choice, listing, suggestion
from episodes.matching import in_spelling_of, spellings
from episodes.ontology import Ontology, describe
from episodes.reading import Texts, as_records
from episodes.scoring.errors import Compared, ErrorAnalysis, as_scored
from episodes.scoring.events import EventScores
from episodes.scoring.report import ErrorReport
from episodes.scoring.spans import Scores, checkable
from episodes.scoring.thresholds import LOWEST, curve
from episodes.text.events import Given
from episodes.text.records import Record, Records, to_characters, touched_words
from episodes.text.sentences import Sentence, Span, flattened
from episodes.text.windows import labelled_sentences
from metal.config import Config
from metal.inference.backend import Features
from metal.inference.documents import with_repeated_names
from metal.inference.events import EventExtractor
from metal.inference.extractor import Extractor, Found
from metal.inference.streaming import Part, found_in
from metal.quality.evaluation import Evaluation
from metal.runtime.batching import by_words
from metal.storage.history import History, overlap_note

log = logging.getLogger(__name__)

_CHARACTERS_HELD = 50_000


class _Vectors(Protocol):
    @property
    def batch_words(self) -> int: ...

    def holding(
        self, sentences: Iterable[Sentence], *, cache: bool
    ) -> AbstractContextManager[None]: ...


@dataclass(frozen=True, eq=False, repr=False)
class BaseTagger[Vectors: _Vectors](ABC):
    config: Config
    history: History
    vectors: Vectors
    extractor: Extractor
    support: Mapping[str, int]
    """How many labelled mentions each type was learned from."""

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(self.support)

    @property
    def thresholds(self) -> dict[str, float]:
        """The score that a span of each type must pass."""
        return dict(
            zip(self.extractor.decoding.types, self.extractor.thresholds.tolist(), strict=True)
        )

    def with_thresholds(self, thresholds: float | Mapping[str, float]) -> Self:
        """The same tagger with another threshold, for all types or for those named.

        A lower one finds more, and a higher one is right more often.
        """
        given = (
            thresholds if isinstance(thresholds, Mapping) else dict.fromkeys(self.types, thresholds)
        )
        known, decoding = spellings(given, self.types), self.extractor.decoding
        for name, value in given.items():
            if name not in known:
                raise InputError(f"the tagger has no type {name!r}; {suggestion(name, self.types)}")
            if not LOWEST <= value <= 1:
                raise InputError(f"a threshold is a score from {LOWEST} to 1, not {value:g}")
        own = {**decoding.thresholds, **{known[name]: float(one) for name, one in given.items()}}
        extractor = replace(self.extractor, decoding=replace(decoding, thresholds=own))
        return replace(self, extractor=extractor)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(types={list(self.types)})"

    def tag(self, texts: Texts, *, given: str = "nothing") -> Records:
        """One record for each text, in order. Any labels that they came with are ignored.

        But a tagger of events can be `given` their "triggers", "types" or "arguments" as well.
        """
        return Records(self.stream(texts, given=given))

    def stream(self, texts: Texts, *, given: str = "nothing") -> Iterator[Record]:
        """As `tag`, but one record at a time, in flat memory."""
        check_choice("part of an event", given, Given)
        found, entities = self._stream(texts, Given(given)), self._ontology.entities.names
        return (one.with_entities_apart(entities) for one in found) if entities else found

    def _stream(self, texts: Texts, given: Given) -> Iterator[Record]:
        """In a task of events, any entities are among those."""
        extractor, has_labels = self.extractor.starting_from(given), given != Given.NOTHING
        features = self._features()

        def predict(parts: Sequence[Part]) -> Found:
            return extractor.extract(features, extractor.sentences_in(parts))

        records = self._records(texts, has_labels)
        if has_labels:
            records = (self._to_start_from(one, given) for one in records)
        cutting, size = self.config.text.cutting, self.vectors.batch_words
        return starmap(self._labelled, found_in(records, cutting, predict, size, has_labels))

    def evaluate(self, labelled: Texts, *, errors: bool = False) -> Evaluation:
        """Exact-match scores on the tagger's own types.

        `errors` adds an analysis of them, for which the text is tagged a second time.
        """
        records = list(self._records(labelled))
        gold = [record for record in records if record.labels is not None]
        if not gold:
            raise InputError("no labelled records to score against")
        labels = {span.label for record in gold for span in record.labels or ()}
        if others := sorted(labels - spellings(labels, self.types).keys()):
            log.warning("Not scored, as the tagger does not have these types: %s", listing(others))
        scores, started = Scores(), time.perf_counter()
        tally = EventScores(self._ontology.entities.names) if self.extractor.finds_events else None
        compared = self.compared(gold, tally)
        seconds = time.perf_counter() - started
        for record, found in compared:
            scores.add([(record.labels or (), as_scored(record, found))])
        sentences = list(labelled_sentences(gold, self.config.text.cutting.by_sentence))
        words = sum(len(sentence.words) for sentence in sentences)
        overlap, report = self.history.overlap(self.types, sentences), None
        if errors:
            places = (at for at, one in enumerate(records) if one.labels is not None)
            analysis = ErrorAnalysis.of(dict(zip(places, compared, strict=True)))
            notes = [overlap_note(one) for one in overlap if one["sentences"]]
            report = ErrorReport(
                analysis, curve(self.with_thresholds(LOWEST).compared(gold)), notes
            )
        return Evaluation(scores, overlap, words / seconds, events=tally, errors=report)

    def compared(self, gold: Sequence[Record], events: EventScores | None = None) -> list[Compared]:
        """Return each record with its labels of the tagger's types, and the spans found in it."""
        labels = sorted({span.label for one in gold for span in one.labels or ()})
        known, cutting, pairs = spellings(labels, self.types), self.config.text.cutting, []
        for part in by_words(gold, lambda one: len(one.text), _CHARACTERS_HELD):
            truth = [in_spelling_of(self._ontology, one.relabelled(known)) for one in part]
            # Events are found with more and more of them given, from the same vectors.
            with self.vectors.holding(
                labelled_sentences(truth if events else (), cutting), cache=False
            ):
                found = [
                    [one.labels or () for one in self._stream(truth, given)]
                    for given in (Given if events else [Given.NOTHING])
                ]
            if events:
                events.add_all([one.labels or () for one in truth], found)
            for record, spans in zip(truth, found[0], strict=True):
                pairs.append((record, checkable(spans, record.unchecked)))
        return list(pairs)

    @abstractmethod
    def _features(self) -> Features:
        """For text that is read once."""

    @cached_property
    def _ontology(self) -> Ontology:
        own = self.extractor
        return own.ontology if isinstance(own, EventExtractor) else describe(self.types)

    def _records(self, texts: Texts, labels: bool = True) -> Iterator[Record]:
        events, entities = self.extractor.finds_events, self._ontology.entities.names
        return as_records(texts, labels=labels, events=events, entities=entities)

    def _to_start_from(self, record: Record, given: Given) -> Record:
        if record.labels is None:
            place = record.source or "the input"
            raise InputError(f"a record of {place} has no events to start from")
        return record if given is Given.TRIGGERS else in_spelling_of(self._ontology, record, True)

    def _labelled(self, record: Record, spans: Sequence[Span]) -> Record:
        events = self.extractor.finds_events
        if self.config.text.repeats and not events:  # a repeat would lack its arguments
            decoding = self.extractor.decoding
            bars = {**decoding.thresholds, **dict.fromkeys(decoding.lexicon.exact, 1)}
            spans = with_repeated_names(record.text, spans, bars)
        if record.extents is not None:  # a token may be several units, but has only one tag
            spans = to_characters(touched_words(spans, record.extents), record.extents)
        may_overlap = events or self.extractor.decoding.overlaps
        return record.with_labels(spans if may_overlap else flattened(spans), events)
