"""The LSTM decoder. It is fed the previous word's position and never its type,
so its weights do not depend on the number or the order of types."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from metal.network.batch import Layout, Position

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
        # cuDNN's LSTM has no backward pass in eval mode and no second derivative; MAML needs both.
        with torch.backends.cudnn.flags(enabled=False):
            packed, _ = self.lstm(layout.by_time._replace(data=fed[layout.by_time.data]))
        scores: Tensor = self.output(packed.data)[layout.from_time] + logits
        return (scores + self.bars[layout.last.long(), previous]).log_softmax(1)

    def search(self, inputs: Tensor, logits: Tensor, layout: Layout) -> Tensor:
        """[words, previous position, position] P(previous, position | the words so far).

        A beam search with one hypothesis for each position: the likeliest way to reach it
        carries the LSTM's state on, and all the ways add up to its probability.
        """
        order, width = layout.by_time.data, self.lstm.hidden_size
        from_fed, from_hidden, *biases = self.lstm.parameters()
        from_input, from_previous = from_fed.split([width, POSITIONS], 1)
        bias = biases[0] + biases[1]
        gate_inputs = functional.linear(self.narrow(inputs).tanh()[order], from_input, bias)
        local = (logits[:, None] + self.bars[layout.last.long()])[order]

        sizes = layout.by_time.batch_sizes.tolist()
        hidden = cell = inputs.new_zeros(sizes[0], POSITIONS, width)
        reached = inputs.new_zeros(sizes[0], POSITIONS)
        reached[:, Position.OUTSIDE] = 1
        steps = []
        for gate_input, scores in zip(gate_inputs.split(sizes), local.split(sizes), strict=True):
            alive = len(scores)
            gates = hidden[:alive] @ from_hidden.T + gate_input[:, None] + from_previous.T
            admit, keep, _, emit = gates.sigmoid().chunk(4, 2)
            cell = keep * cell[:alive] + admit * gates[..., 2 * width : 3 * width].tanh()
            hidden = emit * cell.tanh()
            joint = reached[:alive, :, None] * (self.output(hidden) + scores).softmax(2)
            steps.append(joint)
            best = joint.argmax(1)[..., None].expand_as(hidden)
            hidden, cell, reached = hidden.gather(1, best), cell.gather(1, best), joint.sum(1)
        return torch.cat(steps)[layout.from_time]


def _bars() -> Tensor:
    """[is the last word, previous position, position] Rules out ill-formed spans."""
    positions = torch.arange(POSITIONS)
    leaves_open = (positions == Position.BEGIN) | (positions == Position.INSIDE)
    continues = (positions == Position.INSIDE) | (positions == Position.END)
    allowed = leaves_open[:, None] == continues
    return _IMPOSSIBLE * ~torch.stack([allowed, allowed & ~leaves_open])


def likely_spans(joint: Tensor, floor: float) -> tuple[Tensor, Tensor, Tensor]:
    """Start, end and probability of each span likelier than `floor`, from `Decoder.search`."""
    reached = joint.sum(1)
    onward = joint / joint.sum(2, keepdim=True).clamp(min=1e-30)
    starts = torch.arange(len(joint), device=joint.device)
    found = [(starts, starts + 1, reached[:, Position.SINGLE])]
    ends, still_open, previous = starts + 1, reached[:, Position.BEGIN], Position.BEGIN
    while (alive := still_open > floor).any():
        starts, ends, still_open = starts[alive], ends[alive], still_open[alive]
        step = onward[ends, previous]
        ends, previous = ends + 1, Position.INSIDE
        found.append((starts, ends, still_open * step[:, Position.END]))
        still_open = still_open * step[:, Position.INSIDE]
    starts, ends, probabilities = (torch.cat(column) for column in zip(*found, strict=True))
    likely = probabilities > floor
    return starts[likely], ends[likely], probabilities[likely]
