"""The structure matcher at work on one ontology: its view of candidate triggers and arguments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Protocol, Self

import numpy as np

from episodes.ontology import Ontology
from episodes.text.events import focused
from episodes.text.sentences import Event, Sentence, Span
from metal.inference.backend import Features
from metal.inference.extractor import Extractor

Mention = tuple[Sentence, Event]
ANY_ROLE = {"participant": ""}
"""Under this name, the learner of arguments finds those of a trigger whose type is not known."""
_NEAR = 2


class Relation(IntEnum):
    """All that can be told of a link without a parser: where the argument lies."""

    SELF = 0
    MODIFIER = 1
    SUBJECT = 2
    FRONTED = 3
    OBJECT = 4
    OBLIQUE = 5


_OF_AMR = {":arg0": Relation.SUBJECT, ":arg1": Relation.OBJECT, ":domain": Relation.SUBJECT}
_OF_AMR |= dict.fromkeys((":mod", ":poss", ":quant", ":degree"), Relation.MODIFIER)


def relation(trigger: Span, argument: Span) -> Relation:
    """An argument from a graph has its AMR relation as its label."""
    if argument.label.startswith(":"):
        return _OF_AMR.get(argument.label.casefold(), Relation.OBLIQUE)
    if argument.overlaps(trigger):
        return Relation.SELF
    if argument.start >= trigger.end:
        return Relation.OBJECT if argument.start == trigger.end else Relation.OBLIQUE
    gap = trigger.start - argument.end
    return Relation.FRONTED if gap > _NEAR else Relation.SUBJECT if gap else Relation.MODIFIER


@dataclass(frozen=True)
class Tuples:
    """Heads and what is linked to them, each read in two ways, as a back end's word vectors."""

    heads: Sequence[Any]
    """For each trigger, its words in their sentence, and then alone."""
    links: Sequence[Any]
    """For each argument, all its words, and then its first."""
    numbers: Sequence[tuple[int, Relation]]
    """For each link, its head and its relation."""

    @classmethod
    def of(cls, mentions: Sequence[Mention], vectors: Any) -> Self:
        rows = vectors.lookup([one for one, _ in mentions])
        alone = vectors.phrases(
            [one.part(event.start, event.end).with_spans() for one, event in mentions]
        )
        heads: list[Any] = []
        links: list[Any] = []
        numbers = []
        for at, (_, event) in enumerate(mentions):
            heads += rows[at][event.start : event.end], alone[at]
            for one in event.arguments:
                links += rows[at][one.start : one.end], rows[at][one.start : one.start + 1]
                numbers.append((at, relation(event, one)))
        return cls(heads, links, numbers)


class PlacedTypes(Protocol):
    """A matcher that has placed an ontology's types and roles, in the order of their names."""

    def type_logits(self, tuples: Tuples) -> np.ndarray:
        """[heads, types + 1] The last is that of no listed type."""

    def role_logits(self, tuples: Tuples, name: str) -> np.ndarray:
        """[links, roles] For the roles of the type so named."""


@dataclass(frozen=True)
class Matching:
    finder: Extractor
    """The extractor of the arguments of a trigger whose type is not known."""
    types: PlacedTypes
    vectors: Any

    def type_logits(
        self, mentions: Sequence[Mention], features: Features, structure: bool
    ) -> np.ndarray:
        """Without `structure`, a trigger's arguments play no part."""
        own = with_candidates(mentions, self.finder, features) if structure else mentions
        return self.types.type_logits(Tuples.of(own, self.vectors))

    def role_logits(self, name: str, arguments: Sequence[tuple[Span, Mention]]) -> np.ndarray:
        paths = [_path(*one) for one in arguments]
        return self.types.role_logits(Tuples.of(paths, self.vectors), name)


def role_columns(ontology: Ontology, name: str) -> slice:
    """Return where this type's roles are among those of all types."""
    start = sum(len(roles) for other, roles in ontology.roles.items() if other < name)
    return slice(start, start + len(ontology.roles[name]))


def with_candidates(
    mentions: Sequence[Mention], finder: Extractor, features: Features
) -> list[Mention]:
    """Return each trigger with what may be its arguments: a graph's, or else the finder's."""
    found = finder.extract(features, [focused(*one) for one in mentions])
    return [
        (sentence, replace(event, arguments=_linked(sentence, event, spans)))
        for (sentence, event), spans in zip(mentions, found, strict=True)
    ]


def _linked(sentence: Sentence, event: Event, default: tuple[Span, ...] = ()) -> tuple[Span, ...]:
    return next((one.arguments for one in sentence.links if one.start == event.start), default)


def _path(span: Span, mention: Mention) -> Mention:
    """Return the trigger with this one argument, labelled with its relation in a graph, if any."""
    relation = next((one.label for one in _linked(*mention) if one.overlaps(span)), "")
    return mention[0], replace(mention[1], arguments=(replace(span, label=relation),))
