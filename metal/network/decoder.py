"""The LSTM decoder. It is fed the previous word's position and never its type,
so its weights do not depend on the number or the order of types."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from metal.encoders.batch import Layout
from metal.inference.search import WEIGHTS, Position, beam_search
from metal.network.layers import run_lstm

POSITIONS = len(Position)
_IMPOSSIBLE = -1e4


class Decoder(nn.Module):
    bars: Tensor

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(input_width, width)
        self.lstm = nn.LSTM(width + POSITIONS, width)
        self.output = nn.Linear(width, POSITIONS)
        self.register_buffer("bars", _bars(), persistent=False)

    def forward(self, inputs: Tensor, logits: Tensor, positions: Tensor, layout: Layout) -> Tensor:
        """[words, positions] Log-probabilities of each position, given the earlier `positions`."""
        previous = positions.roll(1).masked_fill(layout.first, Position.OUTSIDE)
        fed = torch.cat([self.narrow(inputs).tanh(), functional.one_hot(previous, POSITIONS)], 1)
        scores: Tensor = self.output(run_lstm(self.lstm, fed, layout)) + logits
        return (scores + self.bars[layout.last.long(), previous]).log_softmax(1)

    @torch.no_grad()
    def search(self, inputs: Tensor, logits: Tensor, layout: Layout) -> Tensor:
        """[words, previous position, position] P(previous, position | the words so far).

        A beam search with one hypothesis for each position: the likeliest way to reach it
        carries the LSTM's state on, and all the ways add up to its probability.
        """
        narrow, local, *rest = self.prepared(inputs, logits, layout)
        words = zip(layout.in_steps(narrow), layout.in_steps(local), strict=True)
        step = partial(search_step, *rest[:WEIGHTS])
        return layout.from_steps(list(beam_search(step, words, rest[WEIGHTS:])))

    def prepared(self, inputs: Tensor, logits: Tensor, layout: Layout) -> tuple[Tensor, ...]:
        """Return what `search_step` takes: two parts for each word, weights, the first state."""
        width = self.lstm.hidden_size
        # tanh(x) = 2 sigmoid(2x) - 1, which lets one quick call serve all four gates.
        doubling = 1 + (torch.arange(4 * width, device=inputs.device)[:, None] // width == 2)
        from_fed, recurrent, *biases = self.lstm.parameters()
        from_input, from_previous = (from_fed * doubling).split([width, POSITIONS], 1)
        bias = (from_previous + (biases[0] + biases[1])[:, None] * doubling).T[:, :, None]
        local = logits[:, None] + self.output.bias + self.bars[layout.last.long()]
        # Sentences are the last dimension, along which a CPU's vector instructions run.
        blank = inputs.new_zeros(POSITIONS, width, layout.size[1])
        is_outside = torch.arange(POSITIONS, device=inputs.device) == Position.OUTSIDE
        reached = blank[:, :1] + is_outside[:, None, None]
        weights = (from_input, recurrent * doubling, bias, self.output.weight)
        return self.narrow(inputs).tanh(), local, *weights, blank, blank, reached


def search_step(
    from_input: Tensor,
    from_hidden: Tensor,
    bias: Tensor,
    output: Tensor,
    inputs: Tensor,
    scores: Tensor,
    hidden: Tensor,
    cell: Tensor,
    reached: Tensor,
) -> tuple[Tensor, ...]:
    """Return [sentences, previous position, position] for one word of each, and the next state."""
    gates = (from_hidden @ hidden).add_(from_input @ inputs.T).add_(bias)
    admit, keep, fresh, emit = gates.sigmoid_().chunk(4, 1)
    cell = (keep * cell).addcmul_(admit, fresh, value=2).sub_(admit)
    hidden = cell.tanh().mul_(emit)
    joint = (output @ hidden).add_(scores.permute(1, 2, 0)).softmax(1).mul_(reached)
    best = joint.max(0).indices[:, None].expand_as(hidden)
    return (
        joint.permute(2, 0, 1),
        hidden.gather(0, best),
        cell.gather(0, best),
        joint.sum(0)[:, None],
    )


def _bars() -> Tensor:
    """[is the last word, previous position, position] Rules out ill-formed spans."""
    positions = torch.arange(POSITIONS)
    leaves_open = (positions == Position.BEGIN) | (positions == Position.INSIDE)
    continues = (positions == Position.INSIDE) | (positions == Position.END)
    allowed = leaves_open[:, None] == continues
    return _IMPOSSIBLE * ~torch.stack([allowed, allowed & ~leaves_open])
