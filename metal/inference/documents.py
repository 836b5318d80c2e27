"""A name that is found with confidence in a document helps to find its other mentions there."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from episodes.text.sentences import Span, in_order
from episodes.text.units import is_unspaced

_CONFIDENT, _DISCOUNT, _LONGEST_NAME = 0.6, 0.8, 80
# Where a name may start: not at a small Latin letter, nor within a word of Latin letters.
_NAME_START = re.compile(r"(?<![A-Za-z0-9])[^\W\d_a-z]|(?<=[A-Za-z0-9])[^\W\x00-\u024f]")


def with_repeated_names(
    text: str, spans: Sequence[Span], thresholds: Mapping[str, float]
) -> Sequence[Span]:
    """Return the spans, with each confident name labelled alike wherever it stands on its own.

    `spans` count characters. A repeat's score must pass its type's threshold, if it has one.
    """
    ordered, names = in_order(spans), dict[str, tuple[str, float]]()
    for span in ordered:
        is_name = 1 < span.end - span.start <= _LONGEST_NAME and _NAME_START.match(text, span.start)
        score = span.score or 0
        if is_name and score >= _CONFIDENT and _DISCOUNT * score > thresholds.get(span.label, 0):
            # The first mention introduces a name, and so has the most telling context.
            names.setdefault(text[span.start : span.end], (span.label, _DISCOUNT * score))
    if not names or (len(names) < 10 and all(text.count(name) == 1 for name in names)):
        return spans

    kept, at, end = set(spans), 0, 0
    nearby: list[Span] = []
    for repeat in _occurrences(text, names):
        while at < len(ordered) and ordered[at].start < repeat.end:
            nearby.append(ordered[at])
            at += 1
        nearby = [one for one in nearby if one.end > repeat.start]
        rivals = [one for one in nearby if one.overlaps(repeat)]
        is_weaker = all(_gives_way(one, repeat) for one in rivals)
        if is_weaker and repeat not in rivals and repeat.start >= end:
            kept.difference_update(rivals)
            kept.add(repeat)
            end = repeat.end
    return in_order(kept)


def _gives_way(span: Span, name: Span) -> bool:
    """The same characters take the name's type, and a part of them yields if it is less sure."""
    is_within = name.start <= span.start and span.end <= name.end
    is_same = span.end - span.start == name.end - name.start
    return is_within and (is_same or (span.score or 0) < (name.score or 0))


def _occurrences(text: str, names: dict[str, tuple[str, float]]) -> Iterator[Span]:
    """Yield, in order, the longest of the names that starts at each place and ends a word."""
    lengths: dict[str, set[int]] = defaultdict(set)
    for name in names:
        lengths[name[:2]].add(len(name))
    longest_first = {start: sorted(own, reverse=True) for start, own in lengths.items()}
    for match in _NAME_START.finditer(text):
        start = match.start()
        for length in longest_first.get(text[start : start + 2], ()):
            if (name := text[start : start + length]) in names:
                after = text[start + length : start + length + 1]
                if not after.isalnum() or is_unspaced(after) or is_unspaced(name[-1]):
                    yield Span(start, start + len(name), *names[name])
                    break
