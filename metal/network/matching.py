"""The matcher at work on one ontology: its view of candidate triggers and arguments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from episodes.ontology import Ontology
from episodes.text.events import focused
from episodes.text.sentences import Event, Sentence, Span
from metal.encoders.vectors import WordVectors
from metal.inference.backend import Mention
from metal.inference.extractor import Extractor
from metal.network.features import FeatureStore
from metal.network.matcher import Matcher, Placed
from metal.network.structures import Structures


@dataclass(frozen=True)
class Matching:
    finder: Extractor
    """The extractor of the arguments of a trigger whose type is not known."""
    matcher: Matcher
    ontology: Ontology
    vectors: WordVectors

    def type_logits(self, mentions: Sequence[Mention], features: FeatureStore) -> np.ndarray:
        placed = self._place(with_candidates(mentions, self.finder, features))
        return self.matcher.types(placed, self._types).logits.numpy(force=True)

    def role_logits(self, name: str, arguments: Sequence[tuple[Span, Mention]]) -> np.ndarray:
        paths = [_path(*one) for one in arguments]
        owners, number = self._types.structures.owners, sorted(self.ontology).index(name)
        chosen = owners.new_full((len(paths),), number)
        logits = self.matcher.roles(self._place(paths), self._types, chosen).logits
        return logits[:, owners == number].numpy(force=True)

    @cached_property
    def _types(self) -> Placed:
        return self.matcher.place(Structures.of_types(self.ontology, self.vectors), True)

    def _place(self, mentions: Sequence[Mention]) -> Placed:
        return self.matcher.place(Structures.of_mentions(mentions, self.vectors), False)


def with_candidates(
    mentions: Sequence[Mention], finder: Extractor, features: FeatureStore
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
