"""From scored spans to the spans that are reported."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Any, Self

import numpy as np

from episodes.ontology import Ontology
from episodes.text.lexicon import Lexicon
from episodes.text.sentences import Sentence, Span, count_types, in_order, without_overlaps
from metal.inference.scores import SpanScores


@dataclass(frozen=True)
class Decoding:
    """A task's types, and the ways in which its spans may overlap: those that its examples show."""

    types: tuple[str, ...]
    """In the order of their names, as the columns of `SpanScores` are."""
    overlaps: frozenset[tuple[str, str, str]] = frozenset()
    """Two labels, and how their spans lie: "same", "holds", "within" or "crosses"."""
    shown: frozenset[str] = frozenset()
    """The types that have an example."""
    weights: tuple[float, ...] = ()
    """If there are any, they decide between the types that fit one span."""
    thresholds: Mapping[str, float] = field(default_factory=dict)
    """Those that a user has set, in the place of the model's."""
    lexicon: Lexicon = field(default_factory=Lexicon)

    @classmethod
    def of(cls, types: Iterable[str], examples: Sequence[Sentence] = ()) -> Self:
        pairs = (pair for one in examples if not one.is_flat for pair in permutations(one.spans, 2))
        overlaps = frozenset(_overlap(a, b) for a, b in pairs if a.overlaps(b))
        lexicon = types.lexicon if isinstance(types, Ontology) else Lexicon()
        return cls(
            tuple(sorted(types)), overlaps, frozenset(count_types(examples)), lexicon=lexicon
        )

    @classmethod
    def restore(cls, types: Iterable[str], facts: Mapping[str, Any]) -> Self:
        overlaps = frozenset(map(tuple, facts["overlaps"]))
        own = frozenset(facts["shown"]), tuple(facts["weights"]), facts["thresholds"]
        return cls(tuple(sorted(types)), overlaps, *own, Lexicon.restore(facts.get("lexicon", {})))

    def facts(self) -> dict[str, Any]:
        return {
            "overlaps": sorted(self.overlaps),
            "shown": sorted(self.shown),
            "weights": self.weights,
            "thresholds": self.thresholds,
            "lexicon": self.lexicon.facts(),
        }

    @property
    def unshown(self) -> np.ndarray:
        """[types] True for those with no example."""
        return np.array([name not in self.shown for name in self.types])

    def decode(self, scores: SpanScores, bars: float | np.ndarray) -> list[tuple[Span, ...]]:
        """Return each window's spans above their type's bar."""
        if self.weights:
            own = scores.probabilities
            weighed = own * self.weights
            # A span stays as likely as it was, whichever type it gets.
            scale = own.max(1) / weighed.max(1).clip(min=1e-30)
            scores = replace(scores, probabilities=weighed * scale[:, None])
        return list(map(self.compatible, scores.above(bars, self.types)))

    def compatible(self, by_priority: Sequence[Span]) -> tuple[Span, ...]:
        """Return, in reading order, each span that may stand beside those kept before it."""
        if not self.overlaps:
            return without_overlaps(by_priority)
        kept: list[Span] = []
        for span in by_priority:
            if all(_overlap(span, one) in self.overlaps for one in kept if one.overlaps(span)):
                kept.append(span)
        return in_order(kept)


def _overlap(one: Span, other: Span) -> tuple[str, str, str]:
    holds = one.start <= other.start and other.end <= one.end
    within = other.start <= one.start and one.end <= other.end
    return one.label, other.label, ("crosses", "holds", "within", "same")[holds + 2 * within]
