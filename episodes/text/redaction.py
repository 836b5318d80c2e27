"""Texts with their mentions replaced by their types."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from episodes.errors import InputError
from episodes.text.events import parts
from episodes.text.records import Record, Records
from episodes.text.sentences import Span, in_order


def redact(records: Iterable[Record], *, stand_ins: bool = False) -> Records:
    """Return tagged records with `[person]` for each mention, or with `stand_ins`, `[person 1]`.

    They keep none of their fields, tokens or file names, any of which may repeat a mention.
    """
    return Records(redacted(records, stand_ins))


def redacted(records: Iterable[Record], stand_ins: bool) -> Iterator[Record]:
    """As `redact`, one at a time. The same words of one type have one number in all records."""
    numbers: dict[str, dict[str, int]] = defaultdict(dict)
    for record in records:
        if record.labels is None:
            raise InputError("a record to redact has not been tagged")
        pieces, places, read, written = list[str](), [], 0, 0
        for span in _joined([*(record.spans or ()), *parts(record.events or ())]):
            name, known = span.label, numbers[span.label]
            if stand_ins:
                words = " ".join(record.text[span.start : span.end].casefold().split())
                name += f" {known.setdefault(words, len(known) + 1)}"
            pieces += record.text[read : span.start], f"[{name}]"
            start = written + span.start - read
            read, written = span.end, start + len(pieces[-1])
            places.append(Span(start, written, span.label, span.score))
        yield Record("".join(pieces) + record.text[read:]).with_spans(places)


def _joined(spans: Iterable[Span]) -> list[Span]:
    """Spans that overlap become one, of the first's type, so that no part of any is left."""
    joined: list[Span] = []
    for one in in_order(spans):
        if joined and one.start < joined[-1].end:
            joined[-1] = replace(joined[-1], end=max(joined[-1].end, one.end))
        else:
            joined.append(one)
    return joined
