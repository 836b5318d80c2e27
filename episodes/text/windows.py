"""Records cut into windows of units, lazily, keeping track of where each unit lies.

A guessed sentence break is only a good place to cut. In a labelled text no cut falls within a
span, and in a text to tag windows overlap, so that a span can cross any break.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import merge
from itertools import chain, islice, pairwise, starmap
from math import ceil
from typing import Literal, Self

import sentencex

from episodes.text.events import hulls, parts
from episodes.text.gaps import Gap, gap_in, gaps_before
from episodes.text.records import Record, to_words, touched_words
from episodes.text.sentences import Sentence, text_key
from episodes.text.units import Extent, find_units, find_words, well_formed, words_of_token

LONGEST_SENTENCE, _LEAST_CONTEXT = 400, 32
# The splitter's time grows with the square of a Chinese text's length, so it reads in parts.
_SPLITTER_CHARACTERS, _SPLITTER_MARGIN = 4000, 200
# The splitter takes every space for one byte, and panics on those that are more.
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")
_LINE_END = re.compile(r"(?<![\s-])[^\S\r\n]*+[\r\n]\s*+")
_FULL_STOPS = frozenset(".!?\u3002\uff01\uff1f")
_GOES_ON = re.compile(r"(?<=[.!?])[A-Za-z0-9]|(?<=\s)[a-z]")

Part = tuple[list[Extent], range]


@dataclass(frozen=True)
class Cutting:
    """How a model takes its text. The defaults are the words and sentences of most corpora."""

    units: Literal["runs", "words"] = "words"
    """Runs of letters or of digits, with their gaps; or words, cut again at the edges of labels."""
    window: int = 0
    """Sentences are joined up to so many units."""
    margin: int = 0
    """A window to tag also reads so many units of the next."""

    @property
    def by_sentence(self) -> Self:
        return replace(self, window=0, margin=0)

    def fitting(self, examples: Iterable[Sentence]) -> Self:
        """Return a cutting whose windows hold spans like these whole, where they cross a break."""
        lengths = (
            span.end - span.start
            for one in examples
            for span in parts(one.spans)
            if not _FULL_STOPS.isdisjoint(one.words[span.start : span.end - 1])
            or Gap.LINE in one.gaps[span.start + 1 : span.end]
        )
        margin = max(self.margin, ceil(1.5 * max(lengths, default=0)))
        return replace(self, window=self.window and max(self.window, 2 * margin), margin=margin)


SENTENCES = Cutting()


@dataclass(frozen=True, slots=True)
class Window:
    """The units that a network reads at once, and their place in a record."""

    sentence: Sentence
    extents: Sequence[Extent]
    core: range
    """The units at which its own spans start. Those that start elsewhere are a neighbour's."""

    @property
    def extent(self) -> Extent:
        return self.extents[0][0], self.extents[-1][1]


def windows(
    record: Record, cutting: Cutting = SENTENCES, *, labels: bool, overlap: bool = False
) -> Iterator[Window]:
    """Yield every unit of the record, in order. Unless `labels`, those play no part."""
    text, spans = record.text, (record.labels or ()) if labels else ()
    unchecked, whole = record.unchecked if labels else frozenset(), hulls(spans)

    def can_cut(at: int) -> bool:
        following = bisect_left(whole, at, key=lambda one: one.end - 1)
        return following == len(whole) or at <= whole[following].start

    edges = sorted(edge for one in parts(spans) for edge in (one.start, one.end))
    # Two spans within one unit must not make a flat task one with overlaps.
    is_flat = not record.is_by_events and len(whole) == len(spans)
    context = max(cutting.margin, _LEAST_CONTEXT) if overlap else 0
    found = _bounded(_sentences(record, cutting, edges, can_cut), context, can_cut)
    if cutting.window:
        found = _joined(found, cutting.window, cutting.margin if overlap else 0)
    for extents, core in found:
        words, own = tuple(map(text.__getitem__, starmap(slice, extents))), spans
        if spans:
            first, last = (
                bisect_left(spans, at, key=lambda one: one.start)
                for at in (extents[0][0], extents[-1][1])
            )
            own = tuple(
                dict.fromkeys((to_words if is_flat else touched_words)(spans[first:last], extents))
            )
        gaps = gaps_before(text, extents) if cutting.units == "runs" else b""
        yield Window(Sentence(words, tuple(own), record.io, unchecked, gaps=gaps), extents, core)


def labelled_sentences(
    records: Iterable[Record], cutting: Cutting = SENTENCES
) -> Iterator[Sentence]:
    """Yield the sentences, or the windows, of the records that have labels."""
    for record in records:
        if record.labels is not None:
            yield from (window.sentence for window in windows(record, cutting, labels=True))


def sentence_keys(record: Record) -> Iterator[tuple[str, Extent]]:
    """Yield the key and the place of the record, and of its sentences by every cutting."""
    yield text_key(record.text), (0, len(record.text))
    for cutting in (SENTENCES, Cutting("runs")):
        for labels in (False, True)[: 1 + bool(record.labels)]:
            yield from (
                (one.sentence.key, one.extent) for one in windows(record, cutting, labels=labels)
            )


def _sentences(
    record: Record, cutting: Cutting, edges: Sequence[int], can_cut: Callable[[int], bool]
) -> Iterable[Iterator[Extent]]:
    text, by_runs = record.text, cutting.units == "runs"
    split = find_units if by_runs else find_words if record.extents is None else words_of_token

    def units(stretch: Extent) -> Iterable[Extent]:
        start, end = stretch
        if by_runs or not edges:
            return split(text, start, end)
        cuts = [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
        return chain.from_iterable(split(text, *piece) for piece in pairwise(cuts))

    if record.extents is not None:
        return [chain.from_iterable(map(units, record.extents))]
    is_short = len(text) <= cutting.window * (4 if text.isascii() else 1)
    breaks = () if is_short else _likely_breaks(text) if by_runs else _sentence_breaks(text)
    stretches = pairwise(chain([0], filter(can_cut, breaks), [len(text)]))
    return (iter(units(stretch)) for stretch in stretches)


def _bounded(
    sentences: Iterable[Iterator[Extent]], context: int, can_cut: Callable[[int], bool]
) -> Iterator[Part]:
    """Yield the sentences, each very long one in parts that share `context` units a side."""
    longest = max(LONGEST_SENTENCE, 4 * context)
    for units in sentences:
        extents, shared = list(islice(units, longest)), 0
        for unit in units:
            if len(extents) >= longest and can_cut(unit[0]):
                yield extents, range(shared, len(extents) - context)
                extents, shared = extents[len(extents) - 2 * context :], context
            extents.append(unit)
        if extents:
            yield extents, range(shared, len(extents))


def _joined(sentences: Iterator[Part], size: int, margin: int) -> Iterator[Part]:
    extents, core = next(sentences, ([], range(0)))
    for following, own in sentences:
        is_break = core.stop == len(extents)
        if is_break and len(extents) + len(following) <= size:
            extents, core = extents + following, range(core.start, core.stop + own.stop)
        else:
            yield (extents + following[:margin] if is_break else extents), core
            extents, core = following, own
    if extents:
        yield extents, core


def _likely_breaks(text: str) -> Iterator[int]:
    """Yield the ends of lines that are not wrapped, and of sentences that the text bears out."""
    lines = (one.end() for one in _LINE_END.finditer(text) if gap_in(text, *one.span()) == Gap.LINE)
    return merge(lines, (at for at in _sentence_breaks(text) if not _GOES_ON.match(text, at)))


def _sentence_breaks(text: str) -> Iterator[int]:
    at = 0
    while at < len(text):
        part = _WIDE_SPACE.sub(" ", well_formed(text[at : at + _SPLITTER_CHARACTERS]))
        # Near the end of a part, the splitter lacks the context to be sure.
        sure = len(part) - (_SPLITTER_MARGIN if at + len(part) < len(text) else 0)
        found = sentencex.get_sentence_boundaries("en", part)
        breaks = [at + one["end_index"] for one in found if 0 < one["end_index"] <= sure]
        yield from breaks
        at = breaks[-1] if breaks else at + sure
