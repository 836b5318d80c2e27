"""Two threads that keep the queue up to date, so that answering never waits for the model.

The quick one adapts in closed form after each answer and ranks a shortlist. The slow one makes
way for it, and otherwise tunes the tagger that drafts, estimates F1 and goes over the whole pool.
"""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from random import Random

import torch

from episodes.sampling.splits import rare_first
from episodes.support import as_task
from episodes.text.lexicon import Lexicon
from episodes.text.records import Record
from episodes.text.sentences import Sentence
from metal.annotate.drafts import Draft, draft
from metal.annotate.estimates import add_estimate, curve
from metal.annotate.pool import OpenPool
from metal.annotate.scan import PoolScan
from metal.annotate.snapshot import Snapshot
from metal.annotate.store import Store
from metal.inference.decoding import Decoding
from metal.inference.extractor import Extractor
from metal.learners.completion import completed_support
from metal.model import Model
from metal.network.predictor import Predictor
from metal.runtime import progress
from metal.runtime.batching import by_words
from metal.selection.rare_types import sought_types, with_matches
from metal.selection.rounds import Round
from metal.selection.strategies import as_strategy

log = logging.getLogger(__name__)

SHORTLIST = 500
_QUEUE, _WORDS_KEPT = 30, 40_000
_POLL_SECONDS = 0.05
_ESTIMATED_SENTENCES, _ENOUGH_ENCODED, _NICENESS = 300, 4 * SHORTLIST, 10
_TUNED_SHARE, _TUNING_GROWTH = 0.75, 1.1
_QUICK_WORDS, _MEMBER_WORDS, _LATEST = 1500, 600, 10


class _NeedlessError(Exception):
    """Ends a piece of work at its next pause."""


@dataclass(frozen=True)
class Adaptation:
    snapshot: Snapshot
    labelled: Sequence[Sentence]
    task: Round
    """On the latest answers and a sample of the others."""
    extractor: Extractor
    """In closed form."""


@dataclass(frozen=True)
class Ranking:
    snapshot: Snapshot | None = None
    """The answers that it knew of."""
    queue: Sequence[tuple[int, Draft]] = ()
    shortlist: Sequence[int] = ()


@dataclass
class Workers:
    """Each attribute is replaced whole, by one thread, so that any thread can read it."""

    model: Model
    store: Store
    pool: OpenPool
    adapted: Adaptation | None = None
    ranking: Ranking = field(default_factory=Ranking)
    error: str | None = None

    def __post_init__(self) -> None:
        self._sentences = [candidate.sentence for candidate in self.pool]
        self._keys = list(self.pool.rows)
        self._features = self.model.features(_WORDS_KEPT, cache_top=True)
        # Its own features, since the quick thread's are not safe to share.
        self.scan = PoolScan(self._sentences, self.model.features(cache_top=True))
        self._tuned: tuple[Adaptation, Predictor] | None = None
        self._matched: tuple[Lexicon, Sequence[str], set[int]] | None = None
        self._next_estimate = self._next_rank = 0.0
        self._encoded_to_refresh = 1
        self._wanted = {"quick": threading.Event(), "slow": threading.Event()}
        self._may_go_on, self._closed = threading.Event(), False
        self._caught_up: Adaptation | None = None
        self._changes = self._ranked_changes = 0
        self._is_refresh = self._has_news = False
        jobs = {"quick": self._rank, "slow": self._catch_up}
        self._threads = [
            threading.Thread(target=self._serve, args=job, daemon=True) for job in jobs.items()
        ]
        self.notify()
        for thread in self._threads:
            thread.start()

    @property
    def is_settled(self) -> bool:
        """Whether the ranking is that of the whole pool, and there is nothing left to do."""
        has_caught_up = self._caught_up and self._caught_up.snapshot is self.ranking.snapshot
        return bool(has_caught_up) and self._ranked_changes == self._changes

    def notify(self) -> None:
        """The store has changed."""
        self._has_news = True
        self._wanted["quick"].set()

    def close(self) -> None:
        self._closed = True
        for event in (*self._wanted.values(), self._may_go_on):
            event.set()
        for thread in self._threads:
            thread.join()

    def drafts(self, records: Sequence[Record], adapted: Adaptation) -> list[Draft]:
        extractor = replace(adapted.extractor, predictor=self._drafter(adapted))
        return draft(records, self.model, extractor)

    def _drafter(self, adapted: Adaptation) -> Predictor:
        """A tuned tagger that is a few answers behind is better than an untuned one."""
        if self._tuned and self._tuned[0].snapshot.types == adapted.snapshot.types:
            sizes = sorted(len(one.labelled) for one in (self._tuned[0], adapted))
            if sizes[0] >= _TUNED_SHARE * sizes[1]:
                return self._tuned[1]
        return adapted.task.leader

    def _serve(self, name: str, job: Callable[[], None]) -> None:
        def pause(_: int = 0) -> None:
            if name == "slow":
                self._may_go_on.wait()
            if self._closed or (name == "quick" and self._is_refresh and self._has_news):
                raise _NeedlessError
            if name == "slow":
                self._scan_meanwhile()

        if sys.platform == "linux":  # where a thread has a priority of its own
            os.nice(_NICENESS)
        progress.listen(pause)
        while not self._closed and self._wanted[name].wait():
            self._wanted[name].clear()
            if name == "slow":
                self._may_go_on.wait()
            if self._closed:
                return
            try:
                with torch.no_grad():
                    job()
            except _NeedlessError:
                continue
            except Exception as error:
                self.error = str(error) or type(error).__name__
                log.warning("The model cannot go on, though answers are still saved: %s", error)

    def _refresh(self) -> None:
        """The slow thread has more sentences to rank, or a better tagger to draft them."""
        self._changes += 1
        self._wanted["quick"].set()

    def _rank(self) -> None:
        self._leave_time()
        self._may_go_on.clear()
        started = time.monotonic()
        try:
            changes, self._has_news = self._changes, False
            adapted, last = self._adapt(self.store.snapshot()), self.ranking
            self._is_refresh = last.snapshot is adapted.snapshot
            rows = self._shortlist(adapted.snapshot)
            queue = [row for row, _ in last.queue] if rows else []
            if rows and not (self._is_refresh and rows == last.shortlist):
                task = adapted.task.over([self._sentences[row] for row in rows])
                self._features.keep_only(task.pool)
                queue = [rows[at] for at in as_strategy("bald").choose(task, _QUEUE, None)]
            self._publish(adapted, queue, rows)
            self._ranked_changes, self.error = changes, None
            self._next_rank = 2 * time.monotonic() - started
        finally:
            self._may_go_on.set()
        self._wanted["slow"].set()

    def _leave_time(self) -> None:
        """Wait as long as the last ranking took, or a team would leave the slow thread no time."""
        while time.monotonic() < self._next_rank and self._caught_up is not self.adapted:
            snapshot, last = self.store.snapshot(), self.ranking
            left = sum(not snapshot.is_answered(self._keys[row]) for row, _ in last.queue)
            is_usable = last.snapshot and last.snapshot.types == snapshot.types
            if self._closed or left < _QUEUE / 2 or not is_usable:
                return
            time.sleep(_POLL_SECONDS)

    def _shortlist(self, snapshot: Snapshot) -> list[int]:
        """Return the least sure of the open sentences, and some with a sought type's terms."""
        rows = chain(self._matched[2] if self._matched else (), self.scan.least_sure())
        is_open = (row for row in rows if not snapshot.is_answered(self._keys[row]))
        return sorted(set(islice(is_open, SHORTLIST)))

    def _adapt(self, snapshot: Snapshot) -> Adaptation:
        if not self.adapted or self.adapted.snapshot is not snapshot:
            described, sentences = as_task(
                snapshot.labelled, snapshot.described, self.model.config.text.cutting
            )
            learner, seed = self.model.learner, len(sentences)
            recent = _latest_and_sample(sentences)
            task = Round(
                learner,
                self._features,
                described,
                recent,
                (),
                seed,
                _MEMBER_WORDS,
                events=self.model.events,
            )
            decoding = Decoding.of(described, sentences)
            spans = Extractor(task.leader, decoding) if decoding.shown else task.extractor
            extractor = self.model.extractor(spans, described, recent, tuned=False)
            self.adapted = Adaptation(snapshot, sentences, task, extractor)
        return self.adapted

    def _publish(self, adapted: Adaptation, rows: list[int], shortlist: list[int]) -> None:
        drafts = self.drafts([self.pool[row].to_record() for row in rows], adapted)
        self.ranking = Ranking(adapted.snapshot, list(zip(rows, drafts, strict=True)), shortlist)

    def _catch_up(self) -> None:
        """One piece of work, the most urgent, so that the choice is soon made again."""
        if (adapted := self.adapted) is None:
            return
        is_started, size = bool(self.ranking.queue), len(adapted.labelled)
        is_stale = curve(self.store, adapted.snapshot)[1]
        self._match(adapted.task)
        # Tuning after every answer would leave no time for the pool.
        tuned = self._tuned[0] if self._tuned else None
        is_far_behind = self._drafter(adapted) is adapted.task.leader or (
            tuned is not None and size > _TUNING_GROWTH * len(tuned.labelled)
        )
        if is_started and tuned is not adapted and is_far_behind:
            self._tune(adapted)
        elif is_started and is_stale and time.monotonic() > self._next_estimate:
            self._estimate(adapted)
        elif not self._scan_some(adapted):
            if tuned is not adapted:
                self._tune(adapted)
            if is_stale and self.adapted is adapted:
                self._estimate(adapted)
            self._caught_up = adapted
            return
        self._wanted["slow"].set()

    def _match(self, task: Round) -> None:
        asked = task.types.lexicon, sought_types(task)
        if asked[0] and not (self._matched and self._matched[:2] == asked):
            self._matched = *asked, with_matches(task, self._sentences)
            self._refresh()

    def _tune(self, adapted: Adaptation) -> None:
        support = completed_support(
            self.model.learner,
            adapted.labelled,
            adapted.task.types,
            self.model.vectors,
            with_terms=True,
        )
        self._tuned = adapted, self.model.learner.learn(support)
        self._refresh()

    def _scan_meanwhile(self) -> None:
        """Tuning and estimating take minutes, so half of their time goes to a pool that is new."""
        wanted = min(len(self.pool), _ENOUGH_ENCODED)
        until = time.monotonic() + self.scan.seconds_owed
        while self.adapted and self.scan.encoded < wanted and time.monotonic() < until:
            self._scan_some(self.adapted)

    def _scan_some(self, adapted: Adaptation) -> bool:
        """Return whether the latest model had any of the pool left to score."""
        if not self.scan.left(adapted.task):
            return False
        self.scan.advance(adapted.task)
        has_grown = self.scan.encoded >= self._encoded_to_refresh or not self.ranking.queue
        if has_grown or not self.scan.left(adapted.task):
            self._encoded_to_refresh = 2 * self.scan.encoded
            self._refresh()
        return True

    def _estimate(self, adapted: Adaptation) -> None:
        """Until the pool has been gone over, it takes a third of the time at most."""
        started = time.monotonic()
        sample = Random(0).sample(self.pool, min(len(self.pool), _ESTIMATED_SENTENCES))
        add_estimate(self.store, adapted.snapshot, self.model, [one.to_record() for one in sample])
        self._next_estimate = 3 * time.monotonic() - 2 * started


def _latest_and_sample(sentences: Sequence[Sentence]) -> list[Sentence]:
    earlier = sentences[:-_LATEST]
    sample = (earlier[at] for at in rare_first([one.spans for one in earlier], len(earlier)))
    order = (*reversed(sentences[-_LATEST:]), *sample)
    return next(by_words(order, Sentence.length, _QUICK_WORDS), [])
