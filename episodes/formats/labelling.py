"""Labels as files give them, tags or offsets, checked and put on records."""

import logging
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from episodes import limits
from episodes.errors import InputError
from episodes.events import parts
from episodes.formats.options import ReadOptions
from episodes.records import Record, to_characters
from episodes.schemes import Scheme, detect_scheme, is_outside, spans_from_tags, split_tag
from episodes.sentences import Span

log = logging.getLogger(__name__)

# Label Studio writes a line break in a span's text as a backslash and an n.
_SPACING = re.compile(r"\s+|\\n")
_OUTSIDE_BASIC_PLANE = re.compile("[\U00010000-\U0010ffff]")


class Labeller:
    """Labels the records of one file, and keeps what it learns about that file."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.notes: Counter[str] = Counter()
        self._tags: set[str] = set()
        self._expected: set[str] = set()
        self._scheme = Scheme(options.scheme) if options.scheme else None

    def expect(self, tags: Iterable[str]) -> None:
        """Settle the scheme on tags further down, since one sentence may not show it."""
        tags = {tag for tag in tags if not is_outside(tag)}
        if tags and not self._scheme:
            with suppress(InputError):  # raised again at the line that is at fault
                self._scheme, self._expected = detect_scheme(tags), tags
            self._scheme = self._scheme or Scheme.BIO

    def check_tag(self, tag: str) -> None:
        if tag in self._tags or is_outside(tag):
            return
        if not tag:
            raise InputError("a word has no tag; write O for a word outside any mention")
        if tag.isdecimal():
            raise InputError(
                f"the tag {tag} is a number, and the file does not name it; write tags as names "
                "(O, B-city), or use parquet or a saved dataset, which keep ClassLabel names"
            )
        self.expect([tag])
        prefix, _ = split_tag(tag)
        if self._scheme is not Scheme.IO and not prefix:
            raise InputError(
                f"the tag {tag!r} has no prefix, unlike others in the file; correct it, "
                "or pass --scheme io if every tag is a plain type name"
            )
        if self._scheme is Scheme.IO and prefix and not self.options.scheme:
            detect_scheme(self._expected | self._tags | {tag})
        self._tags.add(tag)
        if len(self._tags) > limits.DISTINCT_TAGS:
            raise InputError(
                f"over the limit of {limits.DISTINCT_TAGS:,} different tags; "
                "if this column holds no tags, pass --tag-column or --format text"
            )

    def with_tags(self, record: Record, tags: Sequence[str]) -> Record:
        extents = record.extents or ()
        if len(tags) != len(extents):
            raise InputError(f"{len(extents)} words but {len(tags)} tags; each word needs one tag")
        self.expect(tags)
        for tag in tags:
            self.check_tag(tag)
        spans = to_characters(spans_from_tags(tags, self._scheme or Scheme.BIO), extents)
        return self._label(replace(record, io=self._scheme is Scheme.IO), spans)

    def with_offsets(self, record: Record, items: Iterable[Any]) -> Record:
        return self._label(record, list(dict.fromkeys(checked_spans(items, record.text))))

    def checked(self, record: Record) -> Record:
        """A record that was labelled in code, held to the same rules as one from a file."""
        for span in parts((*(record.spans or ()), *(record.events or ()))):
            if fault := _fault(span, None, record.text):
                raise InputError(fault)
        record = record if record.events is None else record.with_events(record.events)
        return record if record.spans is None else self._label(record, list(record.spans))

    def report(self, name: str) -> None:
        for note, count in self.notes.items():
            log.warning("%s: %s: %d", name, note, count)

    def _label(self, record: Record, spans: list[Span]) -> Record:
        labelled = record.with_spans(spans)
        if lost := len(spans) - len(labelled.spans or ()):
            blank = sum(not record.text[span.start : span.end].strip() for span in spans)
            self.notes += {
                "spans dropped because they hold only white space": blank,
                "overlapping spans dropped (the longer stays, or else the earlier)": lost - blank,
            }
        return labelled


def checked_spans(items: Iterable[Any], text: str) -> list[Span]:
    """One span for each item, in code points of the text."""
    quoted = [_parse_span(item) for item in items]
    faults = [_fault(span, quote, text) for span, quote in quoted]
    if any(faults):
        # Tools that run in a browser count an emoji as two.
        quoted = _from_utf16(quoted, text)
        if any(not quote or _fault(span, quote, text) for span, quote in quoted):
            raise InputError(next(filter(None, faults)))
    return [span for span, _ in quoted]


def _parse_span(item: Any) -> tuple[Span, str | None]:
    """A span, and the text that it says it holds."""
    if isinstance(item, list | tuple) and len(item) == 3:
        item = dict(zip(("start", "end", "label"), item, strict=True))
    if not isinstance(item, Mapping):
        raise InputError(f"a span needs a start, an end and a label, but one is {item!r:.80}")
    values = {str(key).casefold(): value for key, value in item.items() if value is not None}

    def first(*keys: str) -> Any:
        return next((values[key] for key in keys if key in values), None)

    start, end = (
        whole_number(first("start", "start_offset")),
        whole_number(first("end", "end_offset")),
    )
    label = first("label", "labels", "type")
    label = label[0] if isinstance(label, list) and len(label) == 1 else label
    if start is None or end is None or not isinstance(label, str) or not label.strip():
        raise InputError(
            f"a span needs whole numbers for start and end, and one label, but one is {item!r:.120}"
        )
    score, quote = first("score"), first("text")
    span = Span(start, end, label.strip(), score if isinstance(score, int | float) else None)
    return span, quote if isinstance(quote, str) else None


def whole_number(value: Any) -> int | None:
    match = re.fullmatch(r"(-?\d{1,15})(\.0)?", str(value).strip())
    return int(match[1]) if match else None


def _fault(span: Span, quote: str | None, text: str) -> str | None:
    where = f"the {span.label!r} span at {span.start}-{span.end}"
    if span.start >= span.end:
        return f"{where} does not end after it starts"
    if span.start < 0 or span.end > len(text):
        return f"{where} lies outside the text, which has {len(text)} characters"
    held = text[span.start : span.end]
    if quote is not None and _SPACING.sub("", quote) != _SPACING.sub("", held):
        return f"{where} says that it holds {quote!r:.80}, but the text there is {held!r:.80}"
    return None


def _from_utf16(quoted: list[tuple[Span, str | None]], text: str) -> list[tuple[Span, str | None]]:
    doubles = [match.start() + n for n, match in enumerate(_OUTSIDE_BASIC_PLANE.finditer(text))]

    def moved(offset: int) -> int:
        return offset - bisect_left(doubles, offset)

    return [(replace(s, start=moved(s.start), end=moved(s.end)), quote) for s, quote in quoted]
