"""A probability for every span and type, so that spans may be of any length and may overlap.

It is a product of sigmoids: a span of the type starts at the first word, goes on through each of
the others and ends at the last, and that start and end belong together. Each factor bounds the
product, so a search can drop a span as soon as it falls under a floor.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from metal.config import NetworkConfig
from metal.encoders.batch import Layout
from metal.inference.search import PAIR_BIAS, Position
from metal.network.labels import Labels

_HIDDEN = 32
_LEAST_WIDTH, _EDGE_WEIGHT, _SLACK = 12, 0.5, 1e-3


@dataclass(frozen=True)
class SpanLogits:
    edges: Tensor  # [words, types, 3]: a span starts here, ends here, goes on from the word before
    keys: Tensor  # [words, 2, width]: the word as a start, and as an end

    def factors(self) -> tuple[Tensor, Tensor]:
        """Return the parts of a `SpanFactors`."""
        return functional.logsigmoid(self.edges), self.keys

    def loss(self, labels: Labels, layout: Layout, weights: Tensor) -> Tensor:
        """Binary cross-entropy over all spans, and over each edge, summed. `weights` is [words]."""
        starts, ends, kinds = labels.spans.unbind(1)
        width = max([_LEAST_WIDTH, *(ends - starts + 4).tolist()])
        at = torch.arange(len(self.edges), device=layout.device)
        lasts = at[:, None] + torch.arange(width, device=layout.device)
        is_real = lasts < len(at)
        lasts = lasts.clamp(max=len(at) - 1)
        is_real &= layout.sentence[lasts] == layout.sentence[:, None]

        def at_lasts(values: Tensor) -> Tensor:
            return values.index_select(0, lasts.flatten()).view(*lasts.shape, -1)

        start, end, onward = functional.logsigmoid(self.edges).unbind(2)
        pairs = (at_lasts(self.keys[:, 1]) * self.keys[:, :1]).sum(2, keepdim=True) + PAIR_BIAS
        within = (at_lasts(onward).cumsum(1) - onward[:, None]).clamp(max=0)
        logs = start[:, None] + within + at_lasts(end)
        logs = logs + functional.logsigmoid(pairs) - _SLACK
        is_gold = torch.zeros_like(logs, dtype=torch.bool)
        is_gold[starts, ends - starts - 1, kinds] = True
        of_spans = -torch.where(is_gold, logs, (-logs.expm1()).log()).sum(2) * is_real

        opens, closes, inside, goes_on = labels.edges.unbind(2)
        was_inside = layout.previous(inside)
        of_edges = functional.binary_cross_entropy_with_logits(
            self.edges,
            torch.stack([opens, closes, goes_on], 2).to(self.edges),
            torch.stack([torch.ones_like(inside), inside, was_inside], 2).to(self.edges),
            reduction="none",
        )
        return torch.dot(of_spans.sum(1) + _EDGE_WEIGHT * of_edges.sum((1, 2)), weights)


class SpanScorer(nn.Module):
    """Turns what a task head says of each type into span logits. No weight belongs to a type."""

    def __init__(self, config: NetworkConfig, cues: int, evidence_width: int) -> None:
        super().__init__()
        self.project = nn.Linear(config.width, _HIDDEN + 2 * config.span_width)
        self.shared = nn.Linear(3 * (evidence_width + len(Position)), _HIDDEN)
        self.typed = nn.Linear(cues, _HIDDEN)
        self.output = nn.Sequential(nn.GELU(), nn.Linear(_HIDDEN, 16), nn.GELU(), nn.Linear(16, 3))
        self.bias = nn.Parameter(torch.tensor([-4.0, 0.0, 0.0]))

    def forward(self, cues: Tensor, states: Tensor, evidence: Tensor, layout: Layout) -> SpanLogits:
        """`cues` is [words, types, cues]; `evidence` ends with the positions' probabilities."""
        of_states, keys = self.project(states).tensor_split([_HIDDEN], 1)
        shared = of_states + self.shared(layout.windows(evidence))
        edges = 2 * self.output(self.typed(cues) + shared[:, None]) + self.bias
        return SpanLogits(edges, keys.unflatten(1, (2, -1)) / 2)
