"""A meta-trained model. It knows no task, and nothing that it is asked to do changes it."""

import copy
import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Self

import torch

from episodes.errors import InputError, listing
from episodes.files import StrPath
from episodes.ontology import Types
from episodes.reading import Texts, as_records
from episodes.records import Records
from episodes.schemes import tags_from_spans
from episodes.scoring import Scores
from episodes.sentences import Episode, Sentence, Span, count_types
from episodes.support import as_task, read_support
from metal import storage
from metal.batching import by_words
from metal.cards import model_card
from metal.config import Config
from metal.devices import resolve_device
from metal.estimate import Estimate, cross_validate
from metal.evaluation import Evaluation
from metal.history import History
from metal.learners import Learner, new_learner
from metal.network.predictor import Predictor
from metal.network.support import Support, name_sentence
from metal.progress import progress_bar
from metal.selection.selector import Selector
from metal.selection.strategies import AnyStrategy
from metal.self_training import worth_guessing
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
    def adapt(
        self, labelled: Texts = (), types: Types | None = None, *, pool: Texts | None = None
    ) -> Tagger:
        """A tagger for `types`, by default those in the labels. Names alone are enough to start.

        `pool` is unlabelled text to self-train on. Its own labels play no part.
        """
        known = read_support(labelled)
        described, sentences = as_task(known, types)
        counts = count_types(sentences)
        if unseen := [name for name in described if not counts[name]]:
            log.info("No labelled example, so going by the name alone: %s", listing(unseen))
        support = Support.of(sentences, described, self.vectors)
        extra = (
            [] if pool is None else worth_guessing(support, as_records(pool, labels=False), known)
        )
        adapted = self.learner.learn(support)
        if extra:
            found = self.tag(adapted, extra, support.types)
            guessed = [replace(one, spans=spans) for one, spans in zip(extra, found, strict=True)]
            adapted = self.learner.learn(Support.of(sentences, described, self.vectors, guessed))
        mentions = {name: counts[name] for name in described}
        return Tagger(self.config, self.history, self.vectors, adapted, mentions)

    def estimate(self, labelled: Texts, types: Types | None = None) -> Estimate:
        """The cross-validated scores of the tagger that `adapt` would make."""
        described, sentences = as_task(read_support(labelled), types)

        def learn(support: list[Sentence], held: list[Sentence]) -> list[tuple[Span, ...]]:
            return self.predict(Episode(tuple(described), tuple(support), tuple(held), described))

        with self.vectors.holding(sentences):
            return cross_validate(sentences, tuple(described), learn)

    def select(
        self,
        pool: Texts,
        types: Types | None = None,
        labelled: Texts = (),
        *,
        count: int | None = None,
        words: int | None = None,
        strategy: AnyStrategy = "bald",
        seed: int = 0,
    ) -> Records:
        """The sentences most worth labelling, best first: `count` of them, or up to `words` words.

        None is in `labelled`, and none is there twice. The pool's own labels play no part.
        """
        return self.selector(pool, types, labelled, seed=seed).select(strategy, count, words)

    def selector(
        self, pool: Texts, types: Types | None = None, labelled: Texts = (), *, seed: int = 0
    ) -> Selector:
        """All that can be asked about a pool: `select`, `sift`, `synthesise` and `stability`."""
        return Selector(self.learner, self.vectors, pool, types, labelled, seed)

    @torch.no_grad()
    def predict(self, episode: Episode, *, tuned: bool = True) -> list[tuple[Span, ...]]:
        """The spans of each query sentence, after adapting to the support."""
        support = Support.of(episode.support, episode.described, self.vectors)
        predictor = self.learner.learn(support) if tuned else self.learner.adapt(support)
        return self.tag(predictor, episode.query, support.types)

    @torch.no_grad()
    def tag(
        self, predictor: Predictor, sentences: Iterable[Sentence], types: Sequence[str]
    ) -> list[tuple[Span, ...]]:
        return [
            one for batch in self.vectors.batches(sentences) for one in predictor.tag(batch, types)
        ]

    def evaluate(self, episodes: Iterable[Episode], *, tuned: bool = True) -> Evaluation:
        """Unless `tuned`, only the meta-learned step adapts, which is far quicker."""
        episodes = list(episodes)
        scores, predictions, started = Scores(), [], time.perf_counter()
        with progress_bar("Scoring episodes", len(episodes)) as advance:
            # Encoding many episodes together is quick; holding all of them would fill the memory.
            for group in by_words(episodes, lambda one: one.size, _WORDS_HELD):
                with self.vectors.holding(everything_in(group)):
                    for episode in group:
                        found = self.predict(episode, tuned=tuned)
                        scores.add_sentences(episode.query, found)
                        lengths = (len(sentence.words) for sentence in episode.query)
                        predictions.append(list(map(tags_from_spans, found, lengths)))
                        advance(1)
        speed = sum(one.size for one in episodes) / (time.perf_counter() - started)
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
        tensors = {
            **self.learner.state_dict(prefix="learner."),
            **storage.prefixed("words.", self.vectors.tensors()),
            **self.history.tensors(),
        }
        stored = storage.Stored("model", self.config, self.history.facts(), tensors)
        storage.save(stored, model_card(self.config, self.history), path)

    @classmethod
    def load(cls, path: StrPath, device: str = "auto") -> Self:
        where = resolve_device(device)
        with storage.opening(storage.find(path), "model") as stored:
            config, history = stored.config, History.restore(stored.facts, stored.tensors)
            width = len(stored.tensors["learner.network.mean"])
            learner = new_learner(config, width, len(history.seen_types))
            learner.load_state_dict(stored.part("learner."))
            vectors = WordVectors(config.words, where, stored=stored.part("words."))
        return cls(config, history, vectors, learner.to(where).eval())


def everything_in(episodes: Iterable[Episode]) -> Iterator[Sentence]:
    """All that the encoder reads for these episodes."""
    for episode in episodes:
        yield from starmap(name_sentence, episode.described.items())
        yield from (*episode.support, *episode.query)
