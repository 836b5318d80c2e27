"""A project's types and answers at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from episodes.ontology import Entities, Ontology
from episodes.text.records import Record
from episodes.text.sentences import text_key
from episodes.text.windows import sentence_keys

_DIGEST_LENGTH = 64


class Outcome(StrEnum):
    """What an answer did to the labels that its sentence had."""

    SAVED = "saved"
    REPLACED = "replaced"
    """It had others, which were not on show."""
    KEPT = "kept"
    """They stay, and the answer was not saved."""


@dataclass(frozen=True)
class Type:
    id: int
    name: str
    description: str
    roles: Mapping[str, str]
    is_entity: bool = False
    """Whether it is a type of entities in a project of events."""
    fillers: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """For some of its roles, the ids of the entity types that fill them."""


@dataclass(frozen=True)
class Answer:
    request: str
    """For an imported record, the SHA-256 of its content."""
    record: Record
    """With no spans if it was skipped."""

    @property
    def is_imported(self) -> bool:
        return len(self.request) == _DIGEST_LENGTH

    @cached_property
    def sentences(self) -> dict[str, Record]:
        """The record and each of its sentences with their labels, by text key."""
        return {key: self.record.excerpt(*extent) for key, extent in sentence_keys(self.record)}


@dataclass(frozen=True)
class Snapshot:
    """All that is in force: the latest answer for each text, oldest first, by text key."""

    types: Sequence[Type]
    answers: Mapping[str, Answer]
    damaged: Sequence[int] = ()
    """The numbers of the answers that cannot be read."""

    @property
    def described(self) -> Ontology:
        roles = {one.name: one.roles for one in self.types}
        names = {one.id: one.name for one in self.types}
        fillers = {
            one.name: {
                k: [names[id] for id in ids] for k, ids in one.fillers.items() if k in one.roles
            }
            for one in self.types
        }
        entities = Entities(frozenset(one.name for one in self.types if one.is_entity), fillers)
        return Ontology({one.name: one.description for one in self.types}, roles, entities)

    @property
    def labelled(self) -> list[Record]:
        return [one.record for one in self.answers.values() if one.record.labels is not None]

    def labels_of(self, text: str) -> Answer | None:
        """Return the labels in force for a text: its own, or those of a record that it is in."""
        key = text_key(text)
        if (own := self.answers.get(key)) and own.record.labels is not None:
            return own
        for one in reversed(list(self.answers.values())):
            if one.record.labels is not None and key in one.sentences:
                return Answer(one.request, one.sentences[key])
        return None
