"""From scores to a batch of sentences, under a budget."""

from collections.abc import Iterable, Sequence
from math import inf

import torch
from torch import Tensor

from episodes.errors import InputError

DEFAULT_COUNT = 10


class Basket:
    """The sentences chosen so far, by their place in the pool, and the room that is left."""

    def __init__(self, lengths: Sequence[int], count: int | None, words: int | None) -> None:
        self.lengths = lengths
        self.chosen: dict[int, None] = {}
        self._count = count or (inf if words else DEFAULT_COUNT)
        # At least one sentence is chosen, however low the ceiling.
        self._words = max(words, min(lengths)) if words else inf

    def fits(self, row: int) -> bool:
        has_room = len(self.chosen) < self._count and self.lengths[row] <= self._words
        return has_room and row not in self.chosen

    def add(self, row: int) -> None:
        self.chosen[row] = None
        self._words -= self.lengths[row]


def check_budget(count: int | None, words: int | None) -> None:
    if count is not None and words is not None:
        raise InputError("give a budget in sentences (count) or in words, not both")
    if any(budget is not None and budget < 1 for budget in (count, words)):
        raise InputError("the budget must be at least 1")


def take_in_order(rows: Iterable[int], basket: Basket) -> None:
    for row in rows:
        if basket.fits(row):
            basket.add(row)


def take_top(scores: Tensor, basket: Basket) -> None:
    take_in_order(scores.argsort(descending=True, stable=True).tolist(), basket)


def take_covering(
    likeness: Tensor, rows: Sequence[int], weights: Tensor, covered: Tensor, basket: Basket
) -> None:
    """Greedy weighted facility location: the most new coverage for each word of labelling.

    `likeness` is [rows, targets]; `weights` and `covered` are [targets].
    """
    costs = torch.tensor([basket.lengths[row] for row in rows])
    while True:
        gains = (likeness - covered).clamp_(min=0) @ weights / costs
        gains *= torch.tensor([basket.fits(row) for row in rows])
        best = int(gains.argmax())
        if not gains[best] > 0:
            return
        basket.add(rows[best])
        covered = covered.maximum(likeness[best])
