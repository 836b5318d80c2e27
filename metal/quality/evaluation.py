"""The result of scoring a model on episodes, or a tagger on labelled records."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from episodes.scoring.events import EventScores
from episodes.scoring.report import ErrorReport
from episodes.scoring.spans import Scores


@dataclass(frozen=True)
class Evaluation:
    scores: Scores = field(repr=False)
    overlap: list[dict[str, Any]]
    """The types and the number of sentences that the task shares with each training corpus."""
    words_per_second: float
    predictions: Sequence[list[list[str]]] = field(default=(), repr=False)
    """For each episode, the BIO tags of each query sentence."""
    events: EventScores | None = field(default=None, repr=False)
    """For events, whose `scores` are those of their triggers."""
    errors: ErrorReport | None = field(default=None, repr=False)

    @property
    def f1(self) -> float:
        return self.scores.f1

    def to_json(self) -> dict[str, Any]:
        counts = {"episodes": len(self.predictions)} if self.predictions else {}
        events = {"events": self.events.to_json()} if self.events else {}
        return {**self.scores.to_json(), **counts, **events, "overlap": self.overlap}
