"""Working out, from its first lines, how a file of one word a row is laid out."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from episodes.errors import InputError, suggestion
from episodes.formats.options import ReadOptions
from episodes.formats.rows import (
    TAG_NAMES,
    TEXT_NAMES,
    WORD_NAMES,
    find_name,
    looks_like_tag,
    plain_name,
)
from episodes.schemes import split_tag

SPACES = " "
_SEPARATORS = ("\t", ";", ",", "|", SPACES)
_SENTENCE_NAMES = ("sentence", "sentenceid", "sentid", "sent", "sentenceidx", "sentenceno", "句子")
_NUMBERING = re.compile(r"((sentence|sent|s)\W*)?\d+(\.0)?|", re.IGNORECASE)
_CHUNK_TYPES = {"NP", "VP", "PP"}
_TITLE_LINES = 20


@dataclass(frozen=True)
class Columns:
    separator: str
    width: int
    word: int
    tag: int | None
    sentence: int | None = None
    """A column whose value changes with each sentence."""
    counter: int | None = None
    """A column that counts words, and starts again with each sentence."""
    header: tuple[str, ...] = ()
    header_line: int = 0


def split_row(line: str, separator: str) -> list[str]:
    """Cells, less empty ones at the end. A lone quote or comma is a word, not CSV syntax."""
    line = line.rstrip("\r\n")
    if separator == SPACES or (separator == "\t" and "\t" not in line):
        cells = re.split("[ \t]+", line.strip(" \t"))
    elif '"' in line and (separator != "\t" or '"""' in line or line.endswith('"')):
        try:
            cells = next(
                csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True)
            )
        except csv.Error:
            cells = line.split(separator)
    else:
        cells = line.split(separator)
    cells = [cell.strip(" ") for cell in cells]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def detect_columns(head: Sequence[str], options: ReadOptions, sure: bool) -> Columns | None:
    """The layout, if the lines are one word a row. `sure` says that they are known to be."""
    splits = {separator: [split_row(line, separator) for line in head] for separator in _SEPARATORS}
    used = [one for one in _SEPARATORS if any(one in line for line in head)] or ["\t"]
    separator = max(used, key=lambda one: _fit(splits[one]))
    rows = splits[separator]
    header_line = _header_line(rows, options)
    header = tuple(rows[header_line - 1]) if header_line else ()
    body = [row for row in rows[header_line:] if row and not _is_remark(row)]
    if not body:
        return Columns(separator, 2, 0, 1, header=header, header_line=header_line) if sure else None
    width = len(header) or _usual_width(body)
    regular = [row for row in body if len(row) == width]
    values = [
        [row[at] for row in (body if header else regular) if at < len(row)] for at in range(width)
    ]
    tagged = [at for at in range(width) if _holds_tags(values[at])]

    def named(names: Sequence[str]) -> int | None:
        name = find_name(header, names)
        return None if name is None else header.index(name)

    word = _chosen(options.text_column, header, width, named(WORD_NAMES))
    if (
        header
        and word is not None
        and not any(" " in one or "," in one[1:] for one in values[word])
    ):
        sure = sure or named(WORD_NAMES) is not None
    mostly_tagged = sum(looks_like_tag(row[-1]) for row in body) >= 0.6 * len(body)
    if not sure and not (
        width > 1 and tagged and (len(regular) >= 0.8 * len(body) or mostly_tagged)
    ):
        return None

    tag = _chosen(options.tag_column, header, width, named(TAG_NAMES))
    if tag is None and width > 1:
        tag = _tag_column(tagged, values, options, last=None if header else width - 1)
    others = [at for at in range(width) if at != tag]
    numbered = [at for at in others if all(_NUMBERING.fullmatch(one) for one in values[at])]
    if word is None:
        word = named(TEXT_NAMES[:1]) or next((at for at in others if at not in numbered), others[0])
    numbered = [at for at in numbered if at < word or (header and at != word)]
    counter = next((at for at in numbered if _counts_words(values[at])), None)
    sentence = named(_SENTENCE_NAMES)
    if sentence is None or sentence == word:
        sentence = next((at for at in numbered if at != counter and at < word), None)
    return Columns(separator, width, word, tag, sentence, counter, header, header_line)


def _fit(rows: list[list[str]]) -> tuple[int, int]:
    """How well a separator cuts the lines: rows with a tag, then rows of the usual width."""
    rows = [row for row in rows if len(row) > 1]
    widths = Counter(map(len, rows))
    return sum(any(map(looks_like_tag, row)) for row in rows), max(widths.values(), default=0)


def _usual_width(rows: list[list[str]]) -> int:
    tagged = [row for row in rows if len(row) > 1 and any(map(looks_like_tag, row))]
    common = tagged if len(tagged) >= 0.1 * len(rows) else rows
    return Counter(map(len, common)).most_common(1)[0][0]


def _is_remark(row: list[str]) -> bool:
    return row[0].startswith(("#", "-DOCSTART-")) and not (
        row[0].startswith("#") and any(map(looks_like_tag, row[1:]))
    )


def _header_line(rows: list[list[str]], options: ReadOptions) -> int:
    """Counted from 1; 0 if there is no header. Lines above it are a title."""
    chosen = [name for name in (options.text_column, options.tag_column) if name]
    names = {
        plain_name(name) for name in (*WORD_NAMES, *TAG_NAMES, *chosen) if not name.isdecimal()
    }
    prefixed = any(looks_like_tag(cell) and len(cell) > 1 for row in rows for cell in row)
    found = 0
    for number, row in enumerate(rows[:_TITLE_LINES], 1):
        if any(map(looks_like_tag, row)):
            break
        known = (
            0 if len(row) < 2 or row[0].startswith("# ") else len(names & {*map(plain_name, row)})
        )
        if known > 1:
            return number
        # Where tags are plain names, "word" beside one of them is data.
        if known and (prefixed or len(row) > 2):
            found = number
    return found


def _holds_tags(values: list[str]) -> bool:
    tags = [value for value in values if looks_like_tag(value) and " B-" not in value]
    # "e-mail" and "U-Bahn" have the shape of tags, but real ones come with O or B.
    return len(tags) >= 0.25 * len(values) and any(tag[0] in "OoBbI" for tag in tags)


def _chosen(name: str | None, header: Sequence[str], width: int, default: int | None) -> int | None:
    if name is None:
        return default
    if found := find_name(header, [name]):
        return header.index(found)
    if name.isdecimal() and 1 <= int(name) <= width:
        return int(name) - 1
    raise InputError(
        f"no column {name!r}; "
        + (suggestion(name, header) if header else f"give a number from 1 to {width}")
    )


def _tag_column(
    tagged: list[int], values: list[list[str]], options: ReadOptions, last: int | None
) -> int | None:
    entities = [at for at in tagged if not _CHUNK_TYPES & {split_tag(tag)[1] for tag in values[at]}]
    # In a short file, the words may look like tags by chance.
    candidates = [at for at in entities if at > 0] or entities or tagged
    if len(candidates) > 1 and options.labels:
        numbers = " and ".join(str(at + 1) for at in candidates)
        raise InputError(f"columns {numbers} each hold tags; choose one with --tag-column")
    return candidates[-1] if candidates else last


def _counts_words(values: list[str]) -> bool:
    if not all(value.isdecimal() for value in values):
        return False
    steps = [int(b) == int(a) + 1 or (int(b) <= 1 and b != a) for a, b in pairwise(values)]
    return sum(steps) > 0.8 * len(steps)
