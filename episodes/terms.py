"""A file of terms: one to a line, a table of one column, or a JSON list."""

import csv
import re
from pathlib import Path

from episodes.errors import InputError
from episodes.parsing import parse_json
from episodes.sources import Source

_HEADERS, _ROWS_ABOVE = ("term", "terms", "name", "names", "word", "words", "词", "名称"), 10
_NO_TERM = re.compile(r"$|# |```|sep=.?$")


def read_terms(path: Path) -> list[str]:
    if not path.is_file():
        raise InputError(f"there is no file {path}; to list terms in place, write [one, another]")
    with (file := Source(path)).located():
        if file.suffix == ".json":
            terms = parse_json(file.text())
        else:
            rows = _cells(file) if file.suffix in (".csv", ".tsv") else file.lines()
            terms = [term for one in rows if not _NO_TERM.match(term := one.strip())]
        if not (terms and isinstance(terms, list)):
            raise InputError("it holds no list of terms")
    return terms


def _cells(file: Source) -> list[str]:
    """Return those below a header, if there is one."""
    head, found = "".join(file.head()), []
    separator = next((one for one in "\t;" if one in head), ",")
    try:
        for row in csv.reader(file.lines(), delimiter=separator):
            if len(cells := [one.strip() for one in row if one.strip()]) > 1:
                raise InputError(f"a table of terms has one column, and this row has {len(cells)}")
            found += cells
    except csv.Error as error:
        raise InputError(str(error)) from None
    headers = (at for at, one in enumerate(found[:_ROWS_ABOVE], 1) if one.casefold() in _HEADERS)
    return found[next(headers, 0) :]
