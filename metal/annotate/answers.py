"""What several labellers have said of one text, and which of it is in force."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

from episodes.text.records import MODEL_LABELLED, Record
from episodes.text.sentences import Span, text_key
from episodes.text.windows import sentence_keys

LABELLED_BY, MODEL_PREFIX = "labelled_by", "model:"
_CREDITS = (LABELLED_BY, MODEL_LABELLED, "reviewed_by", "disputed", "other_answers")


class Kind(StrEnum):
    ANSWER = "answer"
    """A person's, given with nobody else's on show."""
    REVIEW = "review"
    """A person's, given with all earlier ones on show. It takes their place."""
    IMPORT = "import"
    MODEL = "model"


@dataclass(frozen=True, eq=False)
class Answer:
    request: str
    """For an imported record, the SHA-256 of its content."""
    record: Record
    """With no spans if it was skipped."""
    labeller: str = ""
    kind: Kind = Kind.ANSWER
    number: int = 0
    """Its place in the project's log, once it is saved."""

    @cached_property
    def key(self) -> str:
        return text_key(self.record.text)

    @property
    def is_skip(self) -> bool:
        return self.record.labels is None

    @cached_property
    def sentences(self) -> dict[str, Record]:
        """The record and each of its sentences with their labels, by text key."""
        return {key: self.record.excerpt(*extent) for key, extent in sentence_keys(self.record)}

    def labels_beside(self, other: Answer) -> set[Span]:
        """Return its labels of the types that both looked for."""
        unchecked = self.record.unchecked | other.record.unchecked
        return {one for one in self.record.labels or () if one.label not in unchecked}

    def agrees_with(self, other: Answer) -> bool:
        return self.labels_beside(other) == other.labels_beside(self)


@dataclass(frozen=True)
class Answers:
    log: Sequence[Answer]
    """The oldest first, without those that were undone."""

    @cached_property
    def standing(self) -> list[Answer]:
        """Each labeller's latest labels since the last review. A model's give way to a person's."""
        start = max((at for at, one in enumerate(self.log) if one.kind is Kind.REVIEW), default=0)
        labelled = latest_labels(self.log[start:])
        return [one for one in labelled if one.kind is not Kind.MODEL] or labelled

    @cached_property
    def in_force(self) -> Answer:
        """The first labeller's, so that none undoes another's work, or one checked for more."""
        return min(self.standing, key=lambda one: len(one.record.unchecked), default=self.log[-1])

    @cached_property
    def is_disputed(self) -> bool:
        return not all(map(self.in_force.agrees_with, self.standing))

    @cached_property
    def waits_for_review(self) -> bool:
        return self.in_force.kind is Kind.MODEL and not self.in_force.is_skip

    def credited(self) -> Record:
        """Return the record in force, with fields that say who labelled it, as far as is known."""
        own, named = self.in_force, [one for one in latest_labels(self.log) if one.labeller]
        others = [
            {LABELLED_BY: one.labeller, **_labels_json(one.record)}
            for one in named
            if not one.agrees_with(own)
        ]
        values = (
            [one.labeller for one in named if one.agrees_with(own)],
            own.kind is Kind.MODEL,
            own.kind is Kind.REVIEW and own.labeller,
            self.is_disputed,
            others,
        )
        credits = {name: one for name, one in zip(_CREDITS, values, strict=True) if one}
        kept = own.record if own.kind is Kind.IMPORT else uncredited(own.record)
        return replace(kept, fields={**kept.fields, **credits})


def latest_labels(log: Iterable[Answer]) -> list[Answer]:
    """Return each labeller's latest answer, unless it is a skip, in the order that they came in."""
    return [one for one in {one.labeller: one for one in log}.values() if not one.is_skip]


def uncredited(record: Record) -> Record:
    return replace(record, fields={k: v for k, v in record.fields.items() if k not in _CREDITS})


def _labels_json(record: Record) -> dict[str, Any]:
    name = "events" if record.is_by_events else "spans"
    return {name: record.to_json()[name]}
