"""Events as spans. Their arguments are one more tagging task: a sentence for each trigger."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any

from episodes.text.sentences import Event, Sentence, Span, in_order


class Given(StrEnum):
    """How much of each event a text comes with."""

    NOTHING = "nothing"
    TRIGGERS = "triggers"
    TYPES = "types"
    ARGUMENTS = "arguments"

    def of(self, sentence: Sentence) -> Sentence:
        """With no more of its labels than this."""
        events = []
        for one in sentence.spans if self is not Given.NOTHING else ():
            known = one.arguments if self is Given.ARGUMENTS and isinstance(one, Event) else ()
            label = "" if self is Given.TRIGGERS else one.label
            events.append(
                Event(one.start, one.end, label, None, tuple(replace(a, label="") for a in known))
            )
        return sentence.with_spans(merged(events))


def merged(events: Iterable[Event]) -> tuple[Event, ...]:
    """In reading order, with one event for each trigger and type, which has all their arguments."""
    alike: dict[tuple[int, int, str], list[Event]] = {}
    for event in events:
        alike.setdefault(_place(event), []).append(event)

    def joined(group: list[Event]) -> Event:
        arguments = {_place(one): one for event in group for one in event.arguments}
        return replace(group[0], arguments=tuple(arguments[key] for key in sorted(arguments)))

    return tuple(joined(alike[key]) for key in sorted(alike))


def parts(spans: Iterable[Span]) -> Iterator[Span]:
    """Each span, and each argument of those that are events."""
    for span in spans:
        yield span
        if isinstance(span, Event):
            yield from span.arguments


def hulls(events: Iterable[Span]) -> list[Span]:
    """The shortest stretches that do not overlap, and hold each event whole."""
    groups = (list(parts([event])) for event in events)
    found: list[Span] = []
    for start, end in sorted((min(s.start for s in g), max(s.end for s in g)) for g in groups):
        if found and start < found[-1].end:
            last = found.pop()
            start, end = last.start, max(end, last.end)
        found.append(Span(start, end, ""))
    return found


def focused(sentence: Sentence, event: Event) -> Sentence:
    return sentence.with_spans(in_order(event.arguments), (event.start, event.end))


def arguments_of(sentences: Iterable[Sentence], name: str) -> list[Sentence]:
    """A sentence for each event of this type, labelled with its roles."""
    return [focused(one, event) for one in sentences for event in one.events if event.label == name]


def with_roles_as_spans(sentence: Sentence) -> Sentence:
    """Return it as a sentence of entities, which are the arguments of all its events."""
    return sentence.with_spans(in_order(one for e in sentence.events for one in e.arguments))


def as_frames(sentence: Sentence) -> Iterator[tuple[str, Sentence]]:
    """Yield the type of each event, and the sentence with its arguments as entities."""
    for event in sentence.events:
        yield event.label, sentence.with_spans(in_order(event.arguments))


def as_list(span: Span) -> list[Any]:
    """[start, end, label], and for an event, a list of its arguments in that form."""
    arguments = [list(map(as_list, span.arguments))] if isinstance(span, Event) else []
    return [*_place(span), *arguments]


def from_list(values: Sequence[Any]) -> Event:
    start, end, label, arguments = values
    return Event(start, end, label, None, tuple(Span(*one) for one in arguments))


def _place(span: Span) -> tuple[int, int, str]:
    return span.start, span.end, span.label
