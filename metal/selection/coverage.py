"""Weighted facility location: choose sentences so that each target word has a like word in one.

`likeness` is [sentences, targets], and `weights` and `covered` are [targets].
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from metal.selection.budget import SelectionBatch

_SIEVES, _SIEVE_RATIO = 16, 0.75


def take_covering(
    likeness: Tensor, rows: Sequence[int], weights: Tensor, covered: Tensor, batch: SelectionBatch
) -> None:
    """Greedily, the most new coverage for the effort of labelling."""
    costs = torch.tensor([batch.lengths[row] + batch.fixed_cost for row in rows])
    while True:
        gains = (likeness - covered).clamp_(min=0) @ weights / costs
        gains *= torch.tensor([batch.fits(row) for row in rows])
        best = int(gains.argmax())
        if not gains[best] > 0:
            return
        batch.add(rows[best])
        covered = covered.maximum(likeness[best])


def take_sieved(
    stream: Iterable[tuple[int, Tensor]], weights: Tensor, covered: Tensor, batch: SelectionBatch
) -> None:
    """Sieve-streaming (Badanidiyuru et al. 2014) over rows and their likeness, under a knapsack.

    Each sieve guesses what the best batch is worth, and keeps what helps enough to reach that.
    """
    guesses = (1 - covered) @ weights * _SIEVE_RATIO ** torch.arange(_SIEVES)
    reached, values = covered.repeat(_SIEVES, 1), torch.zeros(_SIEVES)
    rooms = torch.full((_SIEVES,), batch.room)
    batches: list[list[tuple[float, int]]] = [[] for _ in range(_SIEVES)]
    for row, likeness in stream:
        cost, gains = batch.cost(row), (likeness - reached).clamp_(min=0) @ weights
        takes = (rooms >= cost) & (gains > 0) & (gains * rooms >= (guesses - values) * cost)
        for sieve in takes.nonzero()[:, 0].tolist():
            batches[sieve].append((gains[sieve].item() / cost, row))
            reached[sieve] = reached[sieve].maximum(likeness)
            values[sieve] += gains[sieve]
            rooms[sieve] -= cost
    batch.fill(row for _, row in sorted(batches[int(values.argmax())], reverse=True))
