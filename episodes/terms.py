"""A file of terms: one to a line, a table of one column, or a JSON list."""

import csv
from pathlib import Path

from episodes.errors import InputError
from episodes.parsing import parse_json
from episodes.sources import Source


def read_terms(path: Path) -> list[str]:
    if not path.is_file():
        raise InputError(f"there is no file {path}; to list terms in place, write [one, another]")
    with (file := Source(path)).located():
        if file.suffix == ".json":
            if not isinstance(terms := parse_json(file.text()), list):
                raise InputError("expected a list of terms")
            return terms
        if file.suffix not in (".csv", ".tsv"):
            return [line.strip() for line in file.lines()]
        head = "".join(file.head())
        separator = next((one for one in "\t;" if one in head), ",")
        try:
            return list(map(_only_cell, csv.reader(file.lines(), delimiter=separator)))
        except csv.Error as error:
            raise InputError(str(error)) from None


def _only_cell(row: list[str]) -> str:
    if len(cells := [one for one in row if one.strip()]) > 1:
        raise InputError(f"a table of terms has one column, and this row has {len(cells)}")
    return "".join(cells)
