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


def tag_probabilities(positions: Tensor, types: Tensor) -> Tensor:
    """[words, 1 + 4 * types] from [words, positions] and [words, types]. O has no type."""
    typed = positions[:, 1:, None] * types[:, None, :]
    return torch.cat([positions[:, :1], typed.flatten(1)], 1)
