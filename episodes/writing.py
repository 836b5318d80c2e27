"""Records to a file, in any output format."""

import logging
from collections.abc import Iterable, Iterator
from enum import StrEnum

from episodes.errors import check_choice
from episodes.files import StrPath, format_suffix, writing
from episodes.formats import conll, json_records, label_studio, page, table
from episodes.records import Record
from episodes.schemes import Scheme

log = logging.getLogger(__name__)


class OutputFormat(StrEnum):
    JSONL = "jsonl"
    CONLL = "conll"
    CSV = "csv"
    LABEL_STUDIO = "label-studio"
    HTML = "html"


_WRITERS = {
    "jsonl": json_records.write,
    "csv": table.write,
    "label-studio": label_studio.write,
    "html": page.write,
}
_BY_SUFFIX = {".conll": "conll", ".tsv": "conll", ".csv": "csv", ".html": "html", ".htm": "html"}


def write(
    records: Iterable[Record], path: StrPath, to: str | None = None, scheme: str = "bio"
) -> None:
    """Write all of the records or nothing. Without `to`, the path's ending picks the format."""
    to = to or _BY_SUFFIX.get(format_suffix(path), "jsonl")
    check_choice("output format", to, OutputFormat)
    check_choice("tag scheme", scheme, Scheme)
    if to in (OutputFormat.CONLL, OutputFormat.LABEL_STUDIO):
        records = _warning_of_events(records, to)
    with writing(path) as file:
        if to == OutputFormat.CONLL:
            conll.write(records, file, Scheme(scheme))
        else:
            _WRITERS[to](records, file)


def _warning_of_events(records: Iterable[Record], to: str) -> Iterator[Record]:
    has_events = False
    for record in records:
        has_events |= bool(record.events)
        yield record
    if has_events:
        log.warning("%s has flat spans only; JSON Lines and CSV keep events whole", to)
