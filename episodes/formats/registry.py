"""The table of formats. `layouts` has the tools whose records come as rows of one of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from episodes.formats import (
    arrow,
    brat,
    conll,
    docbin,
    excel,
    json_records,
    mentions,
    page,
    table,
    text,
    webanno,
)
from episodes.formats.labelling import Labeller
from episodes.formats.layouts import label_studio
from episodes.sources import Source
from episodes.text.records import Record


@dataclass(frozen=True)
class Format:
    endings: tuple[str, ...] = ()
    read: Callable[[Source, Labeller, bool], Iterator[Record] | None] | None = None
    """Returns None for content of another format, unless told that it is sure to be its own."""
    write: Callable[..., None] | None = None
    is_binary: bool = False
    holds_overlaps: bool = True
    holds_events: bool = True


_CONLL_ENDINGS = (".conll", ".bio", ".iob", ".iob2", ".bioes", ".bilou", ".bmes")

FORMATS = {
    "parquet": Format((".parquet",), arrow.read_parquet, is_binary=True),
    "xlsx": Format((".xlsx", ".xlsm"), excel.read, is_binary=True),
    "spacy": Format((".spacy",), docbin.read, is_binary=True),
    "brat": Format((".ann",), brat.read),
    "webanno": Format((), webanno.read),
    "jsonl": Format((".jsonl", ".ndjson", ".json"), json_records.read, json_records.write),
    "json": Format((), json_records.read),
    "label-studio": Format((), json_records.read, label_studio.write, holds_events=False),
    "conll": Format(
        _CONLL_ENDINGS, conll.read, conll.write, holds_overlaps=False, holds_events=False
    ),
    "csv": Format((".csv", ".tsv"), table.read, table.write),
    "text": Format(("", ".txt", ".text", ".md"), text.read, text.write),
    "html": Format((".html", ".htm"), write=page.write),
    "mentions": Format(write=mentions.write),
}
"""In the order in which they are tried on a file."""

READABLE = [name for name, one in FORMATS.items() if one.read]
WRITABLE = [name for name, one in FORMATS.items() if one.write]
BY_ENDING = {ending: name for name, one in FORMATS.items() for ending in one.endings}
