"""A budget in sentences or in words, and what has been chosen under it."""

from collections.abc import Iterable, Sequence
from math import inf

from episodes.errors import InputError

DEFAULT_COUNT = 10
SENTENCE_COST = 30
"""What one more sentence costs a labeller beside its words, in words."""
_LEAST_COST = 8


class SelectionBatch:
    """The sentences chosen so far, by their place in the pool, and the room that is left."""

    def __init__(self, lengths: Sequence[int], count: int | None, words: int | None) -> None:
        self.lengths = lengths
        self.chosen: dict[int, None] = {}
        self._by_words, self.fixed_cost = bool(words), fixed_cost(words)
        # At least one sentence is chosen, however low the ceiling.
        self.room = max(words, min(lengths, default=0)) if words else count or DEFAULT_COUNT
        self._cheapest = min(map(self.cost, range(len(lengths))), default=inf)

    @property
    def is_full(self) -> bool:
        return self.room < self._cheapest

    def cost(self, row: int) -> int:
        return self.lengths[row] if self._by_words else 1

    def fits(self, row: int, kept: float = 0) -> bool:
        """Return whether it is new, and would leave the room that is to be `kept`."""
        return self.cost(row) <= self.room - kept and row not in self.chosen

    def add(self, row: int) -> None:
        self.chosen[row] = None
        self.room -= self.cost(row)

    def fill(self, rows: Iterable[int]) -> None:
        """Take each that still fits, in order."""
        for row in rows:
            if self.is_full:
                return
            if self.fits(row):
                self.add(row)


def check_budget(count: int | None, words: int | None) -> None:
    if count is not None and words is not None:
        raise InputError("give a budget in sentences (count) or in words, not both")
    if any(budget is not None and budget < 1 for budget in (count, words)):
        raise InputError("the budget must be at least 1")


def fixed_cost(words: int | None) -> int:
    """A budget in words is not charged it, so there it is just enough to keep headings out."""
    return _LEAST_COST if words else SENTENCE_COST
