"""The three ways of asking for labels: from a pool, from a stream, and with made-up sentences."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from random import Random

import torch

from episodes.errors import InputError
from episodes.ontology import Types
from episodes.reading import Texts, as_records
from episodes.records import Record, Records
from episodes.sentences import Sentence
from episodes.support import as_task, read_support
from metal.batching import by_words
from metal.learners import Learner
from metal.selection.basket import DEFAULT_COUNT, check_budget
from metal.selection.candidates import Candidate, candidates
from metal.selection.choice import sentence_scores
from metal.selection.gate import Gate
from metal.selection.readings import Readings
from metal.selection.rounds import Round
from metal.selection.stopping import Stability, stability
from metal.selection.strategies import AnyStrategy, as_strategy
from metal.selection.synthesis import swapped
from metal.words.vectors import WordVectors

_STREAM_WORDS = 500
_SOURCES, _SYNTHETIC = 500, 200


@dataclass(frozen=True)
class Selector:
    """One model, one task and one pool, which is read once."""

    learner: Learner
    vectors: WordVectors
    pool: Texts
    types: Types | None
    labelled: Texts
    seed: int

    @torch.no_grad()
    def select(
        self, strategy: AnyStrategy = "bald", count: int | None = None, words: int | None = None
    ) -> Records:
        choose = _chooser(strategy, count, words)
        rows = choose(self._round)
        return Records(self._candidates[row].to_record() for row in rows)

    @torch.no_grad()
    def stability(self) -> Stability:
        return stability(self._round)

    @torch.no_grad()
    def synthesise(
        self, strategy: AnyStrategy = "bald", count: int | None = None, words: int | None = None
    ) -> Records:
        """As `select`, but among new sentences that swap the pool's mentions and contexts."""
        choose, task = _chooser(strategy, count, words), self._round
        sample = Random(self.seed).sample(task.pool, min(len(task.pool), _SOURCES))
        tagged = zip(sample, task.tag(sample), strict=True)
        sources = [*task.labelled, *(Sentence(one.words, spans) for one, spans in tagged)]
        taken = {one.key for one in (*task.labelled, *task.pool)}
        size = max(_SYNTHETIC, 4 * (count or DEFAULT_COUNT))
        if not (made := swapped(sources, size, taken, self.seed)):
            raise InputError("found too few mentions to make new sentences from; label some first")
        rows = choose(task.over(made))
        texts = (Record.from_words(made[row].words) for row in rows)
        return Records(replace(one, fields={"synthetic": True}) for one in texts)

    @torch.no_grad()
    def sift(self, rate: float, strategy: AnyStrategy = "bald") -> Iterator[Record]:
        """One pass, which yields up to `rate` of the sentences as they come, by the score alone.

        If `labelled` is a list, what is added to it on the way is learned from.
        """
        score, gate, random = as_strategy(strategy).score, Gate(rate), Random(self.seed)
        task, known = self._start(self._known), len(self._known)
        stream = candidates(as_records(self.pool, labels=False), self._known)
        for group in by_words(stream, lambda one: one.sentence.length(), _STREAM_WORDS):
            if isinstance(self.labelled, list) and len(self.labelled) > known:
                task, known = self._start(read_support(self.labelled)), len(self.labelled)
            task, rows = task.over([one.sentence for one in group]), range(len(group))
            scores = sentence_scores(task, rows, score) if score else {}
            for row in rows:
                if gate.admits(scores[row] if score else random.random()):
                    yield group[row].to_record()

    @cached_property
    def _known(self) -> list[Record]:
        return read_support(self.labelled)

    @cached_property
    def _candidates(self) -> list[Candidate]:
        found = list(candidates(as_records(self.pool, labels=False), self._known))
        if not found:
            raise InputError("the pool has no sentence left to label")
        return found

    @cached_property
    def _round(self) -> Round:
        return self._start(self._known).over([one.sentence for one in self._candidates])

    def _start(self, known: Sequence[Record]) -> Round:
        described, sentences = as_task(known, self.types)
        readings = Readings(self.learner.network, self.vectors)
        return Round(self.learner, readings, described, sentences, (), self.seed)


def _chooser(
    strategy: AnyStrategy, count: int | None, words: int | None
) -> Callable[[Round], list[int]]:
    """Refuses a bad strategy or budget before the pool is read."""
    chooser = as_strategy(strategy)
    check_budget(count, words)
    return partial(chooser.choose, count=count, words=words)
