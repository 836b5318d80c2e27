"""What models see: sentences of words, labelled by spans, and episodes made of them."""

import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

from episodes.text.units import Extent

Roles = Mapping[str, Mapping[str, str]]
"""For each type of event, a description, which may be empty, of each of its roles."""


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled stretch, end exclusive. In a `Sentence`, it counts words."""

    start: int
    end: int
    label: str
    score: float | None = field(default=None, compare=False)

    def moved(self, place: Callable[[int, int], Extent]) -> Span:
        return Span(*place(self.start, self.end), self.label, self.score)

    def shifted(self, by: int) -> Span:
        return self.moved(lambda start, end: (start + by, end + by))

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Event(Span):
    """A trigger, labelled with its event's type, so that whatever takes spans takes events."""

    arguments: tuple[Span, ...] = ()
    """Labelled with their roles. They may overlap each other and the trigger."""
    ranking: tuple[tuple[str, float], ...] = field(default=(), compare=False, repr=False)
    """The likeliest types and their scores, if the trigger was given."""
    text: str = field(default="", compare=False)

    def moved(self, place: Callable[[int, int], Extent]) -> Event:
        start, end = place(self.start, self.end)
        arguments = tuple(one.moved(place) for one in self.arguments)
        return replace(self, start=start, end=end, arguments=arguments)


@dataclass(frozen=True, slots=True)
class Sentence:
    words: tuple[str, ...]
    spans: tuple[Span, ...] = ()
    io: bool = False
    """The labels came as IO tags, which cannot separate adjacent mentions of one type."""
    unchecked: frozenset[str] = field(default=frozenset(), repr=False)
    """Types that the labeller did not look for, so that any word outside `spans` may be one."""
    focus: Extent = field(default=(0, 0), repr=False)
    """The trigger whose arguments `spans` are, if they are such."""
    gaps: bytes = field(default=b"", repr=False)
    """The `Gap` before each word. Empty if the words are a corpus's tokens, with no spacing."""
    links: tuple[Event, ...] = field(default=(), compare=False, repr=False)
    """The nodes of its AMR graph, if it has one, with what each is linked to as arguments."""

    @property
    def is_flat(self) -> bool:
        return all(one.end <= other.start for one, other in pairwise(self.spans))

    @property
    def events(self) -> list[Event]:
        return [span for span in self.spans if isinstance(span, Event)]

    @property
    def key(self) -> str:
        return text_key("".join(self.words))

    def length(self) -> int:
        return len(self.words)

    def keeping(self, types: Iterable[str]) -> Self:
        """The same sentence with every other type counted as O."""
        wanted = set(types)
        spans = tuple(span for span in self.spans if span.label in wanted)
        return replace(self, spans=spans, unchecked=self.unchecked & wanted)

    def relabelled(self, labels: Mapping[str, str]) -> Self:
        """The same sentence with each label replaced. One that `labels` lacks counts as O."""
        kept = (replace(s, label=labels[s.label]) for s in self.spans if s.label in labels)
        return replace(self, spans=tuple(kept))

    def with_spans(self, spans: Iterable[Span] = (), focus: Extent = (0, 0)) -> Self:
        """The same text, with nothing of its own labels."""
        return type(self)(self.words, tuple(spans), focus=focus, gaps=self.gaps, links=self.links)

    def part(self, start: int, end: int) -> Self:
        """These words, with the spans that lie within them."""
        within = (span for span in self.spans if start <= span.start and span.end <= end)
        spans = tuple(span.shifted(-start) for span in within)
        return type(self)(self.words[start:end], spans, gaps=self.gaps[start:end])

    def spliced(self, span: Span, other: Sentence) -> Sentence:
        """With the other's words and spans in the place of this span's."""
        middle = replace(other, gaps=(self.gaps[span.start :] + other.gaps)[:1] + other.gaps[1:])
        return joined([self.part(0, span.start), middle, self.part(span.end, len(self.words))])


@dataclass(frozen=True, slots=True)
class Episode:
    """One task: learn `types` from `support`, and find them in `query`."""

    types: tuple[str, ...]
    support: tuple[Sentence, ...]
    query: tuple[Sentence, ...]
    descriptions: Mapping[str, str] = field(default_factory=dict, compare=False)
    roles: Roles = field(default_factory=dict, compare=False)

    @property
    def described(self) -> dict[str, str]:
        """Each type's description, which is empty where there is none."""
        return {name: self.descriptions.get(name, "") for name in self.types}

    @property
    def size(self) -> int:
        """Its words."""
        return sum(len(sentence.words) for sentence in (*self.support, *self.query))


def text_key(text: str) -> str:
    """Equal for texts that differ only in letter case, spacing or how accents are encoded."""
    return "".join(unicodedata.normalize("NFC", text).casefold().split())


def joined(sentences: Iterable[Sentence], gap: int | None = None) -> Sentence:
    """Return the sentences end to end, each after this `Gap`, or else after its own first."""
    words: list[str] = []
    spans: list[Span] = []
    gaps = b""
    for one in sentences:
        spans += (span.shifted(len(words)) for span in one.spans)
        gaps += bytes([gap]) + one.gaps[1:] if gap is not None and words and one.gaps else one.gaps
        words += one.words
    return Sentence(tuple(words), tuple(spans), gaps=gaps and bytes(1) + gaps[1:])


def in_order[AnySpan: Span](spans: Iterable[AnySpan]) -> tuple[AnySpan, ...]:
    """Return each span once, by its start, the longer first."""
    return tuple(sorted(dict.fromkeys(spans), key=lambda span: (span.start, -span.end)))


def count_types(sentences: Iterable[Sentence]) -> Counter[str]:
    """Mentions of each type."""
    return Counter(span.label for sentence in sentences for span in sentence.spans)


def without_overlaps[AnySpan: Span](by_priority: Iterable[AnySpan]) -> tuple[AnySpan, ...]:
    """Keep each span that overlaps no earlier one, and return them in reading order."""
    kept: list[AnySpan] = []
    for span in by_priority:
        at = bisect(kept, span.start, key=lambda other: other.start)
        clear_before = at == 0 or kept[at - 1].end <= span.start
        clear_after = at == len(kept) or span.end <= kept[at].start
        if clear_before and clear_after:
            kept.insert(at, span)
    return tuple(kept)


def flattened[AnySpan: Span](spans: Sequence[AnySpan]) -> tuple[AnySpan, ...]:
    """Return spans that do not overlap: of two that do, the longer, or else the earlier."""
    if all(one.end <= other.start for one, other in pairwise(spans)):
        return tuple(spans)
    return without_overlaps(sorted(spans, key=lambda one: (one.start - one.end, one.start)))
