"""The three ways of asking for labels: from a pool, from a stream, and with made-up sentences."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from random import Random

import torch
from torch import Tensor

from episodes.errors import InputError, suggestion
from episodes.matching import spellings
from episodes.ontology import Types
from episodes.reading import Texts
from episodes.support import as_task, read_support
from episodes.text.records import Record, Records
from metal.config import Config
from metal.encoders.vectors import WordVectors
from metal.learners import Learner
from metal.learners.events import EventLearner
from metal.network.features import FeatureStore
from metal.runtime.batching import by_words
from metal.selection.budget import (
    DEFAULT_COUNT,
    SENTENCE_COST,
    SelectionBatch,
    check_budget,
    fixed_cost,
)
from metal.selection.candidates import candidates
from metal.selection.cheap_pass import least_sure
from metal.selection.choice import sentence_scores
from metal.selection.gate import Gate
from metal.selection.pools import LARGE, Entry, Pool
from metal.selection.rare_types import sought_types, take_likely, with_matches, with_related_words
from metal.selection.rounds import Round
from metal.selection.strategies import (
    CHOICE_PER_PICK,
    SHORTLIST,
    AnyStrategy,
    as_strategy,
    surveyed,
)
from metal.selection.synthesis import swaps
from metal.selection.views import View

_STREAM_WORDS = 500
_SAMPLE = 2000
SYNTHETIC = 200


@dataclass(frozen=True)
class Selector:
    """One model, one task and one pool, which is read once."""

    config: Config
    learner: Learner
    vectors: WordVectors
    pool: Texts
    types: Types | None
    labelled: Texts
    seed: int
    focus: Sequence[str] = ()
    events: EventLearner | None = None

    @torch.no_grad()
    def select(
        self, strategy: AnyStrategy = "bald", count: int | None = None, words: int | None = None
    ) -> Records:
        choose = _chooser(strategy, count, words)
        is_blind = as_strategy(strategy).score is None and not self.focus
        entries = self._within_reach(count, words, is_blind)
        chosen = choose(self._round.over([one.sentence for one in entries]))
        return Records(entries[row].record for row in chosen)

    @torch.no_grad()
    def shortlist(self, count: int | None = None, words: int | None = None) -> Records:
        """In the pool's order, more than all that `bald` would choose among for this budget."""
        entries = self._within_reach(count, words, False)
        task = self._round.over([one.sentence for one in entries])
        rows, chances = surveyed(task, fixed_cost(words), by_type=True)
        batch = SelectionBatch([one.length() for one in task.pool], count, words)
        take_likely(replace(task, focus=sought_types(task)), rows, chances, batch)
        size = max(SHORTLIST, CHOICE_PER_PICK * (count or words or 0))
        return Records(entries[row].record for row in sorted({*rows[:size], *batch.chosen}))

    @torch.no_grad()
    def synthesise(
        self, strategy: AnyStrategy = "bald", count: int | None = None, words: int | None = None
    ) -> Records:
        """As `select`, but among new sentences that swap the pool's mentions and contexts."""
        choose, task = _chooser(strategy, count, words), self._round
        if not (made := swaps(task, max(SYNTHETIC, CHOICE_PER_PICK * (count or DEFAULT_COUNT)))):
            raise InputError("found too few mentions to make new sentences from; label some first")
        rows = choose(task.over([one.sentence.with_spans() for one in made]))
        records = (made[row].to_record() for row in rows)
        return Records(replace(one, spans=None, fields={"synthetic": True}) for one in records)

    @torch.no_grad()
    def sift(self, rate: float, strategy: AnyStrategy = "bald") -> Iterator[Record]:
        """One pass, which yields up to `rate` of the sentences as they come, by the score alone.

        If `labelled` is a list, what is added to it on the way is learned from.
        """
        score, gate, random = as_strategy(strategy).score, Gate(rate), Random(self.seed)
        task, known = self._start(self._known), len(self._known)
        score = _of_focus if self.focus else score
        stream = candidates(self.pool, self._known, self.config.text.cutting.by_sentence)
        for group in by_words(stream, lambda one: one.sentence.length(), _STREAM_WORDS):
            if isinstance(self.labelled, list) and len(self.labelled) > known:
                known = len(self.labelled)
                task = self._start(self._read_labelled())
            task, rows = task.over([one.sentence for one in group]), range(len(group))
            scores = sentence_scores(task, rows, score, SENTENCE_COST) if score else {}
            for row in rows:
                if gate.admits(scores[row] if score else random.random()):
                    yield group[row].to_record()

    @cached_property
    def _known(self) -> list[Record]:
        return self._read_labelled()

    def _read_labelled(self) -> list[Record]:
        return read_support(self.labelled, bool(self.config.events), self.types)

    @cached_property
    def _pool(self) -> Pool:
        return Pool(candidates(self.pool, self._known, self.config.text.cutting.by_sentence))

    @cached_property
    def _sample(self) -> list[Entry]:
        """All of a pool that is not large. It is the same for every seed, to suit the cache."""
        pool = self._pool
        return list(pool.entries(pool.sample(_SAMPLE, 0) if pool.size > LARGE else None))

    @cached_property
    def _round(self) -> Round:
        return self._start(self._known).over([one.sentence for one in self._sample])

    def _within_reach(self, count: int | None, words: int | None, at_random: bool) -> list[Entry]:
        """All of the pool, or as much of a large one as there is time to encode."""
        if (pool := self._pool).size <= LARGE:
            return self._sample
        size = max(_SAMPLE, CHOICE_PER_PICK * (count or (words or 0) * pool.size // pool.words))
        if at_random:
            return list(pool.entries(pool.sample(size, self.seed)))
        unsure = least_sure(self.config, self._round, pool, size, fixed_cost(words))
        related = with_related_words(self._round, pool, size)
        related |= with_matches(self._round, (one.sentence for one in pool.entries()))
        return list(pool.entries(pool.sample(_SAMPLE, 0) | unsure | related))

    def _start(self, known: Sequence[Record]) -> Round:
        described, sentences = as_task(known, self.types, self.config.text.cutting)
        features = FeatureStore(self.learner.network, self.vectors, cache_top=True)
        spelled = spellings(self.focus, described)
        if strangers := [name for name in self.focus if name not in spelled]:
            name = strangers[0]
            raise InputError(f"no type {name!r} to focus on; {suggestion(name, described)}")
        focus = sorted(set(spelled.values()))
        task = Round(self.learner, features, described, sentences, (), self.seed, focus=focus)
        return replace(task, events=self.events)


def _of_focus(view: View) -> Tensor:
    types = view.task.support.types
    return view.type_chances[:, list(map(types.index, view.task.focus))].amax(1)


def _chooser(
    strategy: AnyStrategy, count: int | None, words: int | None
) -> Callable[[Round], list[int]]:
    """Refuses a bad strategy or budget before the pool is read."""
    chooser = as_strategy(strategy)
    check_budget(count, words)
    return partial(chooser.choose, count=count, words=words)
