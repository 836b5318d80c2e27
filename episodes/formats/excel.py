"""Excel workbooks, through openpyxl. A sheet is read as its CSV would be."""

import csv
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from tempfile import TemporaryFile
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from episodes.errors import InputError, check_choice, listing
from episodes.files import as_text
from episodes.formats import table
from episodes.formats.labelling import Labeller
from episodes.sources import Source
from episodes.text.records import Record

_MOST_ROWS, _MOST_CHARACTERS, _EXACT_INTEGERS = 1_048_576, 32_767, 10**15
# What XML cannot hold, and what Excel would take for the escape of that.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read(file: Source, labeller: Labeller, sure: bool) -> Iterator[Record] | None:
    is_workbook = file.start(2) == b"PK" and b"xl/" in file.start(100_000)
    return _records(file, labeller) if sure or is_workbook else None


def _records(file: Source, labeller: Labeller) -> Iterator[Record]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    def text(value: Any) -> Any:
        return unescape(value) if isinstance(value, str) else value

    with TemporaryFile() as copy:
        try:
            with file.binary() as binary, as_text(copy) as out, warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of styles and extensions, which play no part
                book = openpyxl.load_workbook(binary, read_only=True, data_only=True)
                rows = _sheet(book.worksheets, labeller.options.split).values
                csv.writer(out).writerows(map(text, row) for row in rows)
        except (BadZipFile, KeyError, OSError, ParseError) as error:
            raise InputError(f"not a valid Excel workbook: {error}") from None
        sheet = Source(copy, file.name, "utf-8")
        try:
            yield from table.read(sheet, labeller, sure=True) or ()
        finally:
            file.line = sheet.line


def _sheet(sheets: list[Any], chosen: str | None) -> Any:
    for one in sheets:
        one.reset_dimensions()  # some programs state them wrongly
    filled = {one.title: one for one in sheets if any(map(any, one.values))}
    if len(filled) < 2:
        return next(iter(filled.values()), sheets[0])
    if chosen is None:
        raise InputError(f"choose one of its sheets with --split: {listing(filled)}")
    check_choice("sheet", chosen, filled)
    return filled[chosen]


def write_rows(header: Sequence[str], rows: Iterable[Mapping[str, Any]], file: IO[bytes]) -> None:
    """Text is stored as text, so that no cell is taken for a formula, a date or a number."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("mentions")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if value is None or (isinstance(value, int | float) and abs(value) < _EXACT_INTEGERS):
            return value
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
        if len(text) > _MOST_CHARACTERS:
            raise InputError(f"a cell of Excel holds {_MOST_CHARACTERS:,} characters; write .csv")
        own = WriteOnlyCell(sheet, text)
        own.data_type = "s"
        return own

    try:
        sheet.append(list(map(cell, header)))
        for number, row in enumerate(rows, 2):
            if number > _MOST_ROWS:
                raise InputError(f"a sheet of Excel holds {_MOST_ROWS:,} rows; write .csv")
            sheet.append([cell(row.get(name)) for name in header])
    finally:
        book.save(file)  # which also deletes the copy that openpyxl keeps on disk
