"""The LSTM decoder. It is fed the previous word's position and never its type,
so its weights do not depend on the number or the order of types."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from metal.network.batch import Layout, Position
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

    def search(self, inputs: Tensor, logits: Tensor, layout: Layout) -> Tensor:
        """[words, previous position, position] P(previous, position | the words so far).

        A beam search with one hypothesis for each position: the likeliest way to reach it
        carries the LSTM's state on, and all the ways add up to its probability.
        """
        width = self.lstm.hidden_size
        from_fed, from_hidden, *biases = self.lstm.parameters()
        from_input, from_previous = from_fed.split([width, POSITIONS], 1)
        bias = biases[0] + biases[1]
        gate_inputs = functional.linear(self.narrow(inputs).tanh(), from_input, bias)
        local = logits[:, None] + self.bars[layout.last.long()]

        hidden = cell = inputs.new_zeros(len(layout.lengths), POSITIONS, width)
        reached = inputs.new_zeros(len(layout.lengths), POSITIONS)
        reached[:, Position.OUTSIDE] = 1
        steps = []
        for gate_input, scores in zip(
            layout.in_steps(gate_inputs), layout.in_steps(local), strict=True
        ):
            alive = len(scores)
            gates = hidden[:alive] @ from_hidden.T + gate_input[:, None] + from_previous.T
            admit, keep, _, emit = gates.sigmoid().chunk(4, 2)
            cell = keep * cell[:alive] + admit * gates[..., 2 * width : 3 * width].tanh()
            hidden = emit * cell.tanh()
            joint = reached[:alive, :, None] * (self.output(hidden) + scores).softmax(2)
            steps.append(joint)
            best = joint.argmax(1)[..., None].expand_as(hidden)
            hidden, cell, reached = hidden.gather(1, best), cell.gather(1, best), joint.sum(1)
        return layout.from_steps(steps)


def _bars() -> Tensor:
    """[is the last word, previous position, position] Rules out ill-formed spans."""
    positions = torch.arange(POSITIONS)
    leaves_open = (positions == Position.BEGIN) | (positions == Position.INSIDE)
    continues = (positions == Position.INSIDE) | (positions == Position.END)
    allowed = leaves_open[:, None] == continues
    return _IMPOSSIBLE * ~torch.stack([allowed, allowed & ~leaves_open])
