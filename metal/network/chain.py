"""A distribution over whole tag sequences, in a form that every decoder can give."""

from dataclasses import dataclass
from math import inf

import torch
from torch import Tensor

from metal.encoders.batch import Layout


@dataclass(frozen=True)
class Chain:
    """A Markov chain over states, in each of which a word takes one of several options.

    A sentence starts from state 0, which with its first option is O.
    """

    joint: Tensor  # [words, previous state, state]
    options: Tensor  # [words, state, options], given the state
    layout: Layout
    types: Tensor | None = None  # [words, types], given a span, if the decoder has them at hand

    @property
    def moves(self) -> Tensor:
        return self.joint / self.joint.sum(2, keepdim=True).clamp(min=1e-30)

    def outside(self) -> Tensor:
        """[words] The probability of O."""
        return self.joint[:, :, 0].sum(1) * self.options[:, 0, 0]

    def entropies(self) -> Tensor:
        """[words] Each word's entropy given those before it. They add up to the sequence's."""
        of_options = torch.xlogy(self.options, self.options).sum(2) * self.joint.sum(1)
        return (-torch.xlogy(self.joint, self.moves).sum((1, 2)) - of_options.sum(1)).clamp(min=0)

    def best(self, count: int) -> Tensor:
        """[sentences, count] The log-probabilities of the likeliest sequences, in order."""
        layout, options = self.layout, self.options.topk(min(count, self.options.shape[2])).values
        reached = self.joint.new_full((len(layout.lengths), self.joint.shape[1], count), -inf)
        reached[:, 0, 0] = 0
        steps = []
        for move, option in zip(
            layout.in_steps(self.moves.log().transpose(1, 2)),
            layout.in_steps(options.log()),
            strict=True,
        ):
            ways = (reached[: len(move), None] + move[..., None]).flatten(2).topk(count).values
            reached = (ways[..., None] + option[:, :, None]).flatten(2).topk(count).values
            steps.append(reached.flatten(1))
        return layout.from_steps(steps)[layout.last].topk(count).values
