"""Records from wherever users keep them, with the format recognised from the content."""

import logging
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from copy import copy, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from episodes.errors import InputError, check_choice, listing
from episodes.files import StrPath, format_suffix
from episodes.formats import arrow, brat, text
from episodes.formats.labelling import Labeller, Reader
from episodes.formats.options import ReadOptions
from episodes.formats.registry import BY_ENDING, FORMATS, READABLE
from episodes.formats.rows import record_from_row
from episodes.sources import Source
from episodes.text.records import Record, Records

log = logging.getLogger(__name__)

Text = Record | str | Mapping[str, Any]
Texts = Iterable[Text]
"""Records, plain strings, or dicts laid out like a JSON line."""


def read(source: StrPath | Any, **options: Any) -> Records:
    """All the records of a file, a folder, "-" (standard input), "hf:owner/name" or a dataset.

    The options are the fields of `ReadOptions`.
    """
    return Records(stream(source, **options))


def stream(source: StrPath | Any, **options: Any) -> Iterator[Record]:
    """As `read`, but one record at a time, in flat memory."""
    settings = ReadOptions(**options)
    check_choice("format", settings.format, READABLE)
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
        return stream_file(path, name, settings)
    if arrow.is_saved_dataset(path):
        return _from_arrow(name, arrow.read_saved, path, settings)
    # Listed at once, so that an output being written into the folder is never read back.
    return stream_within(path, files_in(path, settings), settings)


def as_records(
    texts: Text | Texts,
    *,
    labels: bool = True,
    events: bool = False,
    entities: Collection[str] = (),
) -> Iterator[Record]:
    """What the API was given, as records.

    With `events`, those count in place of any spans that are not of these types of `entities`.
    """
    if isinstance(texts, str | Record | Mapping):
        texts = iter([texts])
    elif isinstance(texts, os.PathLike):
        raise InputError(f"expected texts or records, not a path; pass metal.read({str(texts)!r})")
    elif hasattr(texts, "features"):
        texts = stream(texts, labels=labels)
    again = partial(_from_items, texts) if isinstance(texts, Sequence) else None
    labeller = Labeller(ReadOptions(labels=labels), again)
    yield from (one.by_events(entities) if events else one for one in _from_items(texts, labeller))
    labeller.report("the records")


def files_in(folder: Path, options: ReadOptions) -> list[str]:
    """Return the files that are read, in order, by their paths within the folder."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    )
    annotations = [path for path in paths if path.suffix == ".ann"]
    if options.format == "brat":
        paths = annotations
    elif options.format or options.whole_file:
        paths = sorted(set(paths) - set(annotations))
    else:
        paths = sorted(set(paths) - set(map(brat.text_of, annotations)))
    known = [p for p in paths if options.format or BY_ENDING.get(format_suffix(p)) in READABLE]
    if not known:
        raise InputError(f"{folder}: the folder holds no file in a format that MetaL reads")
    if others := sorted(path.name for path in set(paths) - set(known)):
        log.warning("%s: skipping files of other kinds: %s", folder, listing(others))
    return [path.relative_to(folder).as_posix() for path in known]


def stream_within(folder: Path, names: Iterable[str], options: ReadOptions) -> Iterator[Record]:
    return (
        replace(record, fields={"file": name, **record.fields})
        for name in names
        for record in stream_file(folder / name, str(folder / name), options)
    )


def stream_file(place: Path | IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    """Yield the records of one file. `name` gives its ending, and stands for it in messages."""
    file = Source(place, name, options.encoding)
    labeller = Labeller(options, lambda surveyor: _parse(copy(file), surveyor))
    with file.located():
        yield from _reported(_parse(file, labeller), name, labeller)


def _from_items(items: Texts, labeller: Labeller) -> Iterator[Record]:
    for number, item in enumerate(items, 1):
        try:
            if not isinstance(item, Record):
                yield record_from_row(item, labeller)
            else:
                yield labeller.checked(item) if labeller.options.labels else item.unlabelled()
        except InputError as error:
            raise InputError(f"record {number}: {error}") from None


def _from_arrow(name: str, reader: Any, source: Any, options: ReadOptions) -> Iterator[Record]:
    own: Reader = partial(reader, source)
    labeller = Labeller(options, own)
    try:
        yield from _reported(own(labeller), name, labeller)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


def _from_pipe(name: str, options: ReadOptions) -> Iterator[Record]:
    """Recognising a format takes a look ahead, so a pipe is first copied to a file with no name."""
    with TemporaryFile() as file:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as pipe:
            shutil.copyfileobj(pipe, file)
        yield from stream_file(file, "standard input" if name == "-" else name, options)


def _reported(records: Iterable[Record], name: str, labeller: Labeller) -> Iterator[Record]:
    has_text = False
    for record in records:
        has_text = has_text or bool(record.text.strip())
        yield record if record.source else replace(record, source=name)
    if not has_text:
        log.warning("%s is empty: it holds no records with text", name)
    labeller.report(name)


def _parse(file: Source, labeller: Labeller) -> Iterator[Record]:
    options = labeller.options
    named = options.format or BY_ENDING.get(file.suffix)

    def recognised(binary: bool) -> Iterator[Record] | None:
        for name, one in FORMATS.items():
            is_tried = one.is_binary == binary and options.format in (None, name) and name != "text"
            if is_tried and one.read and (records := one.read(file, labeller, name == named)):
                return records
        return None

    if records := recognised(binary=True):
        return records
    if not (options.whole_file or options.format == "text"):
        whole, (body, outside) = file.body, file.fenced()
        # Chat assistants put a code fence, and often a few words, around the data that they write.
        if not outside or named not in (None, "text"):
            file.body = body
            labeller.notes["lines left out, as they are outside its code fence"] = outside
        if records := recognised(binary=False):
            return records
        file.body = whole
    return text.read(file, labeller, True)
