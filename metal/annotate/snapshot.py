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
    texts: Mapping[str, Answers]
    """By text key, the one that was answered last at the end."""
    damaged: Sequence[int] = ()
    """The numbers of the answers that cannot be read."""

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

    @cached_property
    def labellers(self) -> dict[str, str]:
        """Their names, by those names with no letter case."""
        names = {one.labeller for answers in self.texts.values() for one in answers.log}
        return {name.casefold(): name for name in sorted(names)}

    def labels_of(self, text: str) -> Answers | None:
        """Return a text's own answers, or else that of a record that it is in, if with labels."""
        if (own := self.texts.get(key := text_key(text))) and own.standing:
            return own
        holder = self._holders.get(key)
        return Answers([replace(holder, record=holder.sentences[key])]) if holder else None

    def is_answered(self, key: str) -> bool:
        return key in self.texts or key in self._holders or key in self._skipped

    @cached_property
    def _holders(self) -> dict[str, Answer]:
        return {key: one for one in self.in_force for key in one.sentences}

    @cached_property
    def _skipped(self) -> set[str]:
        skips = (one.in_force for one in self.texts.values() if not one.standing)
        return {key for one in skips for key in one.sentences}
