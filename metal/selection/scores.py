"""How much a label would teach, as pure functions. None is negative, and higher is better.

`best` is [sentences, N], the log-probabilities of each sentence's likeliest tag sequences.
`votes` is [models, words, tags], each model's probabilities.
"""

import torch
from torch import Tensor
from torch.nn import functional


def entropy(probabilities: Tensor) -> Tensor:
    """In nats, over the last dimension."""
    return -torch.xlogy(probabilities, probabilities).sum(-1)


def least_confidence(best: Tensor) -> Tensor:
    """Culotta and McCallum 2005. It favours long sentences."""
    return -best[:, 0].double().expm1().clamp(max=0)


def mnlp(best: Tensor, lengths: Tensor) -> Tensor:
    """The likeliest sequence's surprise for each word (Shen et al. 2018)."""
    return -best[:, 0].clamp(max=0) / lengths


def margin(best: Tensor) -> Tensor:
    """One less the gap between the two likeliest sequences (Scheffer et al. 2001)."""
    return 1 - (best[:, 0].exp() - best[:, 1].exp()).clamp(max=1)


def n_best_entropy(best: Tensor) -> Tensor:
    """The entropy among the N likeliest sequences alone (Kim et al. 2006)."""
    return entropy(best.softmax(1))


def bald(votes: Tensor) -> Tensor:
    """The mutual information between tag and model (Houlsby et al. 2011).

    It is high where each model is sure and they disagree. It is also the mean KL divergence of
    the models from their consensus (McCallum and Nigam 1998).
    """
    return (entropy(votes.mean(0)) - entropy(votes).mean(0)).clamp(min=0)


def disagreement(votes: Tensor) -> Tensor:
    """The share of models that differ from the commonest choice: BALD in Shen et al. 2018."""
    return 1 - _vote_shares(votes).amax(1)


def vote_entropy(votes: Tensor) -> Tensor:
    """Dagan and Engelson 1995."""
    return entropy(_vote_shares(votes))


def gradient_length(probabilities: Tensor, points: Tensor) -> Tensor:
    """The expected gradient norm of a softmax layer on `points` (Settles and Craven 2008)."""
    squares = probabilities.square().sum(1, keepdim=True) - 2 * probabilities + 1
    lengths: Tensor = points.norm(dim=1)
    return (probabilities * squares.clamp(min=0).sqrt()).sum(1) * lengths


def variance_reduction(points: Tensor, known: Tensor, reference: Tensor, penalty: float) -> Tensor:
    """How far each point's label would lower a ridge regression's mean variance at `reference`.

    Cohn et al. 1996, in the dual, where `known` are the points that have labels.
    """
    gram = known @ known.T
    gram.diagonal().add_(penalty)
    factor = torch.linalg.cholesky(gram)
    own, others = (
        torch.linalg.solve_triangular(factor, known @ one.T, upper=False)
        for one in (points, reference)
    )
    covariance: Tensor = points @ reference.T - own.T @ others
    variance: Tensor = points.square().sum(1) - own.square().sum(0)
    return covariance.square().mean(1) / (variance + penalty)


def density(points: Tensor, reference: Tensor) -> Tensor:
    """The mean cosine to `reference`, moved to lie between 0 and 1."""
    centre = functional.normalize(reference, dim=1).mean(0)
    return (1 + functional.normalize(points, dim=1) @ centre) / 2


def nearest(points: Tensor, known: Tensor) -> Tensor:
    """The cosine to the nearest of `known`, or 0 if none is nearer than that."""
    cosines = functional.normalize(points, dim=1) @ functional.normalize(known, dim=1).T
    return functional.pad(cosines, (1, 0)).amax(1).clamp(max=1)


def _vote_shares(votes: Tensor) -> Tensor:
    return functional.one_hot(votes.argmax(2), votes.shape[2]).to(votes.dtype).mean(0)
