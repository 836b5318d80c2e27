"""Gradient steps after the closed-form head, so that a tagger keeps gaining from more labels.

A head fits its own sentences almost perfectly, which leaves nothing to learn. So each fold of the
support is scored through a head that was fitted to the others.
"""

import copy
from itertools import cycle

import torch
from torch import Tensor

from metal.config import TuningConfig
from metal.learners.descent import descend, minibatches
from metal.network.head import Head
from metal.network.support import HEAD_WORDS, Support
from metal.network.tagging import Adapted, Network

_FOLDS = 5
_HEAD_RATE = 0.75


def tuned(network: Network, support: Support, config: TuningConfig) -> Adapted:
    folds = support.folds(_FOLDS)
    heads, whole = _heads(network, support, folds)
    network = copy.deepcopy(network)
    network.metric.log_scale.requires_grad_(False)
    offset = torch.zeros_like(whole.maps, requires_grad=True)
    turns = cycle(zip(heads, [minibatches(support, fold) for fold in folds], strict=True))

    def loss() -> Tensor:
        head, batches = next(turns)
        return next(batches).loss(Adapted(network, head.shifted(offset)))

    groups = [
        {"params": network.parameters(), "lr": config.rate},
        {"params": [offset], "lr": config.rate * _HEAD_RATE},
    ]
    descend(network, groups, loss, config.steps_for(support.mentions))
    return Adapted(network, whole.shifted(offset.detach()))


def _heads(network: Network, support: Support, folds: list[list[int]]) -> tuple[list[Head], Head]:
    """A head for each fold that has not seen it, and one for new text."""
    others = [sorted(set(range(len(support))) - set(fold)) for fold in folds]
    if support.size <= HEAD_WORDS:
        words = network.read(support.batch)
        heads = [support.fit(network, words=words, among=support.marking(one)) for one in others]
        return heads, support.fit(network, words=words)
    samples = (support.take(rows).within(HEAD_WORDS, seed) for seed, rows in enumerate(others))
    heads = [sample.fit(network) for sample in samples]
    parts = zip(*(vars(head).values() for head in heads), strict=True)
    return heads, Head(*(torch.stack(part).mean(0) for part in parts))
