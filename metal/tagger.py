"""A model adapted to one task."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any, Self

from episodes.errors import InputError, check_choice, listing
from episodes.files import StrPath
from episodes.matching import spellings
from episodes.reading import Texts, as_records
from episodes.scoring.events import EventScores
from episodes.scoring.spans import Scores, checkable
from episodes.support import as_task, read_support
from episodes.text.events import Given
from episodes.text.records import Record, Records, to_characters, touched_words
from episodes.text.schemes import merge_adjacent
from episodes.text.sentences import Span, flattened
from episodes.text.windows import labelled_sentences
from metal.config import Config
from metal.encoders.vectors import WordVectors, precision
from metal.events import saving
from metal.events.extractor import Extractor
from metal.events.records import scored, with_events
from metal.inference.decoding import Decoding
from metal.inference.documents import with_repeated_names
from metal.inference.streaming import Part, found_in
from metal.learners import new_learner
from metal.learners.base import Fixed
from metal.learners.distillation import distil
from metal.network.features import FeatureStore
from metal.network.predictor import Predictor
from metal.quality.evaluation import Evaluation
from metal.runtime.devices import resolve_device
from metal.selection.candidates import candidates
from metal.selection.pools import Pool
from metal.selection.selector import Selector
from metal.storage import folders
from metal.storage.cards import tagger_card
from metal.storage.history import History
from metal.storage.local_paths import shareable_history

log = logging.getLogger(__name__)

_TRAINING_WORDS = 400_000


@dataclass(frozen=True, eq=False, repr=False)
class Tagger:
    config: Config
    history: History
    vectors: WordVectors
    adapted: Predictor
    support: Mapping[str, int]
    """How many labelled mentions each type was learned from."""
    decoding: Decoding
    events: Extractor | None = None
    """In a tagger of events, where `adapted` finds their triggers."""

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(self.support)

    def __repr__(self) -> str:
        return f"Tagger(types={list(self.types)})"

    def tag(self, texts: Texts, *, given: str = "nothing") -> Records:
        """One record for each text, in order. Any labels that they came with are ignored.

        But a tagger of events can be `given` their "triggers", "types" or "arguments" as well.
        """
        return Records(self.stream(texts, given=given))

    def stream(self, texts: Texts, *, given: str = "nothing") -> Iterator[Record]:
        """As `tag`, but one record at a time, in flat memory."""
        check_choice("part of an event", given, Given)
        if self.events:
            return with_events(self.events, self.config.text.cutting, texts, Given(given))
        if given != Given.NOTHING:
            raise InputError(f"only a tagger of events can be given {given}")
        features = FeatureStore(self.adapted.network, self.vectors, cache=False)

        def predict(parts: Sequence[Part]) -> list[tuple[Span, ...]]:
            return features.tag(self.adapted, [one.sentence for _, one in parts], self.decoding)

        records, cutting = as_records(texts, labels=False), self.config.text.cutting
        return starmap(
            self._labelled, found_in(records, cutting, predict, self.vectors.batch_words)
        )

    def select(self, pool: Texts, *, count: int | None = None, words: int | None = None) -> Records:
        """The sentences that it is least sure of, by MNLP."""
        learner = Fixed(self.config, self.adapted)
        selector = Selector(self.config, learner, self.vectors, pool, self.types, (), 0)
        return selector.select("mnlp", count, words)

    def distill(self, pool: Texts, labelled: Texts = (), *, seed: int = 0) -> Tagger:
        """A far quicker tagger with no encoder, which learns from this one's labels on `pool`.

        `labelled` are true labels, such as those that this one came from. The pool's play no part.
        """
        if self.events:
            raise InputError("a tagger of events cannot be distilled")
        known = read_support(labelled)
        _, true = as_task(known, self.types, self.config.text.cutting)
        unlabelled = Pool(candidates(pool, known, self.config.text.cutting))
        rows = unlabelled.sample(_TRAINING_WORDS * unlabelled.size // unlabelled.words, seed)
        if len(rows) < unlabelled.size:
            log.info(
                "Learning from %s of the %s sentences", f"{len(rows):,}", f"{unlabelled.size:,}"
            )
        sentences = [one.sentence for one in unlabelled.entries(rows)]
        features = FeatureStore(self.adapted.network, self.vectors)
        student = distil(self.config, features, self.adapted, self.decoding, sentences, true, seed)
        if not any(student.mentions.values()):
            raise InputError("the tagger finds nothing in the pool, so there is nothing to learn")
        history = replace(self.history, agreement=student.agreement.pooled.to_json())
        parts = (student.vectors, student.predictor, student.mentions, self.decoding)
        return Tagger(student.config, history, *parts)

    def evaluate(self, labelled: Texts) -> Evaluation:
        """Exact-match scores on the tagger's own types."""
        records = as_records(labelled, events=bool(self.events))
        gold = [record for record in records if record.labels is not None]
        if not gold:
            raise InputError("no labelled records to score against")
        labels = {span.label for record in gold for span in record.labels or ()}
        if others := sorted(labels - spellings(labels, self.types).keys()):
            log.warning("Not scored, as the tagger does not have these types: %s", listing(others))
        scores, started = Scores(), time.perf_counter()
        tally = EventScores() if self.events else None
        self.tally(gold, scores, tally)
        seconds = time.perf_counter() - started
        sentences = list(labelled_sentences(gold, self.config.text.cutting.by_sentence))
        words = sum(len(sentence.words) for sentence in sentences)
        overlap = self.history.overlap(self.types, sentences)
        return Evaluation(scores, overlap, words / seconds, events=tally)

    def tally(
        self, gold: Sequence[Record], scores: Scores, events: EventScores | None = None
    ) -> None:
        """Add the scores on these labelled records, each as one unit."""
        known = spellings(sorted({s.label for one in gold for s in one.labels or ()}), self.types)
        cutting = self.config.text.cutting
        tagged = (
            scored(self.events, cutting, gold, events)
            if self.events and events
            else self.stream(gold)
        )
        for record, found in zip(gold, tagged, strict=True):
            truth = [
                replace(s, label=known[s.label]) for s in record.labels or () if s.label in known
            ]
            guess = checkable(found.labels or (), record.unchecked)
            scores.add([(truth, merge_adjacent(guess, record.text) if record.io else guess)])

    def save(self, path: StrPath) -> None:
        tensors = {
            **folders.weights_of(self.adapted.network, "network."),
            **folders.prefixed("head.", self.adapted.tensors()),
            **folders.prefixed("words.", self.vectors.tensors()),
            **self.history.tensors(),
        }
        history = shareable_history(self.history)
        facts: dict[str, Any] = {
            "types": dict(self.support),
            **self.decoding.facts(),
            **history.facts(),
        }
        if self.events:
            tensors |= folders.prefixed("events.", saving.tensors(self.events))
            facts["events"] = saving.facts(self.events)
        card = tagger_card(self.config, history, self.support)
        folders.save(folders.Stored("tagger", self.config, facts, tensors), card, path)

    @classmethod
    def load(cls, path: StrPath, device: str = "auto", *, exact: bool = False) -> Self:
        """If `exact`, the encoder reads the text to tag in float32, which is slower."""
        where = resolve_device(device)
        with folders.opening(folders.find(path), "tagger") as stored:
            config, support = stored.config, stored.facts["types"]
            learner = new_learner(config, len(stored.tensors["network.mean"]), len(support))
            learner.network.load_state_dict(stored.part("network."))
            head = {name: part.to(where) for name, part in stored.part("head.").items()}
            adapted = learner.to(where).eval().restore(head)
            history = History.restore(stored.facts, stored.tensors)
            vectors = WordVectors(config.words, where, precision(exact), stored.part("words."))
            tensors, facts = stored.part("events."), stored.facts.get("events", {})
            events = saving.restore(config, facts, tensors, adapted, vectors)
            decoding = Decoding.restore(support, stored.facts)
        return cls(config, history, vectors, adapted, support, decoding, events)

    def _labelled(self, record: Record, spans: Sequence[Span]) -> Record:
        if self.config.text.repeats:
            spans = with_repeated_names(record.text, spans)
        if record.extents is not None:  # a token may be several units, but has only one tag
            spans = to_characters(touched_words(spans, record.extents), record.extents)
        return record.with_spans(spans if self.decoding.overlaps else flattened(spans))
