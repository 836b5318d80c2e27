"""CSV and TSV with one text a row."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, zip_longest
from tempfile import TemporaryFile
from typing import Any, TextIO

from episodes.errors import InputError, listing
from episodes.formats import conll
from episodes.formats.cells import as_list
from episodes.formats.labelling import Labeller
from episodes.formats.options import ReadOptions
from episodes.formats.rows import (
    EVENT_NAMES,
    SPAN_NAMES,
    TAG_NAMES,
    TEXT_NAMES,
    WORD_NAMES,
    find_name,
    plain_name,
    record_from_row,
)
from episodes.limits import RECORD_CHARACTERS
from episodes.sources import Source
from episodes.text.records import Record

_SEPARATORS = ",;\t|"
_TITLE_LINES = 20
_LIST_NAMES = {*SPAN_NAMES, *TAG_NAMES, *WORD_NAMES, "tokenizedtext"}
# A spreadsheet runs a cell that starts so, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")
_OWN_COLUMNS = ("text", "mentions", "spans")


@dataclass(frozen=True)
class Table:
    separator: str
    header: tuple[str, ...]
    header_line: int


def read(file: Source, labeller: Labeller, sure: bool) -> Iterator[Record] | None:
    """A spreadsheet may as well have one word a row."""
    if sure and (records := conll.read(file, labeller, sure=False)):
        return records
    table = _detect(file.head(), labeller.options, sure)
    return _records(file, labeller, table) if table else None


def _detect(head: Sequence[str], options: ReadOptions, sure: bool) -> Table | None:
    """The header is the widest of the first lines that names a text column."""
    csv.field_size_limit(max(csv.field_size_limit(), RECORD_CHARACTERS))
    wanted = [options.text_column] if options.text_column else (*TEXT_NAMES, *WORD_NAMES)
    tables = [
        Table(separator, _header(line, separator), number)
        for number, line in enumerate(head[:_TITLE_LINES], 1)
        for separator in _SEPARATORS
        if line.strip()
    ]
    named = [table for table in tables if find_name(table.header, wanted)]
    if not named:
        # Label Studio's text may have any name.
        if own := [one for one in tables if {"annotation_id", "lead_time"} <= {*one.header}]:
            return own[0]
        if sure and tables:
            widest = max(tables[: len(_SEPARATORS)], key=lambda table: len(table.header))
            raise InputError(
                f"no column named {wanted[0]!r}; choose one of {listing(widest.header)} with "
                "--text-column, or pass --format text if each line is a text"
            )
        return None
    table = max(named, key=lambda one: (any(one.header[1:]), -one.header_line, len(one.header)))
    if sure or options.text_column:
        return table
    # Prose may list the word "text" too, but it does not go on in as many columns.
    below = csv.reader(head[table.header_line :], delimiter=table.separator)
    widths = [len(row) for row in below if row]
    regular = widths.count(len(table.header)) > 0.8 * len(widths)
    return table if regular and len(table.header) > 1 and all(table.header[1:]) else None


def _header(line: str, separator: str) -> tuple[str, ...]:
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return tuple(cell.strip() for cell in cells)


def _records(file: Source, labeller: Labeller, table: Table) -> Iterator[Record]:
    names = [name or f"column {at}" for at, name in enumerate(table.header, 1)]
    if len(set(names)) < len(names):
        file.line = table.header_line
        raise InputError(f"two columns are named {max(names, key=names.count)!r}")
    guarded = set(_OWN_COLUMNS) <= set(names)
    unguard = _unguarded if guarded else str
    lists = {*_LIST_NAMES, *EVENT_NAMES, plain_name(labeller.options.tag_column)}
    for cells in _rows(file, table):
        if not any(cell.strip() for cell in cells) or tuple(cells) == table.header:
            continue
        if len(names) == 1:
            cells = [table.separator.join(cells)]
        if any(cell.strip() for cell in cells[len(names) :]):
            raise InputError(
                f"{len(cells)} cells, but the header has {len(names)}; "
                f"put quotes around a text that holds {table.separator!r}"
            )
        row: dict[str, Any] = {}
        for name, title, cell in zip_longest(
            names, table.header, cells[: len(names)], fillvalue=""
        ):
            if (title or cell) and not (guarded and name == "mentions"):
                row[unguard(name)] = as_list(cell) if plain_name(name) in lists else unguard(cell)
        yield record_from_row(row, labeller)


def _rows(file: Source, table: Table) -> Iterator[list[str]]:
    def reader(quoting: Any) -> Iterator[list[str]]:
        lines = islice(file.lines(), table.header_line, None)
        return csv.reader(
            lines, delimiter=table.separator, quoting=quoting, strict=True, skipinitialspace=spaced
        )

    title = next(islice(file.lines(), table.header_line - 1, None))
    spaced = f"{table.separator} " in title
    quoting: int = csv.QUOTE_MINIMAL
    try:
        deque(reader(quoting), maxlen=0)
    except csv.Error as error:
        if table.separator != "\t" and len(table.header) > 1:
            raise InputError(f"a quote is out of place or never closed ({error})") from None
        # Here quotes need not be syntax, and since they do not pair up, they are not.
        quoting = csv.QUOTE_NONE
    return reader(quoting)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write(records: Iterable[Record], file: TextIO) -> None:
    rows = map(_row, map(Record.with_triggers, records))
    with with_header(rows, last=_OWN_COLUMNS) as (header, waiting):
        write_rows(header, waiting, file)


def _row(record: Record) -> dict[str, Any]:
    row = {**record.fields, "text": record.text, "mentions": None, "spans": None}
    if record.events is not None:
        row["events"] = record.to_json()["events"]
    if record.spans is not None:
        row["mentions"] = "; ".join(f"{span.text} ({span.label})" for span in record.spans)
        row["spans"] = record.to_json()["spans"]
    return row


@contextmanager
def with_header(
    rows: Iterable[Mapping[str, Any]], first: Sequence[str] = (), last: Sequence[str] = ()
) -> Iterator[tuple[list[str], Iterator[dict[str, Any]]]]:
    """Yield the names of all the rows' columns, and the rows, which wait on disk until then."""
    with TemporaryFile("w+", encoding="ascii") as waiting:
        names = dict.fromkeys(first)
        for row in rows:
            names |= dict.fromkeys(name for name in row if name not in last)
            waiting.write(json.dumps(row, default=str) + "\n")
        waiting.seek(0)
        yield [*names, *last], map(json.loads, waiting)


def write_rows(
    header: Sequence[str], rows: Iterable[Mapping[str, Any]], file: TextIO, separator: str = ","
) -> None:
    file.write("\ufeff")  # without it, Excel misreads UTF-8
    writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(spreadsheet_cell, header))
    writer.writerows((spreadsheet_cell(row.get(name)) for name in header) for row in rows)


def spreadsheet_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
