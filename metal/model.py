"""A meta-trained model. It knows no task, and nothing that it is asked to do changes it."""

import copy
import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, starmap
from typing import Self

import torch

from episodes.errors import InputError, listing
from episodes.files import StrPath
from episodes.ontology import Ontology, Types
from episodes.reading import Texts
from episodes.scoring.events import EventScores
from episodes.scoring.spans import Scores
from episodes.scoring.thresholds import Goal
from episodes.support import as_task, read_support, support_windows
from episodes.text.events import Given
from episodes.text.records import Record, Records
from episodes.text.schemes import tags_from_spans
from episodes.text.sentences import Episode, Sentence, Span, count_types, flattened
from episodes.text.windows import labelled_sentences
from metal.config import Config
from metal.encoders.vectors import WordVectors, precision
from metal.inference.extractor import Extractor
from metal.learners import Learner, new_learner
from metal.learners.completion import completed_support
from metal.learners.events import EventLearner
from metal.network.features import FeatureStore
from metal.network.support import name_sentence
from metal.network.together import extract_each
from metal.quality.estimate import Estimate, Example, cross_validate
from metal.quality.evaluation import Evaluation
from metal.runtime.batching import WORDS_PER_BATCH, by_words
from metal.runtime.devices import resolve_device
from metal.runtime.progress import progress_bar
from metal.selection.pools import pool_sample
from metal.selection.selector import Selector
from metal.selection.strategies import AnyStrategy
from metal.storage import folders, weights
from metal.storage.cards import model_card
from metal.storage.history import History
from metal.storage.local_paths import shareable_history
from metal.tagger import Tagger

log = logging.getLogger(__name__)

_WORDS_HELD, _POOL_WORDS = 20_000, 5000


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    config: Config
    history: History
    vectors: WordVectors
    learner: Learner
    """In a model of events, that of their triggers."""
    events: EventLearner | None = None

    def __repr__(self) -> str:
        return f"Model(learner={self.config.learner.name!r}, encoder={self.config.words.encoder!r})"

    def adapt(
        self,
        labelled: Texts = (),
        types: Types | None = None,
        *,
        pool: Texts | None = None,
        tuned: bool = True,
        recall: float | None = None,
        precision: float | None = None,
    ) -> Tagger:
        """A tagger for `types`, by default those in the labels. Names alone are enough to start.

        Unless `tuned`, only the meta-learned step adapts, which is quicker and a few points worse.
        A `recall` or a `precision`, in percent, sets the threshold that `estimate` gives for it on
        `pool`, the text that the tagger is for.
        """
        known, cutting = self._read(labelled, types), self.config.text.cutting
        described, sentences = as_task(known, types, cutting)
        counts, threshold = count_types(sentences), None
        if unseen := [one for one in described if not (counts[one] or one in described.lexicon)]:
            log.info("No labelled example, so going by the name alone: %s", listing(unseen))
        if Goal.of(recall, precision):
            goals = {"recall": recall, "precision": precision}
            threshold = self.estimate(known, types, pool=pool, tuned=tuned, **goals).threshold
        tagger = self._adapt(sentences, described, tuned)
        history = self.history.with_support(labelled_sentences(known, cutting.by_sentence))
        return replace(tagger.with_thresholds(threshold or {}), history=history)

    def estimate(
        self,
        labelled: Texts,
        types: Types | None = None,
        *,
        pool: Texts | None = None,
        tuned: bool = True,
        recall: float | None = None,
        precision: float | None = None,
    ) -> Estimate:
        """Return the scores to expect of the tagger that `adapt` would make, by cross-validation.

        They are for `pool`, whose own labels play no part, or else for text like the labelled.
        """
        goal, known = Goal.of(recall, precision), self._read(labelled, types)
        described, sentences = as_task(known, types, self.config.text.cutting)
        if count := sum(one.is_model_labelled for one in known):
            log.warning(
                "%d records are model-labelled, so the estimate is of agreement with that model, "
                "whether it is right or not",
                count,
            )
        places = {id(record): at for at, record in enumerate(known)}
        sources = {
            window.sentence.key: (one.excerpt(*window.extent), places[id(one)], window.extent[0])
            for one, window in support_windows(known, self.config.text.cutting)
        }
        examples = [Example(one, *sources[one.key]) for one in sentences]
        sample = [] if pool is None else pool_sample(pool, known, self.config, _POOL_WORDS)
        unlabelled = [one.with_labels((), bool(self.events)) for one in sample]
        # Untuned folds share the network, so one reading serves them all, and `select` as well.
        features = None if tuned else self.features(_WORDS_HELD, cache_top=True)
        learn = partial(self._adapt, types=described, tuned=tuned, features=features)
        with self.vectors.holding(sentences):
            return cross_validate(examples, tuple(described), learn, unlabelled, goal)

    def select(
        self,
        pool: Texts,
        types: Types | None = None,
        labelled: Texts = (),
        *,
        count: int | None = None,
        words: int | None = None,
        strategy: AnyStrategy = "bald",
        focus: str | Sequence[str] = (),
        seed: int = 0,
    ) -> Records:
        """The sentences most worth labelling, best first: `count` of them, or up to `words` words.

        None is in `labelled`, and none is there twice. The pool's own labels play no part.
        With a `focus`, they are those likeliest to hold that type, or those types in turn.
        """
        selector = self.selector(pool, types, labelled, focus=focus, seed=seed)
        return selector.select(strategy, count, words)

    def selector(
        self,
        pool: Texts,
        types: Types | None = None,
        labelled: Texts = (),
        *,
        focus: str | Sequence[str] = (),
        seed: int = 0,
    ) -> Selector:
        """All that can be asked about a pool: `select`, `sift` and `synthesise`."""
        focus = [focus] if isinstance(focus, str) else focus
        return Selector(
            self.config, self.learner, self.vectors, pool, types, labelled, seed, focus, self.events
        )

    def predict(self, episode: Episode, *, tuned: bool = True) -> Sequence[tuple[Span, ...]]:
        """The spans or events of each query sentence, after adapting to the support."""
        return self._predict([episode], tuned)[0]

    def features(self, capacity: int = 0, cache_top: bool = False) -> FeatureStore:
        return FeatureStore(self.learner.network, self.vectors, capacity, cache_top=cache_top)

    def evaluate(self, episodes: Iterable[Episode], *, tuned: bool = True) -> Evaluation:
        """Unless `tuned`, only the meta-learned step adapts, which is far quicker."""
        episodes = list(episodes)
        scores, predictions, started = Scores(), [], time.perf_counter()
        found: list[Sequence[tuple[Span, ...]]] = []
        tally = EventScores() if self.events else None
        with progress_bar("Scoring episodes", len(episodes)) as advance:
            # Encoding many episodes together is quick; holding all of them would fill the memory.
            for group in by_words(episodes, lambda one: one.size, _WORDS_HELD):
                with self.vectors.holding(everything_in(group)):
                    # Supports and queries are read apart, so each makes a batch.
                    for part in by_words(group, lambda one: one.size, 2 * WORDS_PER_BATCH):
                        found += self._predict(part, tuned, tally)
                        advance(len(part))
        for episode, spans in zip(episodes, found, strict=True):
            scores.add_sentences(episode.query, spans)
            flat, lengths = map(flattened, spans), map(Sentence.length, episode.query)
            predictions.append(list(map(tags_from_spans, flat, lengths, strict=True)))
        speed = sum(one.size for one in episodes) / (time.perf_counter() - started)
        overlap = self.history.overlap(
            (name for episode in episodes for name in episode.types),
            (sentence for episode in episodes for sentence in episode.query),
        )
        return Evaluation(scores, overlap, speed, predictions, tally)

    def with_inner_steps(self, steps: int) -> Self:
        """The same MAML model, taking another number of gradient steps when it adapts."""
        if steps < 0 or (steps and self.config.learner.name != "maml"):
            raise InputError(f"a {self.config.learner.name} model cannot take {steps} inner steps")
        settings = self.config.learner.model_copy(update={"steps": steps})
        learner, events = copy.copy(self.learner), copy.deepcopy(self.events)
        for one in (learner, *([events.arguments] if events else ())):
            one.config = settings
        config = self.config.model_copy(update={"learner": settings})
        return replace(self, config=config, learner=learner, events=events)

    def save(self, path: StrPath) -> None:
        tensors = {
            **weights.weights_of(self.learner, "learner."),
            **(weights.weights_of(self.events, "events.") if self.events else {}),
            **folders.prefixed("words.", self.vectors.tensors()),
            **weights.tensors_of(self.history),
        }
        history = shareable_history(self.history)
        stored = weights.Stored("model", self.config, history.facts(), tensors)
        weights.save(stored, model_card(self.config, history), path)

    @classmethod
    def load(cls, path: StrPath, device: str = "auto", *, exact: bool = False) -> Self:
        where = resolve_device(device)
        with weights.opening(path, "model") as stored:
            config, history = stored.config, History.restore(stored.facts, stored.tensors)
            width = len(stored.tensors["learner.network.mean"])
            learner = new_learner(config, width, len(history.seen_types))
            learner.load_state_dict(stored.part("learner."))
            vectors = WordVectors(config.words, where, precision(exact), stored.part("words."))
            events = EventLearner.restore(config, width, stored.part("events."), where)
        return cls(config, history, vectors, learner.to(where).eval(), events)

    @torch.no_grad()
    def _predict(
        self, episodes: Sequence[Episode], tuned: bool, tally: EventScores | None = None
    ) -> Sequence[Sequence[tuple[Span, ...]]]:
        supports = [
            completed_support(self.learner, one.support, Ontology.of(one), self.vectors)
            for one in episodes
        ]
        learned = self.learner.learn_each(supports, tuned)
        extractors = [
            self.extractor(Extractor(own, shown.decoding), Ontology.of(one), one.support, tuned)
            for one, own, shown in zip(episodes, learned, supports, strict=True)
        ]
        tasks = list(zip(extractors, [one.query for one in episodes], strict=True))
        features, found = self.features(), []
        for given in Given if tally else [Given.NOTHING]:
            found.append(extract_each(features, [(e.starting_from(given), q) for e, q in tasks]))
        if tally:
            gold = [sentence.spans for one in episodes for sentence in one.query]
            tally.add_all(gold, [list(chain.from_iterable(one)) for one in found])
        return found[0]

    @torch.no_grad()
    def _adapt(
        self,
        sentences: Sequence[Sentence],
        types: Ontology,
        tuned: bool,
        features: FeatureStore | None = None,
    ) -> Tagger:
        support = completed_support(self.learner, sentences, types, self.vectors, with_terms=True)
        support = replace(support, features=features)
        adapted = (self.learner.learn if tuned else self.learner.adapt)(support)
        extractor = self.extractor(Extractor(adapted, support.decoding), types, sentences, tuned)
        return replace(self.tagger(extractor, types, sentences), features=features)

    def extractor(
        self, spans: Extractor, types: Ontology, examples: Sequence[Sentence], tuned: bool
    ) -> Extractor:
        """Return the extractor of spans, which a model of events gives their arguments too."""
        events = self.events
        return events.adapt(spans, types, examples, self.vectors, tuned) if events else spans

    def tagger(
        self, extractor: Extractor, types: Iterable[str], examples: Sequence[Sentence]
    ) -> Tagger:
        counts, config = count_types(examples), self.config.fitting(examples)
        return Tagger(config, self.history, self.vectors, extractor, {n: counts[n] for n in types})

    def _read(self, labelled: Texts, types: Types | None) -> list[Record]:
        return read_support(labelled, bool(self.events), types)


def everything_in(episodes: Iterable[Episode]) -> Iterator[Sentence]:
    """All that the encoder reads for these episodes."""
    for episode in episodes:
        yield from starmap(name_sentence, episode.described.items())
        for roles in episode.roles.values():
            yield from starmap(name_sentence, roles.items())
        yield from (*episode.support, *episode.query)
