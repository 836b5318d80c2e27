"""Terms and patterns as evidence, which is weighed against what the network makes of the context.

The weights were set by hand, near those of logistic regressions on the field suite's dev files.
That for a match within a name was not fitted.
"""

from collections.abc import Sequence
from math import log

import numpy as np

from episodes.text.gaps import Gap
from episodes.text.lexicon import Match
from episodes.text.sentences import Sentence
from episodes.text.units import is_unspaced
from metal.inference.decoding import Decoding
from metal.inference.scores import SpanScores

FLOOR = 0.003
"""A match can lift a span from here."""
_OF_NETWORK, _OF_LENGTH, _OF_RIVALS = 0.5, 0.7, -1.2
_NESTED, _UNSHOWN, _IN_A_WORD, _IN_A_NAME = -1, 1.3, -4, -4


def with_matches(
    scores: SpanScores, sentences: Sequence[Sentence], decoding: Decoding
) -> SpanScores:
    """Return the scores with each match raised. A type that is `exact` has its matches alone."""
    if not (lexicon := decoding.lexicon):
        return scores
    rows = {tuple(place): row for row, place in enumerate(scores.places.tolist())}
    cells, odds, exact = [], [], list(map(decoding.types.index, lexicon.exact))
    for window, sentence in enumerate(sentences):
        for one in (found := lexicon.matches(sentence)):
            row = rows.setdefault((window, one.start, one.end), len(rows))
            cells.append((row, decoding.types.index(one.label)))
            odds.append(
                _log_odds(one, found, sentence) + _UNSHOWN * (one.label not in decoding.shown)
            )
    own = np.pad(scores.probabilities, ((0, len(rows) - len(scores.places)), (0, 0)))
    at, kinds = np.array(cells, int).reshape(-1, 2).T
    before = own[at, kinds].clip(max=1)
    logits = _OF_NETWORK * np.log((before + FLOOR) / (1 + FLOOR - before)) + odds
    own[at, kinds] = np.maximum(before, 1 / (1 + np.exp(-logits)))
    is_rule = np.isin(kinds, exact)
    own = own.clip(max=1 - 1e-6)  # so that a rule comes before any other span
    own[:, exact] = own[at[is_rule]] = 0
    own[at[is_rule], kinds[is_rule]] = 1
    return SpanScores(scores.windows, np.array(list(rows), int).reshape(-1, 3), own)


def _log_odds(match: Match, others: Sequence[Match], sentence: Sentence) -> float:
    start, end = match.start, match.end
    around = [one for one in others if one.start <= start and end <= one.end]
    rivals = sum((one.start, one.end) == (start, end) for one in around)
    # In bytes, since a Chinese character says as much as three letters.
    length = len("".join(sentence.words[start:end]).encode(errors="replace"))
    sides = [
        (at, edge) for at, edge in ((start - 1, start), (end, end)) if 0 <= at < sentence.length()
    ]
    beside = [(sentence.words[at], sentence.gaps[edge : edge + 1]) for at, edge in sides]
    is_in_word = any(
        gap == bytes([Gap.NONE]) and (word.isalnum() or word in "-_") and not is_unspaced(word)
        for word, gap in beside
    )
    is_capitalised = not match.is_verbatim and sentence.words[start].istitle()
    is_in_name = is_capitalised and any(sentence.words[at].istitle() for at, _ in sides if at)
    return (
        _OF_LENGTH * log(length)
        + _OF_RIVALS * log(rivals)
        + _NESTED * (len(around) > rivals)
        + _IN_A_WORD * is_in_word
        + _IN_A_NAME * is_in_name
    )
