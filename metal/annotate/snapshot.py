"""A project's types and answers at one moment."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from episodes.ontology import Ontology
from episodes.text.records import Record
from episodes.text.sentences import text_key
from metal.annotate.answers import Answer, Answers, Kind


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
    is_removed: bool = False
    former_roles: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Snapshot:
    types: Sequence[Type]
    described: Ontology
    texts: Mapping[str, Answers] = field(default_factory=dict)
    """By text key, the one that was answered last at the end."""
    damaged: Sequence[int] = ()
    """The numbers of the answers that cannot be read."""
    labellers: Mapping[str, str] = field(default_factory=dict)
    """Their names, by those names with no letter case."""
    holders: Mapping[str, str] = field(default_factory=dict)
    """For each sentence of an answer, that answer's key. One with labels goes before a skip."""

    def extended(self, added: Mapping[int, Answer | None]) -> Snapshot:
        """Return it with these later answers, by number. None is one that is damaged."""
        texts, labellers, holders = {**self.texts}, {**self.labellers}, {**self.holders}
        for one in filter(None, added.values()):
            texts[one.key] = Answers([*texts.pop(one.key, Answers([])).log, one])
            labellers.setdefault(one.labeller.casefold(), one.labeller)
            holders.update(
                (k, one.key) for k in one.sentences if not (one.is_skip and k in holders)
            )
        damaged = [*self.damaged, *(number for number, one in added.items() if one is None)]
        return Snapshot(self.types, self.described, texts, damaged, labellers, holders)

    @cached_property
    def in_force(self) -> list[Answer]:
        """Those with labels."""
        return [one.in_force for one in self.texts.values() if one.standing]

    @cached_property
    def by_people(self) -> list[Answer]:
        return [one for one in self.in_force if one.kind is not Kind.MODEL]

    @property
    def labelled(self) -> list[Record]:
        return [one.record for one in self.in_force]

    @cached_property
    def mentions(self) -> Counter[str]:
        return Counter(span.label for one in self.in_force for span in one.record.labels or ())

    def labels_of(self, text: str) -> Answers | None:
        """Return a text's own answers, or else that of a record that it is in, if with labels."""
        if (own := self.texts.get(key := text_key(text))) and own.standing:
            return own
        whole = self.texts.get(self.holders.get(key, key))
        if whole and whole.standing and (part := whole.in_force.sentences.get(key)):
            return Answers([replace(whole.in_force, record=part)])
        return None

    def is_answered(self, key: str) -> bool:
        return key in self.holders
