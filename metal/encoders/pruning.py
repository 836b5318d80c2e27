"""Feed-forward layers cut down to the neurons that one kind of text needs.

Neurons go in the order of Optimal Brain Surgeon (Hassibi and Stork 1993), and those that stay
take over their work, by least squares.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

import torch
from torch import Tensor, nn
from torch.nn import functional

FeedForward = tuple[nn.Linear, nn.Linear]
"""The map to a layer's neurons, and the one back."""

_KEPT_SHARE, _ROUNDS, _RIDGE = 0.625, 6, 0.03


@torch.no_grad()
def neuron_moments(layers: Sequence[FeedForward], read: Callable[[], object]) -> list[Tensor]:
    """Return each layer's [neurons + 1, neurons + 1] second moments over what `read` gives it.

    The last neuron is a constant, for the bias.
    """
    sums = {back: torch.zeros(back.in_features + 1, back.in_features + 1) for _, back in layers}

    def note(back: nn.Linear, inputs: tuple[Tensor, ...]) -> None:
        rows = functional.pad(inputs[0].flatten(0, -2), (0, 1), value=1)
        sums[back].addmm_(rows.T, rows)

    with ExitStack() as hooks:
        for back in sums:
            hooks.enter_context(back.register_forward_pre_hook(note))
        read()
    return list(sums.values())


@torch.no_grad()
def prune(layers: Sequence[FeedForward], moments: Sequence[Tensor]) -> None:
    """It changes the layers in place, but none if there are no `moments`."""
    for (there, back), own in zip(layers, moments, strict=False):
        ridge = _RIDGE * own.diag().median() + 1e-6
        inverse = torch.linalg.inv(own + ridge * torch.eye(len(own)))
        weight, neurons = torch.cat([back.weight, back.bias[:, None]], 1), torch.arange(len(own))
        count = int((1 - _KEPT_SHARE) * back.in_features) // _ROUNDS
        for _ in range(_ROUNDS):
            cost = weight.square().sum(0) / inverse.diag()
            cost[-1] = torch.inf
            gone, kept = (one.sort().values for one in cost.argsort().tensor_split([count]))
            shares = torch.linalg.solve(inverse[gone][:, gone], inverse[gone][:, kept])
            weight = weight[:, kept] - weight[:, gone] @ shares
            inverse = inverse[kept][:, kept] - inverse[kept][:, gone] @ shares
            neurons = neurons[kept]
        there.weight.data, there.bias.data = there.weight[neurons[:-1]], there.bias[neurons[:-1]]
        back.weight.data, back.bias.data = weight[:, :-1].contiguous(), weight[:, -1].contiguous()
