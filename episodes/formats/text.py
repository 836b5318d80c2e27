"""Plain text: a record for each line, or one for the whole file."""

import logging
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from episodes.formats.labelling import Labeller
from episodes.sources import Source
from episodes.text.gaps import is_wrapped
from episodes.text.records import Record

log = logging.getLogger(__name__)

_CLOSED = re.compile(r"[.!?:\u3002\uff01\uff1f]\W*$")


def read(file: Source, labeller: Labeller, sure: bool) -> Iterator[Record]:
    if labeller.options.whole_file:
        yield Record(file.text(), source=file.name)
    else:
        if _looks_wrapped(file.head()):
            log.warning(
                "%s looks hard-wrapped, and a mention cannot cross lines that are read as separate "
                "records; pass --whole-file",
                file.name,
            )
        lines = filter(str.strip, file.lines())
        yield from (Record(line.rstrip("\r\n"), source=file.name) for line in lines)


def _looks_wrapped(head: list[str]) -> bool:
    """Most lines are full and end within a sentence, and yet the sentences do end."""
    lines = [line.rstrip() for line in head]
    breaks = [at for at in range(1, len(lines)) if lines[at - 1] and lines[at]]
    wraps = sum(
        is_wrapped(lines[max(at - 3, 0) : at], lines[at : at + 2])
        and not _CLOSED.search(lines[at - 1])
        for at in breaks
    )
    paragraphs = re.split(r"\n\n+", "\n".join(lines).strip())
    is_prose = len(head) > 100 and re.search(r"[a-z]\. [A-Z]", "\n".join(lines))
    return wraps > max(1, 0.6 * len(breaks)) and bool(
        is_prose or any(map(_CLOSED.search, paragraphs))
    )


def write(records: Iterable[Record], file: TextIO) -> None:
    """Each record's text alone, and a line break."""
    file.writelines(f"{record.text}\n" for record in records)
