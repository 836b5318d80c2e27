"""Gradient steps after the closed-form head, so that a tagger keeps gaining from more labels.

A head fits its own sentences almost perfectly, which leaves nothing to learn. So each fold of the
support is scored through a head that was fitted to the others.
"""

import copy
from collections.abc import Mapping
from dataclasses import replace
from itertools import cycle, groupby

import torch
from torch import Tensor

from metal.config import TuningConfig
from metal.encoders.encoder import has_bfloat16
from metal.learners.descent import descend, minibatches, step_count
from metal.network.head import Head
from metal.network.support import HEAD_WORDS, Support
from metal.network.tagging import Adapted, Network
from metal.runtime.progress import progress_bar

HEAD = "head"
_FOLDS = 3
_TOP = ("top.", "characters.", "focus.marks")
"""The weights that the top layers' outputs depend on."""
_HEAD_RATE, _OVERLAP_RATE = 0.75, 5


def tuned(
    network: Network, support: Support, config: TuningConfig, scales: Mapping[str, float]
) -> tuple[Adapted, Tensor]:
    """Return the tuned predictor, and how far its head has moved.

    `scales` multiply the rates of the parameters so named, and that of `HEAD`.
    """
    folds = support.folds(_FOLDS)
    heads, whole = _heads(network, support, folds)
    is_frozen = network.top and not config.encoder_rate
    frozen = {k: one for k, one in network.named_parameters() if is_frozen and k.startswith(_TOP)}
    network = copy.deepcopy(network)
    for name in (*frozen, "metric.log_scale"):
        network.get_parameter(name).requires_grad_(False)
    offset = torch.zeros_like(whole.maps, requires_grad=True)
    if network.top and has_bfloat16(support.device):
        halved = support.top_layers().halved
        support = replace(support, top_layers=lambda: halved)
    turns = cycle(zip(heads, [minibatches(support, fold) for fold in folds], strict=True))

    def loss() -> Tensor:
        head, batches = next(turns)
        return next(batches).loss(Adapted(network, head.shifted(offset)))

    # Few training tasks have overlaps, so for one that does, the span scorer has far to go.
    scorer_rate = config.rate * (_OVERLAP_RATE if support.decoding.overlaps else 1)

    def rate(name: str) -> float:
        own = scorer_rate if ".spans." in name else config.rate
        return scales.get(name, 1) * (config.encoder_rate if name.startswith("top.") else own)

    groups = [{"params": [offset], "lr": scales.get(HEAD, 1) * config.rate * _HEAD_RATE}]
    by_rate = groupby(network.named_parameters(), lambda named: rate(named[0]))
    groups += [{"params": [one for _, one in own], "lr": lr} for lr, own in by_rate]
    # With momentum, a few steps overshoot, and the same F1 takes four times as many.
    descend(network, groups, loss, step_count(support, config), momentum=0.0)
    if frozen:  # which many tuned networks can then share
        network = network.with_weights(frozen)
    elif network.top:
        network.top.round_updates()
    return Adapted(network, whole.shifted(offset.detach())), offset.detach()


def _heads(network: Network, support: Support, folds: list[list[int]]) -> tuple[list[Head], Head]:
    """A head for each fold that has not seen it, and one for new text."""
    words = network.read(support.batch) if support.size <= HEAD_WORDS else None
    products = words.points @ words.points.T if words else None
    heads = []
    with progress_bar("Fitting heads", len(folds)) as advance:
        for seed, fold in enumerate(folds):
            rows = sorted(set(range(len(support))) - set(fold))
            if words:
                heads.append(support.fit(network, None, words, support.marking(rows), products))
            else:
                heads.append(support.take(rows).within(HEAD_WORDS, seed).fit(network))
            advance(1)
    if words:
        return heads, support.fit(network, words=words, products=products)
    parts = zip(*(vars(head).values() for head in heads), strict=True)
    return heads, Head(*(torch.stack(part).mean(0) for part in parts))
