"""What users see: their own text, with mentions at character offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from episodes.schemes import tags_from_spans
from episodes.sentences import Span, without_overlaps
from episodes.words import Extent, join_words

UNCHECKED = "unchecked_types"


@dataclass(frozen=True, slots=True)
class Mention(Span):
    """A span in code points of a record's text, so that `record.text[start:end]` is `text`."""

    text: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class Record:
    """A JSON line, a table row, a CoNLL sentence or a line of a text file."""

    text: str
    spans: tuple[Mention, ...] | None = None
    """In reading order. `None` means unlabelled; empty means that the text holds nothing."""
    extents: tuple[Extent, ...] | None = field(default=None, repr=False)
    """Where each token lies, if the record came as words."""
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else the record came with, passed through to the output."""
    io: bool = field(default=False, repr=False, compare=False)
    source: str = field(default="", repr=False, compare=False)

    @classmethod
    def from_words(cls, words: Sequence[str], spans: Iterable[Span] | None = None) -> Self:
        """`spans` count words."""
        text, extents = join_words(words)
        record = cls(text, extents=tuple(extents))
        return record if spans is None else record.with_spans(to_characters(spans, extents))

    @property
    def tokens(self) -> list[str] | None:
        return None if self.extents is None else [self.text[a:b] for a, b in self.extents]

    @property
    def unchecked(self) -> frozenset[str]:
        """Types that its labeller did not look for, from the field `unchecked_types`."""
        names = self.fields.get(UNCHECKED) or ()
        return frozenset(map(str, names if isinstance(names, list | tuple) else [names]))

    def with_spans(self, spans: Iterable[Span]) -> Self:
        """A labelled copy. `spans` count characters; white space at their edges is left out.

        A flat tagger cannot learn overlaps, so the longer span stays, or else the earlier.
        """
        mentions = []
        for span in spans:
            text = self.text[span.start : span.end]
            if kept := text.strip():
                start = span.end - len(text.lstrip())
                mentions.append(Mention(start, start + len(kept), span.label, span.score, kept))
        mentions.sort(key=lambda mention: (mention.start - mention.end, mention.start))
        return replace(self, spans=without_overlaps(mentions))

    def pieces(self) -> Iterator[tuple[str, Mention | None]]:
        """The whole text in order, cut at the edges of its mentions."""
        at = 0
        for mention in self.spans or ():
            yield self.text[at : mention.start], None
            yield mention.text, mention
            at = mention.end
        yield self.text[at:], None

    def to_json(self) -> dict[str, Any]:
        row = {**self.fields, "text": self.text}
        if self.spans is not None:
            row["spans"] = [_mention_json(mention) for mention in self.spans]
        if self.extents is not None:
            row["tokens"] = self.tokens
            if self.spans is not None:
                spans = to_words(self.spans, self.extents)
                row["ner_tags"] = tags_from_spans(spans, len(self.extents))
        return row

    def _repr_html_(self) -> str:
        return Records([self])._repr_html_()


class Records(list[Record]):
    """A list that a notebook shows with its mentions highlighted."""

    def _repr_html_(self) -> str:
        from episodes.formats.page import preview

        return preview(self)


def to_characters(spans: Iterable[Span], extents: Sequence[Extent]) -> list[Span]:
    return [
        Span(extents[span.start][0], extents[span.end - 1][1], span.label, span.score)
        for span in spans
    ]


def to_words(spans: Iterable[Span], extents: Sequence[Extent]) -> tuple[Span, ...]:
    """Each span as the words that it touches. Of two spans in one word, the first stays."""
    widened = (
        Span(
            bisect_right(extents, span.start, key=lambda extent: extent[1]),
            bisect_left(extents, span.end, key=lambda extent: extent[0]),
            span.label,
            span.score,
        )
        for span in spans
    )
    return without_overlaps(span for span in widened if span.start < span.end)


def _mention_json(mention: Mention) -> dict[str, Any]:
    row = {"start": mention.start, "end": mention.end, "label": mention.label, "text": mention.text}
    return row if mention.score is None else {**row, "score": round(mention.score, 4)}
