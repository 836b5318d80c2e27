"""Records cut into sentences of words, lazily, keeping track of where each word lies."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import sentencex

from episodes.records import Mention, Record, to_words
from episodes.sentences import Sentence
from episodes.words import Extent, find_words, well_formed, words_of_token

LONGEST_PASSAGE = 400
# The splitter's time grows with the square of a Chinese text's length, so it reads in parts.
_SPLITTER_CHARACTERS, _SPLITTER_MARGIN = 4000, 200


@dataclass(frozen=True, slots=True)
class Passage:
    """A sentence, or a part of a very long one, and its place in a record."""

    sentence: Sentence
    extents: Sequence[Extent]
    core: range
    """The words that no neighbouring passage sees with more context."""


def passages(record: Record, *, labels: bool, context: int = 0) -> Iterator[Passage]:
    """Every word of the record, in order.

    With `labels`, words break at the edges of mentions and sentences never break inside one.
    Without, the labels play no part. Parts of a long sentence overlap by `context` words a side.
    """
    text, mentions = record.text, (record.spans or ()) if labels else ()
    unchecked = record.unchecked if labels else frozenset()
    edges = [edge for mention in mentions for edge in (mention.start, mention.end)]

    def can_break(at: int) -> bool:
        following = bisect_left(mentions, at, key=_last_character)
        return following == len(mentions) or at <= mentions[following].start

    def passage(extents: list[Extent], core: range) -> Passage:
        first = bisect_left(mentions, extents[0][0], key=_last_character)
        last = bisect_left(mentions, extents[-1][1], key=_first_character)
        words = tuple(text[start:end] for start, end in extents)
        spans = to_words(mentions[first:last], extents)
        return Passage(Sentence(words, spans, record.io, unchecked), extents, core)

    sentences: Iterable[Iterator[Extent]]
    if record.extents is not None:
        sentences = [_words(text, record.extents, edges, words_of_token)]
    else:
        breaks = chain([0], filter(can_break, _sentence_breaks(text)), [len(text)])
        sentences = (_words(text, [stretch], edges, find_words) for stretch in pairwise(breaks))
    for words in sentences:
        extents: list[Extent] = []
        shared = 0
        for word in words:
            if len(extents) >= LONGEST_PASSAGE and can_break(word[0]):
                yield passage(extents, range(shared, len(extents) - context))
                extents, shared = extents[len(extents) - 2 * context :], context
            extents.append(word)
        if extents:
            yield passage(extents, range(shared, len(extents)))


def labelled_sentences(records: Iterable[Record]) -> Iterator[Sentence]:
    """The sentences of the records that have labels."""
    for record in records:
        if record.spans is not None:
            yield from (passage.sentence for passage in passages(record, labels=True))


def _words(
    text: str,
    stretches: Iterable[Extent],
    edges: Sequence[int],
    split: Callable[[str, int, int], Iterable[Extent]],
) -> Iterator[Extent]:
    for start, end in stretches:
        for edge in edges[bisect_right(edges, start) : bisect_left(edges, end)]:
            yield from split(text, start, edge)
            start = edge
        yield from split(text, start, end)


def _sentence_breaks(text: str) -> Iterator[int]:
    at = 0
    while at < len(text):
        part = well_formed(text[at : at + _SPLITTER_CHARACTERS])
        # Near the end of a part, the splitter lacks the context to be sure.
        sure = len(part) - (_SPLITTER_MARGIN if at + len(part) < len(text) else 0)
        found = sentencex.get_sentence_boundaries("en", part)
        breaks = [at + one["end_index"] for one in found if 0 < one["end_index"] <= sure]
        yield from breaks
        at = breaks[-1] if breaks else at + sure


def _first_character(mention: Mention) -> int:
    return mention.start


def _last_character(mention: Mention) -> int:
    return mention.end - 1
