"""Small pieces that several parts of the network share."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from metal.encoders.batch import Layout
from metal.inference.spelling import LETTER_BUCKETS
from metal.runtime.randomness import uniform_like

LETTER_WIDTH = 16


def letter_table() -> nn.Embedding:
    table = nn.Embedding(LETTER_BUCKETS, LETTER_WIDTH)
    # Letters that training never meets keep these values, so they must stay quiet.
    with torch.no_grad():
        table.weight.mul_(0.1)
    return table


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """Several times as quick on a CPU as torch's own, whose Bernoulli draws are slow."""
    if not training or not rate:
        return values
    return values * uniform_like(values).ge_(rate).div_(1 - rate)


def run_lstm(lstm: nn.LSTM, inputs: Tensor, layout: Layout) -> Tensor:
    """[words, hidden] Each sentence from its first word to its last.

    Padding wastes some work, but only padded input reaches the CPU's fused kernel.
    """
    # cuDNN's LSTM has no backward pass in eval mode and no second derivative; MAML needs both.
    with torch.backends.cudnn.flags(enabled=False):
        outputs, _ = lstm(layout.padded(inputs))
    return layout.unpadded(outputs)


def ablate(layer: nn.Module) -> None:
    """Ablate a part by holding at zero the layer through which it speaks."""
    for weight in layer.parameters():
        weight.requires_grad_(False).zero_()


def take_fitting(module: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Load those of another network's weights whose names and shapes this one has too."""
    shapes = {name: one.shape for name, one in module.state_dict().items()}
    fitting = {name: one for name, one in weights.items() if shapes.get(name) == one.shape}
    module.load_state_dict(fitting, strict=False)
