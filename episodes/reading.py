"""Records from wherever users keep them, with the format recognised from the content."""

import logging
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from episodes.errors import InputError, listing
from episodes.files import StrPath, TextFile, format_suffix
from episodes.formats import arrow, conll, json_records, table
from episodes.formats.columns import detect_columns
from episodes.formats.labelling import Labeller
from episodes.formats.options import InputFormat, ReadOptions
from episodes.formats.rows import record_from_row
from episodes.limits import RECORD_CHARACTERS, check_record_length
from episodes.records import Record, Records

log = logging.getLogger(__name__)

Text = Record | str | Mapping[str, Any]
Texts = Iterable[Text]
"""Records, plain strings, or dicts laid out like a JSON line."""

_HEAD_LINES, _HEAD_WIDTH = 300, 4000
_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_CONLL_SUFFIXES = {".conll", ".bio", ".iob", ".iob2", ".bioes", ".bilou", ".bmes"}
_TABLE_SUFFIXES = {".csv", ".tsv"}
_SUFFIXES = (
    {"", ".txt", ".text", ".md", ".parquet"} | _JSON_SUFFIXES | _CONLL_SUFFIXES | _TABLE_SUFFIXES
)
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"(\\.|[^"\\])*"\s*:|\s*\[\s*\]\s*$')


def read(source: StrPath | Any, **options: Any) -> Records:
    """All the records of a file, a folder, "-" (standard input), "hf:owner/name" or a dataset.

    The options are the fields of `ReadOptions`.
    """
    return Records(stream(source, **options))


def stream(source: StrPath | Any, **options: Any) -> Iterator[Record]:
    """As `read`, but one record at a time, in flat memory."""
    settings = ReadOptions(**options)
    if not isinstance(source, str | os.PathLike):
        return _from_arrow("the dataset", arrow.read_dataset, source, settings)
    name = os.fspath(source)
    if name.startswith(arrow.HUB_PREFIX):
        return _from_arrow(name, arrow.read_hub, name.removeprefix(arrow.HUB_PREFIX), settings)
    path = Path(name).expanduser()
    if name != "-" and not (name and path.exists()):
        could_be_dataset = re.fullmatch(r"[\w-]+/[\w-]+", name)
        hint = f"; for a Hugging Face dataset, write hf:{name}" if could_be_dataset else ""
        raise InputError(f"{name}: no such file or folder{hint}")
    if name == "-" or not (path.is_file() or path.is_dir()):
        return _from_pipe(name, settings)
    if not path.is_dir():
        return _from_file(path, name, settings)
    if arrow.is_saved_dataset(path):
        return _from_arrow(name, arrow.read_saved, path, settings)
    # Listed at once, so that an output being written into the folder is never read back.
    return stream_within(path, files_in(path, settings), settings)


def as_records(
    texts: Text | Texts, *, labels: bool = True, events: bool = False
) -> Iterator[Record]:
    """What the API was given, as records. With `events`, those count in place of any spans."""
    if isinstance(texts, str | Record | Mapping):
        texts = [texts]
    elif isinstance(texts, os.PathLike):
        raise InputError(f"expected texts or records, not a path; pass metal.read({str(texts)!r})")
    elif hasattr(texts, "features"):
        texts = stream(texts, labels=labels)
    labeller = Labeller(ReadOptions(labels=labels))
    for number, item in enumerate(texts, 1):
        try:
            if not isinstance(item, Record):
                record = record_from_row(item, labeller)
            else:
                record = labeller.checked(item) if labels else item.unlabelled()
            yield record.by_events() if events else record
        except InputError as error:
            raise InputError(f"record {number}: {error}") from None
    labeller.report("the records")


def _from_arrow(name: str, reader: Any, source: Any, options: ReadOptions) -> Iterator[Record]:
    labeller = Labeller(options)
    try:
        yield from (replace(record, source=name) for record in reader(source, labeller))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    labeller.report(name)


def _from_pipe(name: str, options: ReadOptions) -> Iterator[Record]:
    """Recognising a format takes a look ahead, so a pipe is copied to a file first."""
    with TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with (
            nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as pipe,
            copy.open("wb") as file,
        ):
            shutil.copyfileobj(pipe, file)
        yield from _from_file(copy, "standard input" if name == "-" else name, options)


def files_in(folder: Path, options: ReadOptions) -> list[str]:
    """Those that are read, in order, by their paths within the folder."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    )
    known = [path for path in paths if options.format or format_suffix(path) in _SUFFIXES]
    if not known:
        raise InputError(f"{folder}: the folder holds no text, JSON, CoNLL, CSV or parquet file")
    if others := sorted(path.name for path in set(paths) - set(known)):
        log.warning("%s: skipping files of other kinds: %s", folder, listing(others))
    return [path.relative_to(folder).as_posix() for path in known]


def stream_within(folder: Path, names: Iterable[str], options: ReadOptions) -> Iterator[Record]:
    return (
        replace(record, fields={"file": name, **record.fields})
        for name in names
        for record in _from_file(folder / name, str(folder / name), options)
    )


def _from_file(path: Path, name: str, options: ReadOptions) -> Iterator[Record]:
    with path.open("rb") as binary:
        is_parquet = binary.read(5) == b"PAR1\x15" or format_suffix(name) == ".parquet"
    if options.format == InputFormat.PARQUET or (is_parquet and not options.format):
        yield from _from_arrow(name, arrow.read_parquet, path, options)
        return
    file, labeller = TextFile(path, name, options.encoding), Labeller(options)
    with file.located():
        record = None
        for record in _parse(file, labeller):
            yield record if record.source else replace(record, source=name)
    if record is None:
        log.warning("%s holds no records", name)
    labeller.report(name)


def _parse(file: TextFile, labeller: Labeller) -> Iterator[Record]:
    options = labeller.options
    kind = options.format
    if options.whole_file:
        return _whole_text(file)
    if kind == InputFormat.TEXT:
        return _lines_of_text(file)
    head = [line[:_HEAD_WIDTH] for line in islice(file.lines(), _HEAD_LINES)]
    file.line = 0

    def told(formats: set[InputFormat], suffixes: set[str]) -> bool:
        return kind in formats if kind else file.suffix in suffixes

    json_formats = {InputFormat.JSON, InputFormat.JSONL, InputFormat.LABEL_STUDIO}
    if told(json_formats, _JSON_SUFFIXES) or (not kind and _JSON_START.match("".join(head))):
        first = next(filter(str.strip, head), "").strip()
        spread = first.startswith("[") or first == "{" or (first[-1:] == "," and len(first) < 200)
        by_line = kind == InputFormat.JSONL or not spread
        return (json_records.read_lines if by_line else json_records.read_values)(file, labeller)
    if columns := detect_columns(head, options, sure=told({InputFormat.CONLL}, _CONLL_SUFFIXES)):
        return conll.read(file, labeller, columns)
    if found := table.detect_table(head, options, sure=told({InputFormat.CSV}, _TABLE_SUFFIXES)):
        return table.read(file, labeller, found)
    return _lines_of_text(file)


def _lines_of_text(file: TextFile) -> Iterator[Record]:
    return (Record(line.rstrip("\r\n"), source=file.name) for line in file.lines() if line.strip())


def _whole_text(file: TextFile) -> Iterator[Record]:
    with file.open() as opened:
        text = opened.read(RECORD_CHARACTERS + 1)
    check_record_length(len(text))
    yield Record(text)
