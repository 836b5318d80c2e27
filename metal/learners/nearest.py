"""Baselines that give each word the class of its nearest example, with no decoder and no names.

`word-prototypes` averages each class's words (Fritzler et al. 2019). `nnshot` keeps them all, and
`structshot` adds Viterbi decoding (both Yang and Katiyar 2020). Class 0 is O.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from metal.config import Config
from metal.encoders.batch import Layout
from metal.learners.base import Learner
from metal.network.context import EncodedText
from metal.network.crf import IMPOSSIBLE, viterbi
from metal.network.support import Support
from metal.network.tagging import Embedder
from metal.network.word_predictor import WordPredictor

_EXAMPLE_WORDS = 10_000
# A neighbour has no weight, so a light one is left out, as often as a bootstrap would leave it.
_LIGHTEST = 0.46


class NearestNetwork(Embedder):
    moves: Tensor

    def __init__(self, vector_width: int, config: Config) -> None:
        super().__init__(vector_width, config.network)
        self.log_sharpness = nn.Parameter(torch.tensor(2.0))
        # Counts from O and from a type, to O, to the same type and to another.
        self.register_buffer("moves", torch.ones(2, 3))


@dataclass(frozen=True)
class Examples(WordPredictor):
    network: NearestNetwork
    points: Tensor  # [examples, metric]
    classes: Tensor  # [examples]
    transitions: Tensor  # [classes, classes], all zero but for StructShot

    def best_classes(self, log_probabilities: Tensor, layout: Layout) -> Tensor:
        return viterbi(log_probabilities, self.transitions, layout)

    def logits(self, words: EncodedText) -> Tensor:
        """[words, classes] By squared distance, less the part that all classes share."""
        nearness = 2 * words.points @ self.points.T - self.points.square().sum(1)
        nearness = nearness * self.network.log_sharpness.exp()
        logits = nearness.new_full((len(nearness), len(self.transitions)), IMPOSSIBLE)
        return logits.scatter_reduce(1, self.classes.expand_as(nearness), nearness, "amax")


class Nearest(Learner):
    network: NearestNetwork

    def __init__(self, config: Config, vector_width: int, types: int) -> None:
        super().__init__(config, vector_width, types)
        self.network = NearestNetwork(vector_width, config)

    def adapt(self, support: Support, mask: Tensor | None = None) -> Examples:
        support = support.within(_EXAMPLE_WORDS)
        weights, count = support.word_weights(), len(support.types) + 1
        points, classes = support.read(self.network).points, support.labels.types + 1
        if self.training:
            self._count_moves(classes, (weights > 0) & ~support.batch.layout.first)
        used = weights > (0 if self.config.name == "word-prototypes" else _LIGHTEST)
        points, classes, weights = (one[used] for one in (points, classes, weights))
        if self.config.name == "word-prototypes":
            classes, members = classes.unique(return_inverse=True)
            shares = (
                members == torch.arange(len(classes), device=members.device)[:, None]
            ) * weights
            points = shares / shares.sum(1, keepdim=True) @ points
        points = points if mask is None else points * mask
        return Examples(self.network, points, classes, self._transitions(count))

    def restore(self, tensors: Mapping[str, Tensor]) -> Examples:
        return Examples(self.network, **tensors)

    def _count_moves(self, classes: Tensor, counted: Tensor) -> None:
        before, after = classes.roll(1)[counted], classes[counted]
        self.network.moves.index_put_(
            _kind_of_move(before, after), torch.ones_like(after).float(), True
        )

    def _transitions(self, count: int) -> Tensor:
        """Each kind of move's probability, shared out among the types, and flattened."""
        classes = torch.arange(count, device=self.network.moves.device)
        source, target = _kind_of_move(*torch.meshgrid(classes, classes, indexing="ij"))
        alike = (target[:, :, None] == target[:, None]).sum(2)
        transitions = (self.network.moves[source, target] / alike).log()
        flattened = (self.config.temperature * transitions).log_softmax(1)
        return flattened * (self.config.name == "structshot")


def _kind_of_move(before: Tensor, after: Tensor) -> tuple[Tensor, Tensor]:
    return (before > 0).long(), (after > 0) * (1 + (before != after).long())
