"""A strategy is a score and a way of choosing by it. Here they get their names."""

from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor

from episodes.errors import InputError, check_choice, suggestion
from metal.runtime.plugins import imported
from metal.selection.budget import SelectionBatch
from metal.selection.choice import CHOICES, distinct_first
from metal.selection.measures import SCORES, bald_and_entropy, entropy_for_effort
from metal.selection.policy import Policy
from metal.selection.rare_types import sought_types, take_likely
from metal.selection.rounds import Round
from metal.selection.views import Score, views

SHORTLIST = 150
CHOICE_PER_PICK = 4


@dataclass(frozen=True)
class Strategy:
    score: Score | None
    """None chooses at random."""
    choice: str = "top"
    shortlist: int | None = None
    """Score only the sentences that one model is least sure of: so many, or more if needed."""

    seeks_rare: bool = False
    """Whether a share of each batch goes to the types that have few examples."""

    def __post_init__(self) -> None:
        check_choice("way of choosing", self.choice, CHOICES)

    def choose(self, task: Round, count: int | None, words: int | None) -> list[int]:
        """Places in the pool, best first."""
        batch = SelectionBatch([sentence.length() for sentence in task.pool], count, words)
        rows = list(range(len(task.pool)))
        needed = count or (words or 0) * len(rows) // sum(batch.lengths)
        size = max(self.shortlist or len(rows), CHOICE_PER_PICK * needed)
        seeks = bool(task.focus or (self.seeks_rare and sought_types(task)))
        if seeks or size < len(rows):
            rows, chances = surveyed(task, batch.fixed_cost, seeks)
            if seeks:
                take_likely(task, rows, chances, batch)
        if self.score is None:
            batch.fill(Random(task.seed).sample(rows, len(rows)))
        elif not batch.is_full:
            CHOICES[self.choice](task, sorted(rows[:size]), self.score, batch)
        batch.fill(rows[size:])
        return list(batch.chosen)


def surveyed(task: Round, fixed_cost: int, by_type: bool) -> tuple[list[int], Tensor]:
    """Return the pool's rows, the least sure first, from one pass over it.

    With `by_type`, each row's `View.type_chances` come too.
    """
    scores: dict[int, float] = {}
    chances = torch.zeros(len(task.pool), len(task.types))
    for view in views(task, range(len(task.pool))):
        own = entropy_for_effort(view.chain, fixed_cost).tolist()
        scores.update(zip(view.rows, own, strict=True))
        if by_type:
            chances[list(view.rows)] = view.type_chances.cpu()
    rows = distinct_first(task, scores)
    return rows, chances[rows]


AnyStrategy = str | Strategy | Score

_NAMED = {
    "random": Strategy(None),
    "bald": Strategy(bald_and_entropy, "cover", SHORTLIST, seeks_rare=True),
    "entropy": Strategy(SCORES["chain-entropy"], "cover", SHORTLIST, seeks_rare=True),
    "coverage": Strategy(SCORES["mention"], "cover"),
}


def as_strategy(given: AnyStrategy) -> Strategy:
    """A name is one of `_NAMED`, a score, or a way of choosing and a score: `cover-mnlp`."""
    if isinstance(given, Strategy):
        return given
    if not isinstance(given, str):
        return Strategy(given)
    if given.lower() in _NAMED:
        return _NAMED[given.lower()]
    choice, _, score = given.partition("-")
    if choice.lower() in CHOICES:
        return Strategy(_score(score), choice.lower())
    return Strategy(_score(given))


def _score(name: str) -> Score:
    if name.lower() in SCORES:
        return SCORES[name.lower()]
    if name.endswith(".json"):
        return Policy.load(name)
    if ":" in name:
        score: Score = imported(name, "score")
        if not callable(score):
            raise InputError(f"{name} is not a function")
        return score
    raise InputError(f"no strategy {name!r}; {suggestion(name, [*_NAMED, *SCORES])}")
