"""The scores by name: which pure function each is, and what it is given."""

from collections.abc import Callable

from torch import Tensor

from metal.network.chain import Chain
from metal.network.support import HEAD_WORDS
from metal.selection import scores
from metal.selection.views import Score, View

_RIDGE_PENALTY = 0.6


def uncertainty(fixed_cost: int) -> Score:
    """Return what a shortlist is drawn by, since it costs no more than tagging."""
    return lambda view: entropy_for_effort(view.chain, fixed_cost)


def entropy_for_effort(chain: Chain, fixed_cost: int) -> Tensor:
    """[sentences] With no fixed cost, headings and page numbers would come first."""
    entropies = chain.layout.reduce(chain.entropies(), "sum")
    return entropies / (entropies.new_tensor(chain.layout.lengths) + fixed_cost)


def bald_and_entropy(view: View) -> Tensor:
    """On a few examples, members often agree in being unsure, and BALD is blind to that."""
    return scores.bald(view.committee) + view.entropies


def _variance_reduction(view: View) -> Tensor:
    known, reference = view.task.known[:HEAD_WORDS], view.task.reference
    return scores.variance_reduction(view.points, known, reference, _RIDGE_PENALTY)


def _information_density(view: View) -> Tensor:
    return view.chain.entropies() * scores.density(view.points, view.task.reference)


SCORES: dict[str, Callable[[View], Tensor]] = {
    "lc": lambda view: scores.least_confidence(view.best),
    "mnlp": lambda view: scores.mnlp(view.best, view.lengths),
    "margin": lambda view: scores.margin(view.best),
    "chain-entropy": lambda view: view.entropies,
    "token-entropy": lambda view: scores.entropy(view.probabilities),
    "sequence-entropy": lambda view: view.layout.reduce(view.chain.entropies(), "sum"),
    "n-best-entropy": lambda view: scores.n_best_entropy(view.best),
    "bald": lambda view: scores.bald(view.committee),
    "disagreement": lambda view: scores.disagreement(view.committee),
    "vote-entropy": lambda view: scores.vote_entropy(view.bagged),
    "kl": lambda view: scores.bald(view.bagged),
    "gradient-length": lambda view: scores.gradient_length(view.probabilities, view.points),
    "variance-reduction": _variance_reduction,
    "density": _information_density,
    "novelty": lambda view: 1 - scores.nearest(view.points, view.task.known),
    "mention": lambda view: (1 - view.chain.outside()).clamp(min=0),
}
