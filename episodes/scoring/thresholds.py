"""Precision and recall at each threshold, and the threshold that a goal for one of them needs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from episodes.errors import InputError
from episodes.scoring.errors import Compared, as_scored
from episodes.scoring.spans import Counts
from episodes.text.records import Record
from episodes.text.sentences import Span, in_order

LOWEST = 0.01
"""Under this threshold, the search for spans would grow long and find only noise."""

Curve = dict[float, Counts]
"""The scores at each threshold, in hundredths."""


def curve(compared: Iterable[Compared]) -> Curve:
    """`compared` must be tagged at `LOWEST`.

    Spans are kept the likeliest first, so those above any higher threshold are among them.
    """
    gold, steps = 0, list[tuple[float, int, int]]()
    for record, found in compared:
        truth = {(one.start, one.end, one.label) for one in record.labels or ()}
        gold += len(truth)
        steps += _steps(record, truth, sorted(found, key=lambda one: -(one.score or 0)))
    scores, correct, predicted = np.array(steps).reshape(-1, 3).T
    thresholds = (at / 100 for at in range(round(100 * LOWEST), 100))
    return {
        one: Counts(int(correct[scores > one].sum()), int(predicted[scores > one].sum()), gold)
        for one in thresholds
    }


def _steps(
    record: Record, truth: set[tuple[int, int, str]], likeliest_first: Sequence[Span]
) -> Iterator[tuple[float, int, int]]:
    """Yield each span's score, and what it adds to the correct and to the predicted spans."""
    correct = predicted = 0
    for at, span in enumerate(likeliest_first):
        if not record.io:
            yield span.score or 0, (span.start, span.end, span.label) in truth, 1
            continue
        kept = as_scored(record, in_order(likeliest_first[: at + 1]))
        right = sum((one.start, one.end, one.label) in truth for one in kept)
        yield span.score or 0, right - correct, len(kept) - predicted
        correct, predicted = right, len(kept)


@dataclass(frozen=True)
class Goal:
    measure: str
    """ "recall" or "precision"."""
    percent: float

    @classmethod
    def of(cls, recall: float | None, precision: float | None) -> Self | None:
        """Either may be a share, such as 0.9, or a percentage."""
        if recall is not None and precision is not None:
            raise InputError("one is traded for the other, so ask for a recall or a precision")
        measure, value = ("precision", precision) if recall is None else ("recall", recall)
        if value is not None and not 0 < value <= 100:
            raise InputError(f"the {measure} is a percentage such as 90, not {value:g}")
        return None if value is None else cls(measure, round(value * (100 if value <= 1 else 1), 6))

    def reached(self, counts: Counts) -> float:
        return counts.recall if self.measure == "recall" else counts.precision

    def threshold(self, scores: Curve) -> float:
        """Return the one that meets it, or else comes nearest, and costs the other measure least.

        Of equals it is the middle one, which leaves new text a margin.
        """

        def merit(one: float) -> tuple[float, float]:
            other = scores[one].precision if self.measure == "recall" else scores[one].recall
            return min(self.reached(scores[one]), self.percent), other

        best = max(map(merit, scores))
        equals = [one for one in scores if merit(one) == best]
        return equals[len(equals) // 2]
