"""Units and words from text, and text from words, in any mix of scripts."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

import regex

Extent = tuple[int, int]
Segments = list[str]
"""A text as the space before its first word, that word, the next space and so on."""

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc"
_WIDE_PUNCTUATION = r"\u3001-\u303f\u30fb\uff01-\uff65"


def _word_pattern(alphabetic: str, letter: str, other: str) -> str:
    """Clitics and punctuation stand alone, as they do in the corpora that models learn from."""
    clitic = rf"(?i:n['\u2019]t|['\u2019](?:s|re|ve|ll|d|m))(?!{letter})"
    return rf"""(?x) (?![ ]) (?:
          [A-Za-z0-9]++ (?=[,.]?[ ])                                # most words, for speed alone
        | (?<={alphabetic}) {clitic}
        | (?: [A-Za-z]\. ){{2,}} (?!{letter})                       # U.S.
        | {letter}+? (?= (?i:n['\u2019]t) (?!{letter}) )            # the "do" of "don't"
        | {letter}+ (?: (?: (?<=\d)[.,:](?=\d)                      # 3.5, 1,000, 12:30
                          | (?!{clitic}) ['\u2019] ) {letter}+ )*   # O'Brien
        | {other} )                                                 # a Chinese character, an emoji
    """


_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_\u00ad]--[{_UNSPACED}]]"
_ANY_OTHER = r"(?![\s\p{Cc}\u200b\ufeff]) \X"
_WORD = regex.compile(_word_pattern(r"\p{L}", _LETTER, _ANY_OTHER), regex.VERSION1)
# Python's own engine knows no scripts, but is several times as quick.
_ASCII_WORD = re.compile(_word_pattern("[A-Za-z]", "[A-Za-z0-9_]", "[!-~]"))
_UNSPACED_CHARACTER = regex.compile(rf"[{_UNSPACED}]")
_TAKES_NO_SPACE = regex.compile(rf"[{_UNSPACED}{_WIDE_PUNCTUATION}]")
_PART_OF_TOKEN = regex.compile(rf"(?=[{_UNSPACED}])\X|[^\s{_UNSPACED}]+")


# A mention may end anywhere in these: they have no spaces, or attach particles to their names.
BY_CHARACTER = rf"{_UNSPACED}\p{{Hangul}}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}\p{{Tibetan}}"
_BY_CHARACTER = regex.compile(rf"[{BY_CHARACTER}]")
_WRAP = r"[-\u00ad\u2010] [ ]* \r?\n [ ]*"
_RUN = rf"[[\p{{L}}\p{{M}}]--[{BY_CHARACTER}]]++"
_UNIT = regex.compile(
    rf"""(?x) {_RUN} (?: (?: {_WRAP} (?=\p{{Ll}}) | [\p{{Cf}}--\u200b]++ ) {_RUN} )*+ | \d++
       | (?![\s\p{{Cc}}\p{{Cf}}]) \X""",
    regex.VERSION1,
)
_ASCII_UNIT = re.compile(rf"(?x) [A-Za-z]++ (?: {_WRAP} [a-z][A-Za-z]*+ )*+ | [0-9]++ | [!-~]")
_INVISIBLE = regex.compile(rf"(?x) {_WRAP} | \p{{Cf}}")


def find_units(text: str, start: int, end: int) -> Iterator[Extent]:
    """Yield each run of letters or of digits, each mark, and each character of an unspaced script.

    A word stays one unit across an invisible character, or a hyphen at the end of a line.
    """
    if text[start:end].isascii():
        return map(re.Match.span, _ASCII_UNIT.finditer(text, start, end))
    return map(regex.Match.span, _UNIT.finditer(text, start, end))


@lru_cache(maxsize=2**16)
def normalised(unit: str) -> str:
    """Return a word as it would be typed: whole, with no ligature and no invisible character."""
    if not unit[0].isalnum() or is_unspaced(unit):
        return unit
    whole = _INVISIBLE.sub("", unit)
    return unicodedata.normalize("NFKC", whole) if unit[0].isalpha() or unit.isdecimal() else whole


def is_unspaced(text: str) -> bool:
    """Return whether it starts in a script whose units are characters."""
    return bool(_BY_CHARACTER.match(text))


def find_words(text: str, start: int, end: int) -> Iterator[Extent]:
    """Where the words of `text[start:end]` lie. A Chinese or Japanese character is a word."""
    if text.isascii():
        return map(re.Match.span, _ASCII_WORD.finditer(text, start, end))
    return map(regex.Match.span, _WORD.finditer(text, start, end))


def words_of_token(text: str, start: int, end: int) -> list[Extent]:
    """A given token is one word, unless it is blank or holds spaces or Chinese characters."""
    token = text[start:end]
    if token.isalnum() and (token.isascii() or not _UNSPACED_CHARACTER.search(token)):
        return [(start, end)]
    return [match.span() for match in _PART_OF_TOKEN.finditer(text, start, end)]


def join_words(words: Sequence[str]) -> tuple[str, list[Extent]]:
    """The words as text, and where each lies in it. Chinese and Japanese take no spaces."""
    return laid_out(word_segments(words))


def word_segments(words: Sequence[str]) -> Segments:
    if "".join(words).isascii():
        return segments(words, [" "] * (len(words) - 1))
    return segments(words, map(_space_between, words, words[1:], strict=False))


def segments(words: Sequence[str], between: Iterable[str]) -> Segments:
    own = [""] * (2 * len(words))
    own[1::2], own[2::2] = words, between
    return own


def laid_out(own: Segments) -> tuple[str, list[Extent]]:
    """Return the text, and where each word lies in it."""
    edges = accumulate(map(len, own))
    return "".join(own), list(zip(edges, edges, strict=True))


def well_formed(text: str) -> str:
    """Half of an emoji, as cut-off tweets hold, becomes "?": no tokeniser accepts it."""
    return text.encode(errors="replace").decode()


def _space_between(left: str, right: str) -> str:
    is_joined = _TAKES_NO_SPACE.match(right) and _TAKES_NO_SPACE.match(left[-1:])
    return "" if is_joined else " "
