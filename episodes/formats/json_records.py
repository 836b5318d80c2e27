"""JSON Lines, and JSON that spreads its records over many lines."""

import json
from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any, TextIO

import ijson

from episodes.errors import InputError
from episodes.files import TextFile
from episodes.formats.labelling import Labeller
from episodes.formats.rows import record_from_row
from episodes.records import Record


def parse(text: str, **options: Any) -> Any:
    try:
        return json.loads(text, **options)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.rstrip() else ""
        raise InputError(f"not valid JSON: {error.msg} ({line}column {error.colno})") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"not valid JSON: {error}") from None


def read_lines(file: TextFile, labeller: Labeller) -> Iterator[Record]:
    return (record_from_row(parse(line), labeller) for line in file.lines() if line.strip())


def read_values(file: TextFile, labeller: Labeller) -> Iterator[Record]:
    """One array of records, or records one after another."""
    lines = filter(str.strip, file.lines())
    is_array = next(lines, "").lstrip().startswith("[")
    # The parser is fed a line at a time, so that `file.line` follows it.
    lines = filter(None, file.lines())
    source = SimpleNamespace(read=lambda size: next(lines, "").encode() if size else b"")
    rows = ijson.items(source, "item" if is_array else "", multiple_values=True, use_float=True)
    try:
        for number, row in enumerate(rows, 1):
            try:
                yield record_from_row(row, labeller)
            except InputError as error:
                raise InputError(f"record {number}: {error}") from None
    except ijson.JSONError as error:
        raise InputError(f"not valid JSON: {str(error).splitlines()[0]}") from None


def write(records: Iterable[Record], file: TextIO) -> None:
    for record in records:
        file.write(json.dumps(record.to_json(), ensure_ascii=False, default=str) + "\n")
