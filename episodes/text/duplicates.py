"""Sentences that are nearly the same, as those of form letters and templates are."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil

from episodes.text.sentences import Sentence

_ALIKE = 0.6
"""The share of their words that near-duplicates have in common (Jaccard)."""
_FEWEST_WORDS, _MOST_COMPARED = 4, 200


def near_duplicates(sentences: Sequence[Sentence]) -> list[int]:
    """Return for each sentence the first that it nearly repeats, which may be itself.

    Letter case, marks and the values of numbers play no part.
    """
    bags = [frozenset(filter(None, map(_plain, one.words))) for one in sentences]
    counts = Counter(word for bag in bags for word in bag)
    firsts: list[int] = []
    holders: dict[str, list[int]] = defaultdict(list)
    exact: dict[object, int] = {}
    for row, bag in enumerate(bags):
        if len(bag) < _FEWEST_WORDS:  # one word more or less would be much of it
            firsts.append(exact.setdefault(bag or sentences[row].key, row))
            continue
        # Two bags that are alike share one of their rarest words (Chaudhuri et al. 2006).
        rarest = sorted(bag, key=lambda word: (counts[word], word))
        del rarest[len(bag) - ceil(_ALIKE * len(bag)) + 1 :]
        others = sorted({one for word in rarest for one in holders[word][:_MOST_COMPARED]})
        alike = (one for one in others if len(bag & bags[one]) >= _ALIKE * len(bag | bags[one]))
        firsts.append(next(alike, row))
        for word in rarest if firsts[-1] == row else ():
            holders[word].append(row)
    return firsts


def _plain(word: str) -> str:
    return "0" if word.isdecimal() else word.casefold() if any(map(str.isalnum, word)) else ""
