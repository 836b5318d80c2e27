"""The task head: linear maps built in closed form from a support set, and how they are read.

Nothing learned here belongs to a type, so any number of types works, in any order.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from metal.config import NetworkConfig
from metal.network.batch import Labels, Layout, Position

POSITIONS = len(Position)
EVIDENCE_WIDTH = 32
_MIXER_WIDTH = 16
_MAPS_PER_TYPE, _FACTS_PER_TYPE, _FACTS_PER_TASK = 3, 2, 3


@dataclass(frozen=True)
class Reading:
    """What the network makes of words before it knows the task."""

    states: Tensor  # [words, width]
    points: Tensor  # [words, metric], where likeness is a dot product
    prior: Tensor  # [words, positions], logits


@dataclass(frozen=True)
class Head:
    """All that a tagger keeps of its support set. Its size does not grow with the support."""

    maps: Tensor  # [metric, 3 * types + 1 + positions]: prototypes, names, ridge; O; positions
    type_facts: Tensor  # [types, 2]: how much support each type has
    task_facts: Tensor  # [3]


def head_columns(types: int) -> int:
    return _MAPS_PER_TYPE * types + 1 + POSITIONS


class Metric(nn.Module):
    """Places words in a space, and fits a head there."""

    def __init__(self, vector_width: int, config: NetworkConfig) -> None:
        super().__init__()
        self.width = vector_width + config.metric_width
        self.log_scale = nn.Parameter(torch.zeros(vector_width))
        self.project = nn.Linear(config.width, config.metric_width)
        self.log_share = nn.Parameter(torch.tensor(-0.7))
        self.name_centre = nn.Parameter(torch.zeros(self.width))
        self.name_log_scale = nn.Parameter(torch.zeros(self.width))
        self.log_penalty = nn.Parameter(torch.tensor(-0.5))
        self.log_outside_weight = nn.Parameter(torch.tensor(-0.5))

    def forward(self, vectors: Tensor, states: Tensor) -> Tensor:
        """[words, metric]"""
        frozen = functional.normalize(vectors * self.log_scale.exp(), dim=1)
        learned = functional.normalize(self.project(states), dim=1) * self.log_share.exp()
        return torch.cat([frozen, learned], 1)

    def fit(
        self, words: Reading, labels: Labels, names: Tensor, weights: Tensor, mask: Tensor | None
    ) -> Head:
        """`names` is [types, metric]; `weights` is [words]; `mask` drops dimensions."""
        count = len(names)
        points = words.points
        names = functional.normalize((names - self.name_centre) * self.name_log_scale.exp(), dim=1)
        if mask is not None:
            points, names = points * mask, names * mask
        classes = functional.one_hot(labels.types % (count + 1), count + 1).to(points.dtype)
        # A name counts as one more example, so a type with no other still has a prototype.
        sums = (classes * weights[:, None]).T @ points + functional.pad(names, (0, 0, 0, 1))
        prototypes = functional.normalize(sums, dim=1)

        prior = words.prior.softmax(1)
        residual = functional.one_hot(labels.positions, POSITIONS) - prior
        targets = torch.cat([classes[:, :count], residual], 1)
        name_targets = torch.eye(count, count + POSITIONS, dtype=names.dtype, device=names.device)
        inside = labels.types >= 0
        importance = weights.sqrt() * torch.where(inside, 1, (self.log_outside_weight / 2).exp())
        ridge = _ridge(
            torch.cat([points * importance[:, None], names]),
            torch.cat([targets * importance[:, None], name_targets]),
            self.log_penalty.exp(),
        )
        maps = torch.cat(
            [
                prototypes[:count].T,
                names.T,
                ridge[:, :count],
                prototypes[count:].T,
                ridge[:, count:],
            ],
            1,
        )

        mentions = weights.new_zeros(count).index_add(
            0, labels.spans[:, 2], weights[labels.spans[:, 0]]
        )
        type_facts = torch.stack([(1 + mentions).rsqrt(), (-4 * mentions).exp()], 1)
        # How much of what looks like a mention is labelled as one tells open tasks from closed.
        mention_like = weights * (1 - prior[:, Position.OUTSIDE])
        labelled_share = ((mention_like * inside).sum() + 1) / (mention_like.sum() + 2)
        support_size = (1 + weights.sum() / 25).rsqrt()
        task_facts = torch.stack([labelled_share, support_size, weights.new_tensor(count).rsqrt()])
        return Head(maps if mask is None else maps * mask[:, None], type_facts, task_facts)


class Mixer(nn.Module):
    """Turns a head's outputs into type scores, and into type-free evidence for the decoder."""

    def __init__(self) -> None:
        super().__init__()
        self.direct = nn.Parameter(torch.tensor([1.0, 0.5, 1.0]))
        self.hidden = nn.Linear(2 * _MAPS_PER_TYPE + _FACTS_PER_TYPE, _MIXER_WIDTH)
        self.output = nn.Linear(_MIXER_WIDTH, 1, bias=False)
        shared = 1 + 2 * POSITIONS + _FACTS_PER_TASK + 2
        self.evidence = nn.Linear(_MIXER_WIDTH + _MAPS_PER_TYPE + shared, EVIDENCE_WIDTH)
        self.spread = nn.ModuleList(nn.Linear(3 * EVIDENCE_WIDTH, EVIDENCE_WIDTH) for _ in range(2))
        self.correction = nn.Linear(EVIDENCE_WIDTH, POSITIONS)

    def forward(self, words: Reading, head: Head, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
        """Type logits [words, types], position logits [words, positions], and the evidence."""
        count = len(head.type_facts)
        outputs = words.points @ (4 * head.maps)
        by_type, shared = outputs.split([_MAPS_PER_TYPE * count, 1 + POSITIONS], 1)
        by_type = by_type.unflatten(1, (_MAPS_PER_TYPE, count)).transpose(1, 2)
        facts = head.type_facts.expand(len(outputs), -1, -1)
        behind_best = by_type - by_type.amax(1, keepdim=True)
        hidden = functional.gelu(self.hidden(torch.cat([by_type, behind_best, facts], 2)))
        type_logits = 2 * by_type @ self.direct + self.output(hidden)[..., 0]

        types = type_logits.softmax(1)
        clues = [
            (types[..., None] * torch.cat([hidden, by_type], 2)).sum(1),
            shared,
            words.prior.softmax(1),
            head.task_facts.expand(len(outputs), -1),
            (types * types).sum(1, keepdim=True),
            (types * layout.previous(types)).sum(1, keepdim=True),
        ]
        evidence = self.evidence(torch.cat(clues, 1))
        for layer in self.spread:
            evidence = evidence + layer(layout.windows(functional.gelu(evidence)))
        return type_logits, words.prior + self.correction(evidence), evidence


def _ridge(points: Tensor, targets: Tensor, penalty: Tensor) -> Tensor:
    """[metric, targets] Ridge regression, solved in the smaller of its two forms.

    Differentiating through it is R2-D2 (Bertinetto et al. 2019).
    """
    dual = len(points) <= points.shape[1]
    gram = points @ points.T if dual else points.T @ points
    gram = gram + penalty * torch.eye(len(gram), dtype=gram.dtype, device=gram.device)
    solution: Tensor = torch.linalg.solve(gram, targets if dual else points.T @ targets)
    return points.T @ solution if dual else solution
