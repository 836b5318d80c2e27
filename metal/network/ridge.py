"""Ridge regression on each word together with its two neighbours, in closed form.

Differentiating through it is R2-D2 (Bertinetto et al. 2019).
"""

import torch
from torch import Tensor

from episodes.errors import InputError
from metal.encoders.batch import Layout

SIDES = 3
"""The previous word, the word itself and the next."""


def fit_ridge(
    points: Tensor,
    targets: Tensor,
    layout: Layout,
    importance: Tensor,
    sides: Tensor,
    penalty: Tensor,
    known: Tensor | None = None,
) -> Tensor:
    """[metric, sides * targets] `importance` is [words], and `sides` weighs the three words.

    `known` has the products of the first points with each other, if the caller has them.

    The costly Gram matrix stays out of the graph: each round of iterative refinement makes one
    more order of derivative exact.
    """
    importance = importance[:, None]

    def maps_of(dual: Tensor) -> Tensor:
        dual = dual * importance
        spread = torch.stack([layout.following(dual), dual, layout.previous(dual)], 1)
        return ((spread * sides[:, None]).flatten(1).T @ points).T

    with torch.no_grad():
        gram = _window_gram(_products(points, known), layout, sides)
        gram.mul_(importance).mul_(importance.T)
        gram.diagonal().add_(penalty)
        factor, failure = torch.linalg.cholesky_ex(gram)
        if failure:
            raise InputError(
                "cannot fit the task head, as the network's outputs are not finite or far too "
                "large; if this is training, it has diverged, so lower the learning rates"
            )
    dual = _solve(factor, importance * targets)
    for _ in range(2 if points.requires_grad else 0):
        misfit = targets - sum_sides(points @ maps_of(dual), layout)
        dual = dual + _solve(factor, importance * misfit - penalty * dual)
    return maps_of(dual)


def sum_sides(outputs: Tensor, layout: Layout) -> Tensor:
    """[words, targets] from [words, sides * targets], the product of points and maps."""
    as_previous, as_itself, as_next = torch.unflatten(outputs, 1, (SIDES, -1)).unbind(1)
    return layout.previous(as_previous) + as_itself + layout.following(as_next)


def _products(points: Tensor, known: Tensor | None) -> Tensor:
    if known is None:
        return points @ points.T
    border = points[len(known) :] @ points.T
    return torch.cat([torch.cat([known, border[:, : len(known)].T], 1), border])


def _window_gram(products: Tensor, layout: Layout, sides: Tensor) -> Tensor:
    """Windows share their words, so one product serves all three sides."""
    gram = products * sides[1]
    joined = (~layout.first[1:]).to(products.dtype)
    both_joined = torch.outer(joined, joined)
    gram[1:, 1:].addcmul_(products[:-1, :-1], both_joined, value=sides[0].item())
    gram[:-1, :-1].addcmul_(products[1:, 1:], both_joined, value=sides[2].item())
    return gram


def _solve(factor: Tensor, wanted: Tensor) -> Tensor:
    half = torch.linalg.solve_triangular(factor, wanted, upper=False)
    solution: Tensor = torch.linalg.solve_triangular(factor.T, half, upper=True)
    return solution
