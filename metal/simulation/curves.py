"""Learning curves: F1 against labelled words, for each strategy over the same runs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from random import Random
from statistics import fmean
from typing import Any

from episodes.scoring.spans import margin_of_error

BASELINE = "random"
_RESAMPLES = 1000


@dataclass(frozen=True)
class Point:
    strategy: str
    run: int
    budget: int
    words: int
    """Those labelled, which never exceed the budget."""
    f1: float


@dataclass(frozen=True)
class Curves:
    points: Sequence[Point]
    types: Sequence[Sequence[str]]
    """Those of each run."""
    overlap: list[dict[str, Any]]

    @property
    def strategies(self) -> list[str]:
        return list(dict.fromkeys(point.strategy for point in self.points))

    @property
    def budgets(self) -> list[int]:
        return sorted({point.budget for point in self.points})

    def f1(self, strategy: str) -> list[list[float]]:
        """For each budget, the F1 of each run."""
        own = [point for point in self.points if point.strategy == strategy]
        return [[one.f1 for one in own if one.budget == budget] for budget in self.budgets]

    def words_to_match(self, strategy: str, runs: Sequence[int] | None = None) -> float | None:
        """Where the mean curve first reaches random's last F1; None if never, or with no random.

        It interpolates between budgets, and is never less than the first.
        """
        if BASELINE not in self.strategies:
            return None
        runs = runs or range(len(self.types))
        goal = fmean(self.f1(BASELINE)[-1][run] for run in runs)
        means = [fmean(scores[run] for run in runs) for scores in self.f1(strategy)]
        if means[0] >= goal:
            return self.budgets[0]
        for (start, low), (end, high) in pairwise(zip(self.budgets, means, strict=True)):
            if high >= goal:
                return start + (end - start) * (goal - low) / (high - low)
        return None

    def words_interval(self, strategy: str) -> tuple[float | None, float | None]:
        """95%, by a bootstrap over runs. None stands for more than the last budget."""
        random, runs = Random(0), range(len(self.types))
        draws = (random.choices(runs, k=len(runs)) for _ in range(_RESAMPLES))
        found = [self.words_to_match(strategy, draw) for draw in draws]
        found.sort(key=lambda words: words or float("inf"))
        return found[_RESAMPLES // 40], found[-_RESAMPLES // 40]

    def to_json(self) -> dict[str, Any]:
        has_spread = len(self.types) > 1
        strategies = {
            name: {
                "f1": list(map(fmean, self.f1(name))),
                "f1_margin": list(map(margin_of_error, self.f1(name))) if has_spread else None,
                "words_to_match_random": self.words_to_match(name),
                "words_interval": self.words_interval(name) if has_spread else None,
            }
            for name in self.strategies
        }
        return {
            "words": self.budgets,
            "strategies": strategies,
            "types": self.types,
            "points": list(map(asdict, self.points)),
            "overlap": self.overlap,
        }
