import torch
from torch import nn

from metal.encoders.pruning import neuron_moments, prune


def test_neurons_that_repeat_others_go_and_the_outputs_stay():
    torch.manual_seed(0)
    layer = nn.Sequential(there := nn.Linear(8, 32), nn.GELU(), back := nn.Linear(32, 8))
    with torch.no_grad():
        there.weight[16:], there.bias[16:] = 3 * there.weight[:16], there.bias[:16]
        there.weight[:16] = there.weight[16:]
    sample, other = torch.randn(2, 2000, 8)
    before = layer(other)
    prune([(there, back)], neuron_moments([(there, back)], lambda: layer(sample)))
    assert back.weight.shape == (8, 16)
    assert (layer(other) - before).norm() < 0.05 * before.norm()
