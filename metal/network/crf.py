"""A linear-chain CRF (Lafferty et al. 2001) over typed tags: the baseline for the LSTM decoder.

Tag 0 is O, and tag 1 + (position - 1) * types + type is any other.
"""

import torch
from torch import Tensor, nn

from metal.encoders.batch import Layout
from metal.inference.scores import SpanScores
from metal.inference.search import Position
from metal.network.labels import Labels
from metal.network.spans import as_span_scores

IMPOSSIBLE = -1e4


class CRF(nn.Module):
    position: Tensor
    kind: Tensor
    bars: Tensor
    edge_bars: Tensor

    def __init__(self, width: int, types: int) -> None:
        super().__init__()
        self.types = types
        position = torch.arange(len(Position)).repeat_interleave(types)[types - 1 :]
        kind = torch.arange(-1, len(position) - 1) % types
        leaves_open = (position == Position.BEGIN) | (position == Position.INSIDE)
        continues = (position == Position.INSIDE) | (position == Position.END)
        allowed = (leaves_open[:, None] == continues) & (~continues | (kind[:, None] == kind))
        fixed = {
            "position": position,
            "kind": kind,
            "bars": IMPOSSIBLE * ~allowed,
            "edge_bars": IMPOSSIBLE * torch.stack([continues, leaves_open]),
        }
        for name, tensor in fixed.items():
            self.register_buffer(name, tensor, persistent=False)
        self.emit = nn.Linear(width, len(position))
        self.transitions = nn.Parameter(torch.zeros(len(position), len(position)))

    def loss(self, states: Tensor, labels: Labels, layout: Layout, weights: Tensor) -> Tensor:
        """Negative log-likelihood per span. A sentence weighs as much as its lightest word."""
        emissions, transitions = self._potentials(states, layout)
        tags = torch.where(
            labels.types < 0, 0, 1 + (labels.positions - 1) * self.types + labels.types
        )
        gold = _along(tags, emissions, transitions, layout)
        totals = _forward_sums(emissions, transitions, layout)[layout.last].logsumexp(1)
        losses = totals.index_add(0, layout.sentence, gold, alpha=-1)
        return losses @ layout.reduce(weights, "amin") / (weights[labels.spans[:, 0]].sum() + 1)

    def marginals(self, states: Tensor, layout: Layout) -> Tensor:
        """[words, tags]"""
        emissions, transitions = self._potentials(states, layout)
        before, after = _both_ways(emissions, transitions, layout)
        return (before + after).softmax(1)

    def decode(self, states: Tensor, layout: Layout) -> SpanScores:
        """The spans of the likeliest sequence, each with its marginal probability."""
        emissions, transitions = self._potentials(states, layout)
        tags = viterbi(emissions, transitions, layout)
        position = self.position[tags]
        alone = position == Position.SINGLE
        starts = (alone | (position == Position.BEGIN)).nonzero()[:, 0]
        lasts = (alone | (position == Position.END)).nonzero()[:, 0]
        before, after = _both_ways(emissions, transitions, layout)
        path = _along(tags, emissions, transitions, layout).cpu().double().cumsum(0)
        within = (path[lasts.cpu()] - path[starts.cpu()]).to(before)
        through = before[starts, tags[starts]] + within + after[lasts, tags[lasts]]
        scores = (through - (before[starts] + after[starts]).logsumexp(1)).exp()
        kinds = nn.functional.one_hot(self.kind[tags[starts]], self.types)
        return as_span_scores(starts, lasts + 1, scores[:, None] * kinds, layout)

    def _potentials(self, states: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
        edges = torch.stack([layout.first, layout.last], 1).to(states.dtype) @ self.edge_bars
        return self.emit(states) + edges, self.transitions + self.bars


def viterbi(emissions: Tensor, transitions: Tensor, layout: Layout) -> Tensor:
    """[words] The likeliest tags, from log-scores [words, tags] and [tags, next tags]."""
    first, *others = layout.in_steps(emissions)
    best, pointers = [first], []
    for scores in others:
        reached, pointer = (best[-1][: len(scores), None] + transitions.T).max(2)
        best.append(reached + scores)
        pointers.append(pointer)
    path = [best.pop().argmax(1)]
    while best:
        going_on = pointers.pop().gather(1, path[-1][:, None])[:, 0]
        path.append(torch.cat([going_on, best.pop()[len(going_on) :].argmax(1)]))
    return layout.from_steps(path[::-1])


def _along(tags: Tensor, emissions: Tensor, transitions: Tensor, layout: Layout) -> Tensor:
    """[words] What each word adds to the score of this sequence."""
    moves = transitions[tags.roll(1), tags].masked_fill(layout.first, 0)
    return emissions.gather(1, tags[:, None])[:, 0] + moves


def _forward_sums(emissions: Tensor, transitions: Tensor, layout: Layout) -> Tensor:
    """[words, tags] The log of the summed scores of all ways to reach each tag.

    Each step is a matrix product, which is far quicker than a log-sum-exp over pairs of tags.
    """
    moves = transitions.exp()
    first, *others = layout.in_steps(emissions)
    sums = [first]
    for scores in others:
        before = sums[-1][: len(scores)]
        peak = before.detach().amax(1, keepdim=True)
        # The floor keeps clear of denormal numbers, which are very slow.
        reached = (before - peak).clamp(min=-60).exp() @ moves
        sums.append(reached.log() + (peak + scores))
    return layout.from_steps(sums)


def _both_ways(emissions: Tensor, transitions: Tensor, layout: Layout) -> tuple[Tensor, Tensor]:
    """Forward sums, which count a word's own emission, and backward ones, which do not."""
    backward = _forward_sums(emissions[layout.mirror], transitions.T, layout)[layout.mirror]
    return _forward_sums(emissions, transitions, layout), backward - emissions
