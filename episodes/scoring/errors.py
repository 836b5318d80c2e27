"""Where predictions differ from the labels, and how."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

from episodes.scoring.spans import Counts, Scores
from episodes.text.records import Record
from episodes.text.schemes import merge_adjacent
from episodes.text.sentences import Event, Span

CONTEXT = 60
"""The characters that are shown on either side of an error."""

Compared = tuple[Record, Sequence[Span]]
"""A labelled record, and what a tagger found in it of the types that were looked for."""


def as_scored(record: Record, found: Sequence[Span]) -> Sequence[Span]:
    """IO tags cannot separate adjacent mentions of one type, so against them those merge."""
    return merge_adjacent(found, record.text) if record.io else found


class Kind(StrEnum):
    MISS = "miss"
    FALSE_POSITIVE = "false positive"
    WRONG_TYPE = "wrong type"
    WRONG_EDGES = "wrong edges"
    WRONG_BOTH = "wrong type and edges"


_FORGIVEN = {
    "exact": (),
    "any edges": (Kind.WRONG_EDGES,),
    "any type": (Kind.WRONG_TYPE,),
    "any overlap": (Kind.WRONG_EDGES, Kind.WRONG_TYPE, Kind.WRONG_BOTH),
}


@dataclass(frozen=True)
class Error:
    kind: Kind
    gold: Span | None
    found: Span | None
    text: str = field(repr=False)
    record: int
    """The place of its record, from 0."""
    event: Span | None = None
    """The trigger, if the spans are arguments."""
    offset: int = 0
    """Where `text` starts in its record's text."""

    @property
    def extent(self) -> tuple[int, int]:
        spans = [one for one in (self.gold, self.found) if one]
        return min(one.start for one in spans), max(one.end for one in spans)

    @property
    def summary(self) -> str:
        sides = (
            f"{self.text[one.start : one.end]!r} as {one.label}" if one else "nothing"
            for one in (self.gold, self.found)
        )
        return "labelled {}, but found {}".format(*sides)

    def to_json(self) -> dict[str, Any]:
        (start, end), row = self.extent, dict[str, Any](record=self.record, kind=str(self.kind))
        for side, span in (("labelled", self.gold), ("found", self.found)):
            row |= {
                f"{side}_text": span and self.text[span.start : span.end],
                f"{side}_type": span and span.label,
                f"{side}_start": span and self.offset + span.start,
                f"{side}_end": span and self.offset + span.end,
            }
        score = self.found.score if self.found else None
        return row | {
            "score": score and round(score, 4),
            "event": self.event and self.event.label,
            "context": self.text[max(start - CONTEXT, 0) : end + CONTEXT],
        }


@dataclass
class ErrorAnalysis:
    """The errors in a file. Those of arguments are listed under the triggers that were found."""

    errors: list[Error] = field(default_factory=list)
    confusion: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)
    """Spans by their labelled and their predicted type, whatever their edges. None is no span."""
    scores: Scores = field(default_factory=Scores)
    roles: Scores = field(default_factory=Scores)
    """Those of arguments, each of which counts only under the right trigger and type."""

    @classmethod
    def of(cls, compared: Mapping[int, Compared]) -> Self:
        """`compared` is by the place of each record in its file."""
        analysis = cls()
        for number, (record, found) in compared.items():
            analysis._add(number, record, found)
        return analysis

    @property
    def partial_matches(self) -> dict[str, Counts]:
        """The scores if some kinds of error are forgiven. Each span matches at most one other."""
        kinds = Counter(one.kind for one in self.errors if one.event is None)
        exact = self.scores.pooled
        return {
            name: Counts(exact.correct + sum(kinds[k] for k in own), exact.predicted, exact.gold)
            for name, own in _FORGIVEN.items()
        }

    def _add(self, number: int, record: Record, found: Sequence[Span]) -> None:
        gold, found = record.labels or (), as_scored(record, found)
        self.scores.add([(gold, found)])
        for kind, truth, guess in matched(gold, found):
            self.confusion[truth.label if truth else None, guess.label if guess else None] += 1
            true, guessed = (
                one.arguments if isinstance(one, Event) else () for one in (truth, guess)
            )
            if kind:
                self.errors.append(Error(kind, truth, guess, record.text, number))
            for own, *spans in () if kind else matched(true, guessed):
                self.errors += (
                    [Error(own, spans[0], spans[1], record.text, number, truth)] if own else []
                )
        if pairs := list(paired_arguments(gold, found)):
            self.roles.add(pairs)


def paired_arguments(
    gold: Sequence[Span], found: Sequence[Span]
) -> Iterator[tuple[Sequence[Span], Sequence[Span]]]:
    """Yield the true and the found arguments under each trigger and type that has any."""
    true, guessed = (
        {
            (e.start, e.end, e.label): e.arguments
            for e in own
            if isinstance(e, Event) and e.arguments
        }
        for own in (gold, found)
    )
    yield from ((true.get(key, ()), guessed.get(key, ())) for key in true | guessed)


def matched(
    gold: Sequence[Span], found: Sequence[Span]
) -> list[tuple[Kind | None, Span | None, Span | None]]:
    """Return each span once, in reading order, with the other side's that is most like it.

    The kind is None where the two agree.
    """
    by_kind: dict[Kind | None, list[tuple[int, int]]] = defaultdict(list)
    for at, other in _overlapping(gold, found):
        by_kind[_kind(gold[at], found[other])].append((at, other))
    truths, guesses = dict(enumerate(gold)), dict(enumerate(found))
    rows: list[tuple[Kind | None, Span | None, Span | None]] = []
    for kind in (None, Kind.WRONG_TYPE, Kind.WRONG_EDGES, Kind.WRONG_BOTH):
        for at, other in by_kind[kind]:
            if at in truths and other in guesses:
                rows.append((kind, truths.pop(at), guesses.pop(other)))
    rows += ((Kind.MISS, one, None) for one in truths.values())
    rows += ((Kind.FALSE_POSITIVE, None, one) for one in guesses.values())
    return sorted(rows, key=lambda row: min(one.start for one in row[1:] if one))


def _kind(gold: Span, found: Span) -> Kind | None:
    if (gold.start, gold.end) == (found.start, found.end):
        return None if gold.label == found.label else Kind.WRONG_TYPE
    return Kind.WRONG_EDGES if gold.label == found.label else Kind.WRONG_BOTH


def _overlapping(gold: Sequence[Span], found: Sequence[Span]) -> Iterator[tuple[int, int]]:
    """Yield the places of the spans that overlap, in one sweep, since a text may have many."""
    sides = (gold, found)
    starts = sorted(
        (s.start, side, at) for side, own in enumerate(sides) for at, s in enumerate(own)
    )
    unclosed: tuple[list[int], list[int]] = ([], [])
    for start, side, at in starts:
        others = unclosed[1 - side]
        others[:] = [one for one in others if sides[1 - side][one].end > start]
        yield from ((one, at) if side else (at, one) for one in others)
        unclosed[side].append(at)
