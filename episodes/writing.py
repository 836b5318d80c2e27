"""Records to a file, in any output format."""

import logging
from collections.abc import Iterable, Iterator
from mimetypes import MimeTypes
from typing import TextIO

from episodes.errors import InputError, check_choice, listing
from episodes.files import StrPath, format_suffix, replacing, writing
from episodes.formats import mentions
from episodes.formats.registry import BY_ENDING, FORMATS, WRITABLE
from episodes.text.records import Record
from episodes.text.schemes import Scheme

log = logging.getLogger(__name__)

_WRITTEN_AS = {".tsv": "conll", ".xlsx": "mentions"}


def write(
    records: Iterable[Record], path: StrPath, to: str | None = None, scheme: str = "bio"
) -> None:
    """Write all of the records or nothing. Without `to`, the path's ending picks the format."""
    to = output_format(path, to)
    check_choice("tag scheme", scheme, Scheme)
    if to == "mentions" and format_suffix(path) == ".xlsx":
        with replacing(path) as binary:
            return mentions.write_workbook(records, binary)
    with writing(path) as file:
        if to == "mentions" and format_suffix(path) == ".tsv":
            return mentions.write(records, file, "\t")
        return write_to(file, records, to, scheme)


def write_to(file: TextIO, records: Iterable[Record], to: str, scheme: str = "bio") -> None:
    if writer := FORMATS[to].write:
        writer(_noting_losses(records, to), file, *[Scheme(scheme)] * (to == "conll"))


def output_format(path: StrPath, to: str | None) -> str:
    """Return the format to write, refusing an ending that promises one which MetaL cannot."""
    check_choice("output format", to, WRITABLE)
    ending = format_suffix(path)
    name = to or _WRITTEN_AS.get(ending) or BY_ENDING.get(ending)
    if name in WRITABLE and (to or name != "text"):  # plain text would lose the labels
        return name
    if name == "text" or not (name or MimeTypes().guess_file_type(f"a{ending}")[0]):
        return "jsonl"
    endings = listing(
        FORMATS[one].endings[0]
        for one in (*WRITABLE, "xlsx")
        if FORMATS[one].endings and one != "text"
    )
    raise InputError(f"cannot write {ending} files; end the name in one of {endings}, or pass --to")


def _noting_losses(records: Iterable[Record], to: str) -> Iterator[Record]:
    own, has_events, overlaps = FORMATS[to], False, 0
    for record in records:
        has_events |= bool(record.events)
        overlaps += 0 if own.holds_overlaps else record.overlapping
        yield record
    if has_events and not own.holds_events:
        log.warning("%s keeps only the triggers; JSON Lines and CSV keep events whole", to)
    if overlaps:
        log.warning("%s cannot hold overlaps, so %d spans within others are left out", to, overlaps)
