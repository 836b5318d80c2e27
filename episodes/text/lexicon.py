"""Terms and patterns that users have for their types, and where they occur in a sentence."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from math import prod
from typing import Any, Self

import regex

from episodes import limits
from episodes.errors import InputError
from episodes.text.gaps import as_typed
from episodes.text.sentences import Sentence, Span
from episodes.text.units import BY_CHARACTER, normalised

_REPEAT = regex.compile(r"(\)?)\s*\{(\d+)")
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{BY_CHARACTER}]]"
_NEEDLESS = regex.compile(rf"\p{{Cf}}|[ ](?!(?<={_LETTER} ){_LETTER}|(?<=\d )\d)", regex.V1)


@dataclass(frozen=True)
class Entry:
    """One type's."""

    terms: str = field(default="", repr=False)
    """A term to a line. One string is quick to store and to load."""
    patterns: Sequence[str] = ()
    exact: bool = False
    """Whether the type's mentions are all of the matches and nothing else."""

    @classmethod
    def of(cls, terms: Iterable[str], patterns: Iterable[str] = (), exact: bool = False) -> Self:
        spaced = {" ".join(one.split()) for one in terms}
        patterns = [compiled(one).pattern for one in patterns]
        return cls("\n".join(sorted(spaced - {""})), patterns, exact)


@dataclass(frozen=True, slots=True)
class Match(Span):
    is_verbatim: bool = True
    """False for a term in another letter case."""


@dataclass(frozen=True)
class Lexicon:
    entries: Mapping[str, Entry] = field(default_factory=dict)
    """By type."""

    def __bool__(self) -> bool:
        return bool(self.entries)

    def __contains__(self, name: str) -> bool:
        return name in self.entries

    @classmethod
    def restore(cls, facts: Mapping[str, Any]) -> Self:
        return cls({name: Entry(**one) for name, one in facts.items()})

    def facts(self) -> dict[str, Any]:
        return {name: asdict(one) for name, one in self.entries.items()}

    @property
    def exact(self) -> list[str]:
        return [name for name, one in self.entries.items() if one.exact]

    def among(self, types: Iterable[str]) -> Lexicon:
        kept = {name: self.entries[name] for name in types if name in self.entries}
        return self if len(kept) == len(self.entries) else Lexicon(kept)

    def matches(self, sentence: Sentence) -> list[Match]:
        """Return all that start and end where its words do. They may overlap."""
        return list(dict.fromkeys((*self._of_patterns(sentence), *self._of_terms(sentence))))

    @cached_property
    def _folded(self) -> tuple[list[str], list[tuple[str, set[str], set[str]]]]:
        """All terms in order and with no case; and each type, with its own so and as they are."""
        keys = {name: _key(one.terms) for name, one in self.entries.items() if one.terms}
        by_type = [
            (name, set(own.casefold().split("\n")), set(own.split("\n")))
            for name, own in keys.items()
        ]
        return sorted(term for _, own, _ in by_type for term in own), by_type

    @cached_property
    def _patterns(self) -> list[tuple[str, regex.Pattern[str]]]:
        return [(name, compiled(one)) for name, own in self.entries.items() for one in own.patterns]

    def _of_terms(self, sentence: Sentence) -> Iterator[Match]:
        terms, by_type = self._folded
        words = [
            one if one.isascii() and "\n" not in one else normalised(one) for one in sentence.words
        ]
        for start, first in enumerate(words) if terms else ():
            for end in range(start + 1, len(words) + 1):
                is_plain = end == start + 1 and first.isascii()
                text = first if is_plain else _key(" ".join(words[start:end]))
                folded = text.casefold()
                at = bisect_left(terms, folded)
                if at == len(terms) or not terms[at].startswith(folded):
                    break
                for name, own, verbatim in by_type if terms[at] == folded else ():
                    if folded in own:
                        yield Match(start, end, name, None, text in verbatim)

    def _of_patterns(self, sentence: Sentence) -> Iterator[Match]:
        if not self._patterns:
            return
        text, extents = as_typed(sentence.words, sentence.gaps)
        starts, ends = ({one[side]: at for at, one in enumerate(extents)} for side in (0, 1))
        for name, pattern in self._patterns:
            try:
                found = list(pattern.finditer(text, timeout=limits.PATTERN_SECONDS))
            except TimeoutError:
                raise InputError(
                    f"the pattern {pattern.pattern!r} of the type {name!r} took over "
                    f"{limits.PATTERN_SECONDS} s on one sentence; take out any repeat of a repeat"
                ) from None
            for one in found:
                start = one.end() - len(one[0].lstrip())
                end = start + len(one[0].strip())
                if start < end and start in starts and end in ends:
                    yield Match(starts[start], ends[end] + 1, name)


def compiled(pattern: str) -> regex.Pattern[str]:
    # The library writes counted repeats out, and no timeout covers that.
    counts = [(bool(group), int(count[:9]) or 1) for group, count in _REPEAT.findall(pattern)]
    longest = max((count for is_group, count in counts if not is_group), default=1)
    if longest * prod(count for is_group, count in counts if is_group) > limits.PATTERN_REPEATS:
        raise InputError(f"the pattern {pattern!r:.80} has over {limits.PATTERN_REPEATS:,} repeats")
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise InputError(f"{pattern!r:.80} is no regular expression: {error}") from None


def _key(text: str) -> str:
    """Return it with a space only between two letters or two digits, and in one normal form."""
    return _NEEDLESS.sub("", unicodedata.normalize("NFKC", text)).replace("\u2019", "'")
