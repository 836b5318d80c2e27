"""A meta-trained model. It knows no task, and nothing that it is asked to do changes it."""

import copy
import logging
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch

from episodes import limits
from episodes.errors import InputError, listing
from episodes.files import StrPath
from episodes.ontology import Types, match_types
from episodes.reading import Texts, as_records
from episodes.records import Record, Records
from episodes.schemes import tags_from_spans
from episodes.scoring import Scores
from episodes.segmentation import labelled_sentences
from episodes.sentences import Episode, Sentence, Span, count_types
from metal import storage
from metal.batching import by_words
from metal.cards import model_card
from metal.config import Config
from metal.devices import resolve_device
from metal.evaluation import Evaluation
from metal.history import History
from metal.learners import LEARNERS, Learner
from metal.network.support import Support, name_sentence
from metal.network.tagging import Network
from metal.progress import progress_bar
from metal.selection.committee import Round
from metal.selection.strategies import select
from metal.tagger import Tagger
from metal.words.vectors import WordVectors

log = logging.getLogger(__name__)

_WORDS_HELD = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    config: Config
    history: History
    vectors: WordVectors
    learner: Learner

    def __repr__(self) -> str:
        return f"Model(learner={self.config.learner.name!r}, encoder={self.config.words.encoder!r})"

    @torch.no_grad()
    def adapt(self, labelled: Texts = (), types: Types | None = None) -> Tagger:
        """A tagger for `types`, by default those in the labels. Names alone are enough to start."""
        described, sentences = _task(_within_limit(labelled), types)
        counts = count_types(sentences)
        if unseen := [name for name in described if not counts[name]]:
            log.info("No labelled example, so going by the name alone: %s", listing(unseen))
        adapted = self.learner.adapt(Support.of(sentences, described, self.vectors))
        support = {name: counts[name] for name in described}
        return Tagger(self.config, self.history, self.vectors, adapted, support)

    @torch.no_grad()
    def select(
        self,
        pool: Texts,
        types: Types | None = None,
        labelled: Texts = (),
        *,
        count: int | None = None,
        words: int | None = None,
        strategy: str = "bald",
        seed: int = 0,
    ) -> Records:
        """The sentences most worth labelling, best first: `count` of them, or up to `words` words.

        None is in `labelled`, and none is there twice. The pool's own labels play no part.
        """
        known = _within_limit(labelled)
        described, sentences = _task(known, types)
        return select(
            Round(self.learner, self.vectors, described, sentences, seed),
            as_records(pool, labels=False),
            known,
            strategy,
            count=count,
            words=words,
        )

    @torch.no_grad()
    def predict(self, episode: Episode) -> list[tuple[Span, ...]]:
        """The spans of each query sentence, after adapting to the support."""
        support = Support.of(episode.support, dict.fromkeys(episode.types, ""), self.vectors)
        adapted = self.learner.adapt(support)
        found: list[tuple[Span, ...]] = []
        for batch in self.vectors.batches(episode.query):
            found += adapted.decode(adapted.network.read(batch), batch.layout, episode.types)
        return found

    def evaluate(self, episodes: Iterable[Episode]) -> Evaluation:
        episodes = list(episodes)
        scores, predictions, started = Scores(), [], time.perf_counter()
        with progress_bar("Scoring episodes", len(episodes)) as advance:
            # Encoding many episodes together is quick; holding all of them would fill the memory.
            for group in by_words(episodes, _words_in, _WORDS_HELD):
                with self.vectors.holding(everything_in(group)):
                    for episode in group:
                        found = self.predict(episode)
                        scores.add_sentences(episode.query, found)
                        lengths = (len(sentence.words) for sentence in episode.query)
                        predictions.append(list(map(tags_from_spans, found, lengths)))
                        advance(1)
        speed = sum(map(_words_in, episodes)) / (time.perf_counter() - started)
        overlap = self.history.overlap(
            (name for episode in episodes for name in episode.types),
            (sentence for episode in episodes for sentence in episode.query),
        )
        return Evaluation(scores, overlap, speed, predictions)

    def with_inner_steps(self, steps: int) -> Self:
        """The same MAML model, taking another number of gradient steps when it adapts."""
        if steps < 0 or (steps and self.config.learner.name != "maml"):
            raise InputError(f"a {self.config.learner.name} model cannot take {steps} inner steps")
        settings = self.config.learner.model_copy(update={"steps": steps})
        learner = copy.copy(self.learner)
        learner.config = settings
        return replace(
            self, config=self.config.model_copy(update={"learner": settings}), learner=learner
        )

    def save(self, path: StrPath) -> None:
        tensors = {**self.learner.state_dict(prefix="learner."), **self.history.tensors()}
        stored = storage.Stored("model", self.config, self.history.facts(), tensors)
        storage.save(stored, model_card(self.config, self.history), path)

    @classmethod
    def load(cls, path: StrPath, device: str = "auto") -> Self:
        where = resolve_device(device)
        with storage.opening(path, "model") as stored:
            config = stored.config
            learner = new_learner(config, len(stored.tensors["learner.network.mean"]))
            learner.load_state_dict(stored.part("learner."))
            history = History.restore(stored.facts, stored.tensors)
        return cls(config, history, WordVectors(config.words, where), learner.to(where).eval())


def new_learner(config: Config, vector_width: int) -> Learner:
    return LEARNERS[config.learner.name](Network(vector_width, config.network), config.learner)


def everything_in(episodes: Iterable[Episode]) -> Iterator[Sentence]:
    """All that the encoder reads for these episodes."""
    for episode in episodes:
        yield from (*map(name_sentence, episode.types), *episode.support, *episode.query)


def _words_in(episode: Episode) -> int:
    return sum(len(sentence.words) for sentence in (*episode.support, *episode.query))


def _within_limit(labelled: Texts) -> list[Record]:
    records, words = [], 0
    for record in as_records(labelled):
        records.append(record)
        for sentence in labelled_sentences([record]):
            words += len(sentence.words)
            if words > limits.SUPPORT_WORDS:
                raise InputError(
                    f"the labelled text is over the limit of {limits.SUPPORT_WORDS:,} words; "
                    "adapt on a sample of it"
                )
    return records


def _task(
    records: Sequence[Record], types: Types | None
) -> tuple[Mapping[str, str], list[Sentence]]:
    unlabelled = sum(record.spans is None for record in records)
    if unlabelled and unlabelled == len(records):
        raise InputError(
            f"{records[0].source or 'the support'} has no labels; give each record its "
            '"spans" ([] if it holds nothing), or leave it out to go by the type names alone'
        )
    if unlabelled:
        log.warning('Left out of the support, since they have no "spans": %d records', unlabelled)
    return match_types(list(labelled_sentences(records)), types)
