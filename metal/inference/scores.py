"""What every learner, student and back end gives for a batch of windows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from episodes.text.sentences import Span


@dataclass(frozen=True)
class SpanScores:
    windows: int
    places: np.ndarray
    """[spans, 3] Each candidate's window, and its start and end in that window's units."""
    probabilities: np.ndarray
    """[spans, types] That it is a span of each type."""

    @classmethod
    def of(
        cls, starts: np.ndarray, ends: np.ndarray, probabilities: np.ndarray, lengths: Sequence[int]
    ) -> SpanScores:
        """`starts` and `ends` count all the units of a batch, whose windows have these lengths."""
        firsts = np.cumsum([0, *lengths[:-1]])
        rows = np.searchsorted(firsts, starts, "right") - 1
        places = np.stack([rows, starts - firsts[rows], ends - firsts[rows]], 1)
        return cls(len(lengths), places, probabilities)

    def above(self, bars: float | np.ndarray, types: Sequence[str]) -> list[list[Span]]:
        """Return each window's spans that are above their type's bar, the likeliest first."""
        rows, kinds = np.nonzero(self.probabilities > bars)
        scores = self.probabilities[rows, kinds].clip(max=1)
        order = np.argsort(-scores, kind="stable")
        columns = (
            *self.places[rows[order]].T.tolist(),
            kinds[order].tolist(),
            scores[order].tolist(),
        )
        found: list[list[Span]] = [[] for _ in range(self.windows)]
        for window, start, end, kind, score in zip(*columns, strict=True):
            found[window].append(Span(start, end, types[kind], score))
        return found

    def likelier_than(self, floor: float) -> SpanScores:
        kept = self.probabilities.max(1) > floor
        return SpanScores(self.windows, self.places[kept], self.probabilities[kept])

    def candidates(self) -> Iterator[tuple[int, Span]]:
        """Yield each one's window, and its span with no label."""
        return ((window, Span(start, end, "")) for window, start, end in self.places.tolist())
