"""The scores of event extraction. An argument counts only under the right trigger and type."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from episodes.scoring import Counts
from episodes.sentences import Event

HITS = (1, 3, 5)


@dataclass
class EventScores:
    """Each method takes one text's gold events, and those that were found with so much given."""

    counts: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    _ranks: list[float] = field(default_factory=list, repr=False)
    _right_roles: list[bool] = field(default_factory=list, repr=False)

    def add_found(self, gold: Sequence[Event], found: Sequence[Event]) -> None:
        triggers = [{(e.start, e.end, e.label) for e in events} for events in (gold, found)]
        self._count("trigger_{}", *triggers)
        self._count("argument_{}", _arguments(gold), _arguments(found))

    def add_given_triggers(self, gold: Sequence[Event], found: Sequence[Event]) -> None:
        """A trigger's other true types do not count against the rank of one."""
        rankings = {(event.start, event.end): event.ranking for event in found}
        for event in gold:
            place = event.start, event.end
            others = {one.label for one in gold if (one.start, one.end) == place} - {event.label}
            names = [name for name, _ in rankings.get(place, ()) if name not in others]
            self._ranks.append(names.index(event.label) if event.label in names else float("inf"))

    def add_given_types(self, gold: Sequence[Event], found: Sequence[Event]) -> None:
        self._count("argument_{}_with_gold_triggers", _arguments(gold), _arguments(found))

    def add_given_arguments(self, gold: Sequence[Event], found: Sequence[Event]) -> None:
        guesses = _arguments(found)
        self._right_roles += (one in guesses for one in _arguments(gold))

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


def _arguments(events: Iterable[Event]) -> set[tuple[Hashable, ...]]:
    return {
        (event.start, event.end, event.label, one.start, one.end, one.label)
        for event in events
        for one in event.arguments
    }
