"""A model adapted to one task."""

import logging
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Self

import torch

from episodes.errors import InputError, listing
from episodes.files import StrPath
from episodes.ontology import spellings
from episodes.reading import Texts, as_records
from episodes.records import Record, Records, to_characters, to_words
from episodes.schemes import merge_adjacent
from episodes.scoring import Scores, checkable
from episodes.segmentation import Passage, labelled_sentences, passages
from episodes.sentences import Span
from metal import storage
from metal.batching import WORDS_PER_BATCH, by_words
from metal.cards import tagger_card
from metal.config import Config
from metal.devices import resolve_device
from metal.evaluation import Evaluation
from metal.history import History
from metal.learners import new_learner
from metal.learners.base import Fixed
from metal.network.predictor import Predictor
from metal.selection.selector import Selector
from metal.words.vectors import WordVectors

log = logging.getLogger(__name__)

_CONTEXT_WORDS = 32


@dataclass(frozen=True, eq=False, repr=False)
class Tagger:
    config: Config
    history: History
    vectors: WordVectors
    adapted: Predictor
    support: Mapping[str, int]
    """How many labelled mentions each type was learned from."""

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(self.support)

    def __repr__(self) -> str:
        return f"Tagger(types={list(self.types)})"

    def tag(self, texts: Texts) -> Records:
        """One record for each text, in order. Any labels that they came with are ignored."""
        return Records(self.stream(texts))

    def stream(self, texts: Texts) -> Iterator[Record]:
        """As `tag`, but one record at a time, in flat memory."""
        found: list[Span] = []
        for items in by_words(_passages_then_record(texts), _size, WORDS_PER_BATCH):
            predicted = iter(self._predict([item for item in items if isinstance(item, Passage)]))
            for item in items:
                if isinstance(item, Passage):
                    own = (span for span in next(predicted) if span.start in item.core)
                    found += to_characters(own, item.extents)
                else:
                    yield item.with_spans(_on_whole_tokens(found, item))
                    found = []

    def select(self, pool: Texts, *, count: int | None = None, words: int | None = None) -> Records:
        """The sentences that it is least sure of, by MNLP."""
        learner = Fixed(self.config, self.adapted)
        selector = Selector(learner, self.vectors, pool, self.types, (), 0)
        return selector.select("mnlp", count, words)

    def evaluate(self, labelled: Texts) -> Evaluation:
        """Exact-match scores on the tagger's own types."""
        gold = [record for record in as_records(labelled) if record.spans is not None]
        if not gold:
            raise InputError("no labelled records to score against")
        labels = {span.label for record in gold for span in record.spans or ()}
        known = spellings(sorted(labels), self.types)
        if others := sorted(labels - known.keys()):
            log.warning("Not scored, as the tagger does not have these types: %s", listing(others))
        scores, started = Scores(), time.perf_counter()
        for record, tagged in zip(gold, self.stream(gold), strict=True):
            truth = [
                replace(s, label=known[s.label]) for s in record.spans or () if s.label in known
            ]
            guess = checkable(tagged.spans or (), record.unchecked)
            scores.add([(truth, merge_adjacent(guess, record.text) if record.io else guess)])
        seconds = time.perf_counter() - started
        sentences = list(labelled_sentences(gold))
        words = sum(len(sentence.words) for sentence in sentences)
        return Evaluation(scores, self.history.overlap(self.types, sentences), words / seconds)

    def save(self, path: StrPath) -> None:
        tensors = {
            **self.adapted.network.state_dict(prefix="network."),
            **storage.prefixed("head.", self.adapted.tensors()),
            **storage.prefixed("words.", self.vectors.tensors()),
            **self.history.tensors(),
        }
        facts = {"types": dict(self.support), **self.history.facts()}
        card = tagger_card(self.config, self.history, self.support)
        storage.save(storage.Stored("tagger", self.config, facts, tensors), card, path)

    @classmethod
    def load(cls, path: StrPath, device: str = "auto") -> Self:
        where = resolve_device(device)
        with storage.opening(storage.find(path), "tagger") as stored:
            config, support = stored.config, stored.facts["types"]
            learner = new_learner(config, len(stored.tensors["network.mean"]), len(support))
            learner.network.load_state_dict(stored.part("network."))
            head = {name: part.to(where) for name, part in stored.part("head.").items()}
            adapted = learner.to(where).eval().restore(head)
            history = History.restore(stored.facts, stored.tensors)
            vectors = WordVectors(config.words, where, stored=stored.part("words."))
        return cls(config, history, vectors, adapted, support)

    @torch.no_grad()
    def _predict(self, parts: list[Passage]) -> list[tuple[Span, ...]]:
        if not parts:
            return []
        batch = self.vectors.batch((part.sentence for part in parts), cache=False)
        return self.adapted.tag(batch, sorted(self.types))


def _passages_then_record(texts: Texts) -> Iterator[Passage | Record]:
    """A record follows its passages, so batches can cross records and still keep their order."""
    for record in as_records(texts, labels=False):
        yield from passages(record, labels=False, context=_CONTEXT_WORDS)
        yield record


def _size(item: Passage | Record) -> int:
    return len(item.extents) if isinstance(item, Passage) else 1


def _on_whole_tokens(spans: list[Span], record: Record) -> list[Span]:
    """A token of several Chinese characters is read as several words, but has only one tag."""
    if record.extents is None:
        return spans
    return to_characters(to_words(spans, record.extents), record.extents)
