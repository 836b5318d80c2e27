"""Exact-match span F1: pooled, per episode and per type, with 95% intervals."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import sqrt
from statistics import fmean, stdev
from typing import Any

import numpy as np

from episodes.text.schemes import merge_adjacent
from episodes.text.sentences import Sentence, Span

_Z95 = 1.96
_CALIBRATION_BINS = 10


@dataclass(frozen=True, slots=True)
class Counts:
    """Span counts, and the percentages that follow from them."""

    correct: int = 0
    predicted: int = 0
    gold: int = 0

    @property
    def precision(self) -> float:
        return 100 * self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return 100 * self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 200 * self.correct / max(self.predicted + self.gold, 1)

    def to_json(self) -> dict[str, Any]:
        names = ("f1", "precision", "recall", "gold", "predicted")
        return {name: getattr(self, name) for name in names}


@dataclass
class Scores:
    """A tally over independent units: episodes, or the records of one test file."""

    units: list[Counts] = field(default_factory=list)
    _correct: Counter[str] = field(default_factory=Counter, repr=False)
    _predicted: Counter[str] = field(default_factory=Counter, repr=False)
    _gold: Counter[str] = field(default_factory=Counter, repr=False)
    _excess: dict[int, float] = field(default_factory=dict, repr=False)
    """For each bin of scores, their sum less the number that were right."""

    def add(self, pairs: Iterable[tuple[Sequence[Span], Sequence[Span]]]) -> None:
        """Count one unit, given the gold and the predicted spans of each of its texts."""
        correct = predicted = gold = 0
        for gold_spans, predicted_spans in pairs:
            truth = {(span.start, span.end, span.label) for span in gold_spans}
            guess = {(span.start, span.end, span.label) for span in predicted_spans}
            self._correct.update(label for _, _, label in truth & guess)
            self._predicted.update(label for _, _, label in guess)
            self._gold.update(label for _, _, label in truth)
            for span in predicted_spans:
                if span.score is not None:
                    at = min(int(span.score * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)
                    is_right = (span.start, span.end, span.label) in truth
                    self._excess[at] = self._excess.get(at, 0) + span.score - is_right
            correct += len(truth & guess)
            predicted += len(guess)
            gold += len(truth)
        self.units.append(Counts(correct, predicted, gold))

    def add_sentences(self, gold: Iterable[Sentence], predicted: Iterable[Sequence[Span]]) -> None:
        """Count one unit. Against IO gold, adjacent predictions of one type merge."""
        self.add(
            (one.spans, checkable(merge_adjacent(spans) if one.io else spans, one.unchecked))
            for one, spans in zip(gold, predicted, strict=True)
        )

    @property
    def pooled(self) -> Counts:
        return Counts(self._correct.total(), self._predicted.total(), self._gold.total())

    @property
    def f1(self) -> float:
        return self.pooled.f1

    @property
    def per_type(self) -> dict[str, Counts]:
        return {
            name: Counts(self._correct[name], self._predicted[name], self._gold[name])
            for name in sorted(self._gold | self._predicted)
        }

    @property
    def f1_by_unit(self) -> list[float]:
        """A value for each unit, with the mean and the error of pooled F1: the delta method."""
        sizes = [unit.predicted + unit.gold for unit in self.units]
        f1, scale = self.f1, fmean(sizes or [0]) or 1
        return [
            f1 + (200 * unit.correct - f1 * size) / scale
            for unit, size in zip(self.units, sizes, strict=True)
        ]

    @property
    def f1_interval(self) -> tuple[float, float]:
        """A few units that all score alike would show no error, so it is at least Wilson's."""
        low, high = _percent_interval(self.f1_by_unit)
        least, most = _wilson_interval(self.pooled)
        return min(low, least), max(high, most)

    @property
    def calibration_error(self) -> float:
        """The mean gap, in points, between spans' scores and how often such spans are right."""
        return 100 * sum(map(abs, self._excess.values())) / max(self._predicted.total(), 1)

    @property
    def episode_mean_f1(self) -> float:
        return fmean([unit.f1 for unit in self.units] or [0])

    def to_json(self) -> dict[str, Any]:
        return {
            **self.pooled.to_json(),
            "f1_interval": self.f1_interval,
            "episode_mean_f1": self.episode_mean_f1,
            "episode_mean_f1_interval": _percent_interval([unit.f1 for unit in self.units]),
            "calibration_error": self.calibration_error,
            "per_type": {name: counts.to_json() for name, counts in self.per_type.items()},
        }


def checkable(spans: Iterable[Span], unchecked: frozenset[str]) -> list[Span]:
    """A prediction of a type that the labeller did not look for is neither right nor wrong."""
    return [span for span in spans if span.label not in unchecked]


def margin_of_error(values: Sequence[float]) -> float:
    """Half the width of a 95% interval around the mean, by Student's t."""
    if len(values) < 2:
        return float("inf")
    return _t95(len(values) - 1) * stdev(values) / sqrt(len(values))


def _t95(freedom: int) -> float:
    """SciPy is too large for the light install. The angle of t / √n has density cos^(n - 1)."""
    edges = np.linspace(0, min(np.pi / 2, 12 / sqrt(freedom)), 20_001)
    below = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return sqrt(freedom) * float(np.tan(np.interp(0.95 * below[-1], below, edges[1:])))


def _wilson_interval(counts: Counts) -> tuple[float, float]:
    """That of J, the share of gold or predicted spans that are both. F1 is 2J / (1 + J)."""
    right, spans = counts.correct, counts.gold + counts.predicted - counts.correct
    spread = _Z95 * sqrt(right * (1 - right / max(spans, 1)) + _Z95**2 / 4)
    shares = ((right + _Z95**2 / 2 + one) / (spans + _Z95**2) for one in (-spread, spread))
    low, high = (min(max(200 * share / (1 + share), 0.0), 100.0) for share in shares)
    return low, high


def _percent_interval(values: Sequence[float]) -> tuple[float, float]:
    mean, margin = fmean(values or [0]), margin_of_error(values)
    return max(mean - margin, 0.0), min(mean + margin, 100.0)
