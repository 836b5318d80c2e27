"""From errors on held-out labels to those on a pool, which may be easier or harder.

It is a ratio estimator (Cochran 1977). A tagger errs where its scores show doubt, so the labels
give the errors for each unit of doubt, and the pool gives the doubt.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from episodes.scoring.errors import Compared
from episodes.scoring.spans import Counts

_LEAST_DOUBT = 0.1
"""Even the surest span may be wrong, or be labelled in another way."""


@dataclass(frozen=True)
class Candidates:
    """The spans found in some text at the lowest threshold. Each array is [spans]."""

    labels: np.ndarray
    scores: np.ndarray
    thresholds: np.ndarray

    @classmethod
    def of(cls, parts: Iterable[tuple[Iterable[Compared], Mapping[str, float]]]) -> Self:
        """Each part has the thresholds of the tagger that found it."""
        rows = [
            (span.label, span.score or 0, thresholds[span.label])
            for compared, thresholds in parts
            for _, found in compared
            for span in found
        ]
        return cls(*(np.array([row[at] for row in rows]) for at in range(3)))

    def of_type(self, name: str) -> Candidates:
        own = np.array([label == name for label in self.labels], bool)
        return Candidates(self.labels[own], self.scores[own], self.thresholds[own])

    def doubts(self, threshold: float | None) -> tuple[int, float, float]:
        """Return the spans reported, the doubt in them, and that with the scores of the others."""
        reported = self.scores > (threshold or self.thresholds)
        doubt = float((1 + _LEAST_DOUBT - self.scores[reported]).sum())
        return int(reported.sum()), doubt, doubt + float(self.scores[~reported].sum())


def projected(
    counts: Counts, held: Candidates, pool: Candidates, threshold: float | None = None
) -> Counts:
    """Return the counts to expect on `pool`, given the true ones on `held`."""
    _, held_reported, held_all = held.doubts(threshold)
    reported, in_reported, in_all = pool.doubts(threshold)
    # The ones stand for scores that mean what they say, where the labels show little.
    false = in_reported * (counts.predicted - counts.correct + 1) / (held_reported + 1)
    missed = in_all * (counts.gold - counts.correct + 1) / (held_all + 1)
    correct = max(round(reported - false), 0)
    return Counts(correct, reported, correct + round(missed))
