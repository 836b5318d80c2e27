"""Finding sentences of a pool by their letters, or by the meaning of their words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log

import regex

from episodes.text.sentences import text_key
from episodes.text.units import BY_CHARACTER, Extent, find_units
from metal.annotate.pool import OpenPool
from metal.encoders.vectors import WordVectors
from metal.selection.related_words import WordIndex

_LONGEST_QUERY, _NEAREST_WORDS = 200, 40
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{BY_CHARACTER}]]"
_WORD_EDGE = rf"(?!(?<={_LETTER}){_LETTER})"


@dataclass(frozen=True)
class Hits:
    rows: Sequence[int]
    """Places in the pool, the best first."""
    patterns: Sequence[regex.Pattern[str]] = ()

    def marks(self, text: str) -> list[Extent]:
        """Return what to highlight, by the first pattern that the text has."""
        found = ([hit.span() for hit in one.finditer(text)] for one in self.patterns)
        return next(filter(None, found), [])


@dataclass(frozen=True)
class Search:
    pool: OpenPool
    vectors: WordVectors

    def by_letters(self, query: str) -> Hits:
        """Whole words come first. Letter case and spacing make no other difference."""
        if not (key := text_key(query := query[:_LONGEST_QUERY])):
            return Hits([])
        whole = _pattern([r"\s+".join(map(re.escape, query.split()))], _WORD_EDGE)
        rows = [row for text, row in self.pool.rows.items() if key in text]
        rows.sort(key=lambda row: not whole.search(self.pool[row].text))
        letters = r"\s*".join(map(re.escape, "".join(query.split())))
        return Hits(rows, [whole, _pattern([letters])])

    def by_meaning(self, query: str) -> Hits:
        """Each word of the query counts by its nearest in the sentence, and more if it is rare."""
        units = (query[a:b].lower() for a, b in find_units(query, 0, _LONGEST_QUERY))
        if not ((asked := list(filter(str.isalpha, units))) and (index := self._index).words):
            return Hits([])
        nearest = index.likeness([[one] for one in asked]).topk(
            min(_NEAREST_WORDS, len(index.words)), dim=0
        )
        scores, related = dict[int, float](), set[str]()
        for word, values, places in zip(asked, *(one.T.tolist() for one in nearest), strict=True):
            share = (1 + len(index.rows.get(word, ()))) / (2 + len(self.pool))
            best: dict[int, float] = {}
            for value, at in reversed(list(zip(values, places, strict=True))):
                best |= dict.fromkeys(index.rows[index.words[at]], value)
                related |= {index.words[at]} if share < 0.5 else set()
            for row, value in best.items():
                scores[row] = scores.get(row, 0) - log(share) * value
        rows = [row for row, _ in Counter(scores).most_common()]
        return Hits(rows, [_pattern(map(re.escape, related), _WORD_EDGE)] if related else [])

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self.vectors, (one.sentence for one in self.pool), len(self.pool))


def _pattern(choices: Iterable[str], edge: str = "") -> regex.Pattern[str]:
    return regex.compile(f"{edge}(?:{'|'.join(choices)}){edge}", regex.V1 | regex.I)
