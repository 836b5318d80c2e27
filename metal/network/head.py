"""The task head: linear maps built in closed form from a support set.

Nothing learned here belongs to a type, so any number of types works, in any order.
"""

from dataclasses import dataclass, replace
from itertools import compress

import torch
from torch import Tensor, nn
from torch.nn import functional

from metal.config import NetworkConfig
from metal.encoders.batch import Layout
from metal.inference.search import Position
from metal.network.context import EncodedText
from metal.network.labels import Labels
from metal.network.ridge import SIDES, fit_ridge, sum_sides
from metal.network.spans import span_means

POSITIONS = len(Position)
MAPS_PER_TYPE, FACTS_PER_TYPE, FACTS_PER_TASK = 4, 3, 3
_NAME_WIDTH = 192


@dataclass(frozen=True)
class Head:
    """All that a tagger keeps of its support set. Its size does not grow with the support."""

    maps: Tensor  # [metric, columns]: prototypes, that of O, names, mention and word ridges
    type_facts: Tensor  # [types, 3]: how much support each type has, and how often it repeats
    task_facts: Tensor  # [3]

    def shifted(self, offset: Tensor) -> Head:
        """A column that is all zero belongs to an ablated part, and stays so."""
        return replace(self, maps=self.maps + offset * self.maps.any(0))

    def mapped(self, points: Tensor) -> Tensor:
        return points @ self.maps

    def outputs(self, points: Tensor, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
        """Return those for each type, [words, types, 4], and the others, [words, 1 + positions].

        Last come each type's starts and ends, [words, types, 2], or for no span scorer, 0.
        """
        count = self.type_facts.shape[-2]
        cuts = [count, count + 1, 2 * count + 1, 3 * count + 1]
        prototypes, outside, names, mentions, sides = self.mapped(points).tensor_split(cuts, 1)
        ridge, positions, edges = sum_sides(sides, layout).tensor_split(
            [count, count + POSITIONS], 1
        )
        by_type = torch.stack([prototypes, names, mentions, ridge], 2)
        edges = edges.unflatten(1, (count, edges.shape[1] // count))
        return by_type, torch.cat([outside, positions], 1), edges


def head_columns(types: int, config: NetworkConfig) -> int:
    return 3 * types + 1 + SIDES * (types + POSITIONS + 2 * types * bool(config.span_width))


class NameProjection(nn.Module):
    """Moves a type's name towards its mentions, in the dimensions that training shapes."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(width, _NAME_WIDTH), nn.Linear(_NAME_WIDTH, width)
        for weight in self.output.parameters():
            nn.init.zeros_(weight)

    def forward(self, names: Tensor) -> Tensor:
        width, size = self.hidden.in_features, names.shape[1] ** 0.5
        shift = self.output(functional.gelu(self.hidden(size * names[:, -width:]))) / size
        return names + functional.pad(shift, (names.shape[1] - width, 0))


class Metric(nn.Module):
    """Places words in a space, and fits a head there."""

    def __init__(self, vector_width: int, config: NetworkConfig) -> None:
        super().__init__()
        self.width, self.without = vector_width + config.metric_width, config.without
        self.edge_targets = 2 * bool(config.span_width)
        self.log_scale = nn.Parameter(torch.zeros(vector_width))
        self.project = nn.Linear(config.width, config.metric_width)
        self.log_share = nn.Parameter(torch.tensor(-0.7))
        self.name_centre = nn.Parameter(torch.zeros(self.width))
        self.name_log_scale = nn.Parameter(torch.zeros(self.width))
        self.description_logit = nn.Parameter(torch.tensor(0.0))
        self.log_penalty = nn.Parameter(torch.tensor(-0.5))
        self.log_outside_weight = nn.Parameter(torch.tensor(-0.5))
        self.log_mention_penalty = nn.Parameter(torch.tensor(-1.0))
        self.balance = nn.Parameter(torch.tensor(0.7))
        self.log_sides = nn.Parameter(torch.tensor([-1.0, 0.0, -1.0]))
        layers, top_width = config.top_shape
        self.name_project = NameProjection(top_width + config.metric_width) if layers else None

    def forward(self, buffer: Tensor, states: Tensor) -> Tensor:
        """[words, metric] `buffer` has that shape, and starts with the words' vectors."""
        vectors, spare = buffer.tensor_split([len(self.log_scale)], 1)
        learned = _unit(self.project(states)) * self.log_share.exp()
        if torch.is_grad_enabled() or torch.compiler.is_exporting():
            return torch.cat([_unit(vectors * self.log_scale.exp()), learned], 1)
        # The same in place, since most of the time goes on making tensors as wide as these.
        vectors.mul_(self.log_scale.exp())
        vectors.div_(vectors.norm(dim=1, keepdim=True).clamp_(min=1e-6))
        spare.copy_(learned)
        return buffer

    def fit(
        self,
        words: EncodedText,
        labels: Labels,
        layout: Layout,
        names: Tensor,
        weights: Tensor,
        mask: Tensor | None,
        products: Tensor | None = None,
    ) -> Head:
        """`names` is [types, metric]; `weights` is [words]; `mask` drops dimensions.

        `products` of all the points with each other let several heads share their costliest step.
        """
        count = len(names)
        points = words.points
        names = self.name_project(names) if self.name_project else names
        names = _unit((names - self.name_centre) * self.name_log_scale.exp())
        names = names * ("names" not in self.without)
        if mask is not None:
            points, names = points * mask, names * mask
        classes = torch.cat([labels.edges[:, :, 2], labels.types[:, None] < 0], 1).to(points.dtype)
        # A name counts as one more example, so a type with no other still has a prototype.
        sums = (classes * weights[:, None]).T @ points + functional.pad(names, (0, 0, 0, 1))

        prior, inside = words.prior.softmax(1), labels.types >= 0
        residual = functional.one_hot(labels.positions, POSITIONS) - prior
        edges = labels.edges[:, :, : self.edge_targets].flatten(1)
        targets = torch.cat([classes[:, :count], residual, edges], 1)
        name_targets = torch.eye(count, targets.shape[1], dtype=names.dtype, device=names.device)
        importance = weights.sqrt() * torch.where(inside, 1, (self.log_outside_weight / 2).exp())
        counted = layout.reduce(weights, "amax") > 0
        used = counted[layout.sentence].nonzero()[:, 0]
        ridge = fit_ridge(
            torch.cat([points.index_select(0, used), names]),
            torch.cat([targets[used], name_targets]),
            Layout((*compress(layout.lengths, counted.tolist()), *[1] * count), layout.device),
            functional.pad(importance[used], (0, count), value=1),
            self.log_sides.exp(),
            self.log_penalty.exp(),
            None if products is None else products.index_select(0, used).index_select(1, used),
        )
        mentions = weights.new_zeros(count).index_add(
            0, labels.spans[:, 2], weights[labels.spans[:, 0]]
        )
        ridges = [self._mention_ridge(points, labels, names, weights, mentions), ridge.T]
        if "ridge" in self.without:
            ridges = [0 * one for one in ridges]
        maps = torch.cat([_unit(sums), names, *ridges]).T

        starts, _, types = labels.spans.unbind(1)
        by_sentence = weights.new_zeros(len(layout.lengths), count)
        holders = by_sentence.index_put((layout.sentence[starts], types), weights[starts]).sum(0)
        repeats = (mentions - holders + 0.2) / (mentions + 1)
        type_facts = torch.stack([(1 + mentions).rsqrt(), (-4 * mentions).exp(), 2 * repeats], 1)
        # How much of what looks like a mention is labelled as one tells open tasks from closed.
        mention_like = weights * (1 - prior[:, Position.OUTSIDE])
        labelled_share = ((mention_like * inside).sum() + 1) / (mention_like.sum() + 2)
        support_size = (1 + weights.sum() / 25).rsqrt()
        task_facts = torch.stack([labelled_share, support_size, weights.new_tensor(count).rsqrt()])
        return Head(maps if mask is None else maps * mask[:, None], type_facts, task_facts)

    def _mention_ridge(
        self, points: Tensor, labels: Labels, names: Tensor, weights: Tensor, mentions: Tensor
    ) -> Tensor:
        """[types, metric] Tells the types from each other, with rare ones counting for more."""
        starts, ends, types = labels.spans[weights[labels.spans[:, 0]] > 0].unbind(1)
        examples = torch.cat([_unit(span_means(points, starts, ends)), names])
        types = torch.cat([types, torch.arange(len(names), device=types.device)])
        shares = functional.pad(weights[starts], (0, len(names)), value=1)
        shares = shares * ((1 + mentions[types]) / 4).pow(-self.balance)
        # What all mentions have in common says nothing about their types.
        common = _unit(shares[None] @ examples)
        examples = examples.addcmul(examples @ common.T, common, value=-1)
        gram = examples @ examples.T + torch.diag(self.log_mention_penalty.exp() / shares)
        targets = functional.one_hot(types, len(names)).to(gram.dtype) - 1 / len(names)
        dual: Tensor = torch.linalg.solve(gram, targets)
        return dual.T @ examples


def _unit(rows: Tensor) -> Tensor:
    """As `functional.normalize`, whose backward pass is several times as slow."""
    return rows * (rows.square().sum(1, keepdim=True) + 1e-12).rsqrt()
