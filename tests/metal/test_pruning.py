import torch
from torch import nn

from metal.encoders.pruning import neuron_moments, prune


def test_three_neurons_in_eight_go_and_the_rest_do_their_work():
    torch.manual_seed(0)
    layer = nn.Sequential(there := nn.Linear(3, 64), nn.GELU(), back := nn.Linear(64, 8))
    sample, other = torch.randn(2, 2000, 3)
    before = layer(other)
    prune([(there, back)], neuron_moments([(there, back)], lambda: layer(sample)))
    assert back.weight.shape == (8, 40)
    assert (layer(other) - before).norm() < 0.05 * before.norm()
