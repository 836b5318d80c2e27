"""A table with a row for each mention or event, as CSV, as a workbook or as a DataFrame."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import IO, Any, TextIO

from episodes.formats import excel, table
from episodes.formats.rows import find_name
from episodes.text.records import Record
from episodes.text.sentences import Event, Span

COLUMNS = ("file", "record", "id", "text", "type", "start", "end", "score", "context")
_CONTEXT = 60

Row = dict[str, Any]


def mentions(records: Iterable[Record]) -> Any:
    """Return a pandas DataFrame with the rows and the columns of `--to mentions`."""
    import pandas

    with table.with_header(_rows(records), COLUMNS) as (header, rows):
        return pandas.DataFrame(list(rows), columns=header)


def write(records: Iterable[Record], file: TextIO, separator: str = ",") -> None:
    with table.with_header(_rows(records), COLUMNS) as (header, rows):
        table.write_rows(header, rows, file, separator)


def write_workbook(records: Iterable[Record], file: IO[bytes]) -> None:
    with table.with_header(_rows(records), COLUMNS) as (header, rows):
        excel.write_rows(header, rows, file)


def _rows(records: Iterable[Record]) -> Iterator[Row]:
    for _, own in groupby(records, lambda one: one.source):
        for number, record in enumerate(own):
            key = find_name(list(record.fields), ["id"])
            place: Row = {"file": record.source or None, "record": number}
            place["id"] = record.fields[key] if key else None
            yield from (place | _cells(record.text, one) for one in record.found)


def _cells(text: str, span: Span) -> Row:
    row: Row = {
        "text": text[span.start : span.end],
        "type": span.label,
        "start": span.start,
        "end": span.end,
        "score": None if span.score is None else round(span.score, 4),
        "context": _context(text, span),
    }
    for one in span.arguments if isinstance(span, Event) else ():
        name = f"{one.label} (role)" if one.label.casefold() in COLUMNS else one.label
        words = text[one.start : one.end]
        row[name] = f"{row[name]}; {words}" if name in row else words
    return row


def _context(text: str, span: Span) -> str:
    first, last = max(span.start - _CONTEXT, 0), span.end + _CONTEXT
    return "…" * (first > 0) + " ".join(text[first:last].split()) + "…" * (last < len(text))
