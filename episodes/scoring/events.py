"""The scores of event extraction. An argument counts only under the right trigger and type."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from episodes.scoring.spans import Counts
from episodes.text.events import Given
from episodes.text.sentences import Event, Span

HITS = (1, 3, 5)


@dataclass
class EventScores:
    entities: Collection[str] = field(default=(), repr=False)
    """The types that are no events, and so are left out."""
    counts: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    _ranks: list[float] = field(default_factory=list, repr=False)
    _right_roles: list[bool] = field(default_factory=list, repr=False)

    def add_all(
        self, gold: Sequence[Sequence[Span]], found: Iterable[Sequence[Sequence[Span]]]
    ) -> None:
        """Add each text's events. `found` has those of all texts for each `Given` in turn."""
        for given, guesses in zip(Given, found, strict=True):
            for pair in zip(gold, guesses, strict=True):
                self.add(given, *([e for e in own if isinstance(e, Event)] for own in pair))

    def add(self, given: Given, gold: Sequence[Event], found: Sequence[Event]) -> None:
        """One text's events, and those that were found with so much of them given."""
        gold = [one for one in gold if one.label not in self.entities]
        if given is not Given.TRIGGERS:
            found = [one for one in found if one.label not in self.entities]
        truth, guesses = _arguments(gold), _arguments(found)
        if given is Given.NOTHING:
            triggers = [{(e.start, e.end, e.label) for e in events} for events in (gold, found)]
            self._count("trigger_{}", *triggers)
            self._count("argument_{}", truth, guesses)
        elif given is Given.TRIGGERS:
            self._ranks += _ranks(gold, found)
        elif given is Given.TYPES:
            self._count("argument_{}_with_gold_triggers", truth, guesses)
        else:
            self._right_roles += (one in guesses for one in truth)

    @property
    def accuracies(self) -> dict[str, float]:
        marks = {f"hit_at_{most}": [rank < most for rank in self._ranks] for most in HITS}
        marks["role_accuracy"] = self._right_roles
        return {name: 100 * fmean(values) for name, values in marks.items() if values}

    @property
    def headlines(self) -> dict[str, float]:
        return {**{f"{name}_f1": one.f1 for name, one in self.counts.items()}, **self.accuracies}

    def to_json(self) -> dict[str, Any]:
        return {**{name: one.to_json() for name, one in self.counts.items()}, **self.accuracies}

    def _count(self, name: str, gold: set[Any], found: set[Any]) -> None:
        """The last of each tuple is its label, which identification leaves out."""
        places = [{one[:-1] for one in items} for items in (gold, found)]
        for kind, (truth, guess) in {
            "identification": places,
            "classification": (gold, found),
        }.items():
            before = self.counts[name.format(kind)]
            self.counts[name.format(kind)] = Counts(
                before.correct + len(truth & guess),
                before.predicted + len(guess),
                before.gold + len(truth),
            )


def _ranks(gold: Sequence[Event], found: Sequence[Event]) -> Iterator[float]:
    """From 0. A trigger's other true types do not count against the rank of one."""
    rankings = {(event.start, event.end): event.ranking for event in found}
    for event in gold:
        place = event.start, event.end
        others = {one.label for one in gold if (one.start, one.end) == place} - {event.label}
        names = [name for name, _ in rankings.get(place, ()) if name not in others]
        yield names.index(event.label) if event.label in names else float("inf")


def _arguments(events: Iterable[Event]) -> set[tuple[Hashable, ...]]:
    return {
        (event.start, event.end, event.label, one.start, one.end, one.label)
        for event in events
        for one in event.arguments
    }
