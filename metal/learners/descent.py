"""Gradient descent on a support set, the same each time it is run."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from random import Random
from typing import Any

import torch
from torch import Tensor, nn

from metal.config import TuningConfig
from metal.network.support import Support
from metal.runtime.batching import by_words
from metal.runtime.progress import progress_bar
from metal.runtime.randomness import seeded

_WORDS_PER_STEP = 300


def step_count(support: Support, config: TuningConfig) -> int:
    more = config.pace * support.mentions + config.epochs * support.size / _WORDS_PER_STEP
    return min(config.steps, config.least_steps + int(more)) if support.mentions else 0


def minibatches(
    support: Support, rows: Sequence[int], words: int = _WORDS_PER_STEP
) -> Iterator[Support]:
    """These sentences over and over, in a new order each time."""
    for epoch in count():
        order = Random(epoch).sample(rows, len(rows))
        yield from map(support.take, by_words(order, support.length, words))


def descend(
    network: nn.Module,
    groups: list[dict[str, Any]],
    loss: Callable[[], Tensor],
    steps: int,
    momentum: float = 0.9,
) -> None:
    """Adam, with each group's rate falling to zero. The network is left in eval mode."""
    optimiser = torch.optim.Adam(groups, betas=(momentum, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    network.train()
    with torch.enable_grad(), seeded(), progress_bar("Tuning", steps) as advance:
        for _ in range(steps):
            torch.autograd.backward(loss())
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            advance(1)
    network.eval()
