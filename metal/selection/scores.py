"""How much a label would teach, as pure functions of probabilities."""

import torch
from torch import Tensor


def entropy(probabilities: Tensor) -> Tensor:
    """In nats, over the last dimension."""
    return -torch.xlogy(probabilities, probabilities).sum(-1)


def bald(probabilities: Tensor) -> Tensor:
    """[words] from [models, words, tags]: the mutual information between tag and model.

    Houlsby et al. 2011. It is high where each model is sure, and they disagree.
    """
    return (entropy(probabilities.mean(0)) - entropy(probabilities).mean(0)).clamp(min=0)
