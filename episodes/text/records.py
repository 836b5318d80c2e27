"""What users see: their own text, with mentions at character offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any, Self

from episodes.text.events import merged, parts
from episodes.text.markup import STYLE, paragraph
from episodes.text.schemes import tags_from_spans
from episodes.text.sentences import Event, Span, flattened, in_order, without_overlaps
from episodes.text.units import Extent, join_words

UNCHECKED, MODEL_LABELLED = "unchecked_types", "model_labelled"
DOCUMENT_FIELDS = ("doc", "doc_id", "document", "document_id", "file")
_PREVIEW_RECORDS, _PREVIEW_CHARACTERS = 50, 5000


@dataclass(frozen=True, slots=True)
class Mention(Span):
    """A span in code points of a record's text, so that `record.text[start:end]` is `text`."""

    text: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Record:
    """A JSON line, a table row, a CoNLL sentence or a line of a text file."""

    text: str
    spans: tuple[Mention, ...] | None = None
    """By start, the longer first. `None` means unlabelled; empty, that it holds nothing."""
    extents: tuple[Extent, ...] | None = field(default=None, repr=False)
    """Where each token lies, if the record came as words."""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else the record came with, passed through to the output."""
    io: bool = field(default=False, repr=False, compare=False)
    source: str = field(default="", repr=False, compare=False)
    events: tuple[Event, ...] | None = None
    """They are the record's labels if it has no `spans`."""

    @classmethod
    def from_words(cls, words: Sequence[str], spans: Iterable[Span] | None = None) -> Self:
        """`spans` count words."""
        text, extents = join_words(words)
        record = cls(text, extents=tuple(extents))
        return record if spans is None else record.with_spans(to_characters(spans, extents))

    @property
    def labels(self) -> Sequence[Span] | None:
        return self.events if self.spans is None else self.spans

    @property
    def found(self) -> tuple[Span, ...]:
        """Its spans and its events, in order. A span that only repeats a trigger is left out."""
        labels = (*(self.spans or ()), *(self.events or ()))
        return in_order({(one.start, one.end, one.label): one for one in labels}.values())

    @property
    def is_by_events(self) -> bool:
        return self.spans is None and self.events is not None

    @property
    def tokens(self) -> list[str] | None:
        return None if self.extents is None else [self.text[a:b] for a, b in self.extents]

    @property
    def unchecked(self) -> frozenset[str]:
        """Types that its labeller did not look for, from the field `unchecked_types`."""
        names = self.fields.get(UNCHECKED) or ()
        return frozenset(map(str, names if isinstance(names, list | tuple) else [names]))

    @property
    def is_model_labelled(self) -> bool:
        return str(self.fields.get(MODEL_LABELLED)).casefold() == "true"

    @property
    def overlapping(self) -> int:
        """The number of spans that `flat` leaves out."""
        return len(self.spans) - len(flattened(self.spans)) if self.spans else 0

    def with_spans(self, spans: Iterable[Span]) -> Self:
        """A labelled copy. `spans` count characters; white space at their edges is left out."""
        ordered = in_order(filter(None, map(self._mention, spans)))
        # Several times as quick as `replace`, which counts when millions are tagged.
        rest = (self.extents, self.fields, self.io, self.source, self.events)
        return type(self)(self.text, ordered, *rest)

    def with_events(self, events: Iterable[Span]) -> Self:
        """A copy with these events, in characters. Those of one trigger and type become one."""
        found = []
        for one in events:
            if trigger := self._mention(one):
                event = one if isinstance(one, Event) else Event(0, 0, one.label, one.score)
                arguments = tuple(filter(None, map(self._mention, event.arguments)))
                place: dict[str, Any] = {"start": trigger.start, "end": trigger.end}
                found.append(replace(event, **place, text=trigger.text, arguments=arguments))
        return replace(self, events=merged(found))

    def with_labels(self, labels: Iterable[Span], events: bool) -> Self:
        """A copy whose `labels` are these: events, or else spans."""
        return replace(self, spans=None).with_events(labels) if events else self.with_spans(labels)

    def relabelled(self, names: Mapping[str, str]) -> Self:
        labels = [replace(one, label=names.get(one.label, one.label)) for one in self.labels or ()]
        return self.with_labels(labels, self.is_by_events) if labels else self

    def excerpt(self, start: int, end: int) -> Self:
        """These characters, with the labels and the tokens that lie within them."""

        def within[T](items: Sequence[T], key: Callable[[T], int]) -> Sequence[T]:
            return items[bisect_left(items, start, key=key) : bisect_left(items, end, key=key)]

        tokens = self.extents and tuple(
            (a - start, b - start) for a, b in within(self.extents, itemgetter(0))
        )
        own = replace(self.unlabelled(), text=self.text[start:end], extents=tokens, io=self.io)
        if self.labels is None:
            return own
        labels = [
            one.shifted(-start)
            for one in within(self.labels, lambda one: one.start)
            if all(start <= part.start and part.end <= end for part in parts([one]))
        ]
        return own.with_labels(labels, self.is_by_events)

    def unlabelled(self) -> Self:
        return self if self.labels is None else replace(self, spans=None, io=False, events=None)

    def by_events(self, entities: Collection[str] = ()) -> Self:
        """Labelled by its events, if it has that field.

        Its spans of these types of `entities` join them, as events with no arguments.
        """
        if self.events is None:
            return self
        folded, own = set(map(str.casefold, entities)), replace(self, spans=None, io=False)
        more = [one for one in self.spans or () if one.label.casefold() in folded]
        return own.with_events([*self.events, *more]) if more else own

    def with_entities_apart(self, entities: Collection[str]) -> Self:
        """The opposite of `by_events`: those of its events that are of these types become spans."""
        if not (entities and self.is_by_events):
            return self
        found = self.events or ()
        events = tuple(one for one in found if one.label not in entities)
        return replace(self, events=events).with_spans(e for e in found if e.label in entities)

    def with_triggers(self) -> Self:
        """With its triggers as spans, if it has no others, for formats that know no events."""
        return self.with_spans(flattened(self.events or ())) if self.is_by_events else self

    def flat(self) -> Self:
        """As `with_triggers`, and with no span that overlaps another."""
        if self.overlapping:
            return replace(self, spans=flattened(self.spans or ()))
        return self.with_triggers()

    def to_html(self, hues: dict[str, int], most: int | None = None) -> str:
        """Return a paragraph of up to `most` characters. `hues` has each type's colour so far."""
        text = self.text[:most]
        spans = [one for one in self.with_triggers().spans or () if one.end <= len(text)]
        is_whole = text == self.text
        return paragraph(
            text + " …" * (not is_whole), spans, (is_whole and self.events) or (), hues
        )

    def to_json(self) -> dict[str, Any]:
        row = {**self.fields, "text": self.text}
        if (mentions := self.with_triggers().spans) is not None:
            row["spans"] = [self._span_json(mention, "label") for mention in mentions]
        if self.extents is not None:
            row["tokens"] = self.tokens
            if mentions is not None:
                spans = to_words(flattened(mentions), self.extents)
                row["ner_tags"] = tags_from_spans(spans, len(self.extents))
        if self.events is not None:
            row["events"] = list(map(self._event_json, self.events))
        return row

    def _mention(self, span: Span) -> Mention | None:
        text = self.text[span.start : span.end]
        start, kept = span.end - len(text.lstrip()), text.strip()
        return Mention(start, start + len(kept), span.label, span.score, kept) if kept else None

    def _span_json(self, span: Span, label: str) -> dict[str, Any]:
        text = self.text[span.start : span.end]
        row = {"start": span.start, "end": span.end, label: span.label, "text": text}
        return row if span.score is None else {**row, "score": round(span.score, 4)}

    def _event_json(self, event: Event) -> dict[str, Any]:
        trigger = self._span_json(event, "type")
        row: dict[str, Any] = {
            name: trigger.pop(name) for name in ("type", "score") if name in trigger
        }
        arguments = [self._span_json(one, "role") for one in event.arguments]
        ranking = [{"type": name, "score": round(score, 4)} for name, score in event.ranking]
        row |= {"trigger": trigger, "arguments": arguments}
        return {**row, "ranking": ranking} if ranking else row

    def _repr_html_(self) -> str:
        return Records([self])._repr_html_()


class Records(list[Record]):
    """A list that a notebook shows with its mentions highlighted."""

    def _repr_html_(self) -> str:
        hues: dict[str, int] = {}
        shown = [one.to_html(hues, _PREVIEW_CHARACTERS) for one in self[:_PREVIEW_RECORDS]]
        if hidden := len(self) - len(shown):
            shown.append(f"<p>… and {hidden:,} more</p>")
        # Notebooks would otherwise typeset whatever lies between two dollar signs.
        return f'{STYLE}<div class="metal tex2jax_ignore mathjax_ignore">{"".join(shown)}</div>'


def to_characters(spans: Iterable[Span], extents: Sequence[Extent]) -> list[Span]:
    def place(start: int, end: int) -> Extent:
        return extents[start][0], extents[end - 1][1]

    return [span.moved(place) for span in spans]


def touched_words(spans: Iterable[Span], extents: Sequence[Extent]) -> tuple[Span, ...]:
    """Each span as the words that it touches, if there are any."""

    def place(start: int, end: int) -> Extent:
        first = bisect_right(extents, start, key=itemgetter(1))
        return first, bisect_left(extents, end, key=itemgetter(0))

    return tuple(one for span in spans if (one := span.moved(place)).start < one.end)


def to_words(spans: Iterable[Span], extents: Sequence[Extent]) -> tuple[Span, ...]:
    """As `touched_words`, but of two spans in one word, the first stays."""
    return without_overlaps(touched_words(spans, extents))
