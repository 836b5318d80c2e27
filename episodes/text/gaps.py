"""What lies between one unit of a text and the next."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import compress, count, repeat
from operator import eq

from episodes.text.units import Extent, Segments, is_unspaced, laid_out, segments, word_segments


class Gap(IntEnum):
    SPACE = 0
    NONE = 1
    TAB = 2
    """Or a run of spaces, as between the columns of a table."""
    LINE = 3
    WRAP = 4
    """A line break that only came because the line was full."""


# By `Gap`.
_SPACING, _TYPED = (" ", "", " ; ", " ; ", " "), (" ", "", "\t", "\n", " ")
_WIDE_GAP = re.compile(rb"[%c%c]" % (Gap.TAB, Gap.LINE))
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_LIST_ITEM = re.compile(r"[-*\u2022\u2013]\s|\d{1,3}[.)]\s")
_CLOSING = frozenset(".:;,!?\u3002\uff01\uff1f\uff1a")
_LINE_CHARACTERS, _SHORTEST_FULL_LINE, _FULL_SHARE = 200, 28, 0.8


def gaps_before(text: str, extents: Sequence[Extent]) -> bytes:
    """Return a `Gap` for each unit. The first counts as after a space."""
    starts, ends = zip(*extents, strict=True)
    gaps = bytearray([Gap.SPACE, *map(eq, starts[1:], ends[:-1], strict=True)])
    if (own := text[starts[0] : ends[-1]]).isprintable() and "   " not in own:
        return bytes(gaps)
    between = map(text.__getitem__, map(slice, ends, starts[1:], strict=False))
    for at in compress(count(1), map(str.removeprefix, between, repeat(" "), strict=False)):
        gaps[at] = gap_in(text, ends[at - 1], starts[at])
    return bytes(gaps)


def gap_in(text: str, start: int, end: int) -> Gap:
    between = text[start:end]
    if breaks := len(_LINE_BREAK.findall(between)):
        before = text[max(start - 3 * _LINE_CHARACTERS, 0) : start].splitlines()[-3:]
        after = text[end : end + 2 * _LINE_CHARACTERS].splitlines()[:2]
        return Gap.WRAP if breaks == 1 and is_wrapped(before, after) else Gap.LINE
    if "\t" in between or "   " in between:
        return Gap.TAB
    return Gap.SPACE if any(map(str.isspace, between)) else Gap.NONE


def is_wrapped(before: Sequence[str], after: Sequence[str]) -> bool:
    """Return whether the last line before a break is prose, with no room for the next word."""
    if not (before and after and after[0].strip()) or _LIST_ITEM.match(after[0]):
        return False
    line, width = before[-1].strip(), min(max(map(len, (*before, *after))), _LINE_CHARACTERS)
    if is_unspaced(line[-1:]):
        return len(line) >= max(_SHORTEST_FULL_LINE / 2, _FULL_SHARE * width)
    needed = len(line) + 1 + len(after[0].split()[0])
    is_prose = "\t" not in line and sum(word[0].islower() for word in line.split()) > 1
    return is_prose and needed >= max(_SHORTEST_FULL_LINE, _FULL_SHARE * width)


def spaced(words: Sequence[str], gaps: bytes) -> Segments:
    """Return the text for an encoder. With no `gaps`, the words are a corpus's tokens.

    Tokenizers drop white space, so a mark stands in for a tab or for the end of a line.
    """
    if not gaps:
        return word_segments(words)
    own = segments(words, map(_SPACING.__getitem__, gaps[1:]))
    for wide in _WIDE_GAP.finditer(gaps, 1):
        if words[wide.start() - 1] in _CLOSING:
            own[2 * wide.start()] = " "
    return own


def as_typed(words: Sequence[str], gaps: bytes) -> tuple[str, list[Extent]]:
    """Return the text, with a space, tab or line break for each gap, and where each word lies."""
    between = map(_TYPED.__getitem__, gaps[1:])
    return laid_out(segments(words, between) if gaps else word_segments(words))
