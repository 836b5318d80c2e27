"""A corpus's sentences laid out as people's own text is, to train on.

Corpora come as single sentences of spaced tokens, with short spans that never overlap.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

from episodes.text.gaps import Gap
from episodes.text.sentences import Sentence, Span, in_order, joined

_AFTER_NO_SPACE, _BEFORE_NO_SPACE = frozenset(".,;:!?)]%'-/"), frozenset("([$#@'-/")
_TYPED_SHARE, _WRAPPED_SHARE, _LISTS_PER_SENTENCE = 0.85, 0.3, 0.2
_PARAGRAPH_UNITS, _LONGEST_LINK = 100, 2
_DETERMINERS = frozenset({"a", "an", "the", "his", "her", "its", "their", "my", "our", "your"})
_FUNCTION_WORDS, _MOST_MODIFIERS = 70, 2
_VERB = ".v."  # in the name of a WordNet sense


def as_typed(sentence: Sentence, random: Random) -> Sentence:
    """Return it, most of the time, with no space beside its punctuation."""
    if random.random() > _TYPED_SHARE:
        return sentence
    gaps = bytearray(sentence.gaps)
    for at, (one, other) in enumerate(pairwise(sentence.words), 1):
        if gaps[at] == Gap.SPACE and (other in _AFTER_NO_SPACE or one in _BEFORE_NO_SPACE):
            gaps[at] = Gap.NONE
    return replace(sentence, gaps=bytes(gaps))


def with_documents(sentences: Sequence[Sentence], share: float, random: Random) -> list[Sentence]:
    """Return them with this share joined into paragraphs, and with lists and tables of mentions."""
    shuffled, count = random.sample(sentences, len(sentences)), int(share * len(sentences))
    paragraphs = [_paragraph(group, random) for group in _groups(shuffled[:count], random)]
    mentions = defaultdict(list)
    for sentence in sentences:
        for span in sentence.spans:
            mentions[span.label].append(sentence.keeping([span.label]).part(span.start, span.end))
    drawn = random.sample(sentences, int(_LISTS_PER_SENTENCE * count))
    tables = (_table(one, mentions, random) for one in drawn if one.spans and not one.events)
    return [*shuffled[count:], *paragraphs, *tables]


def with_long_spans(sentences: Sequence[Sentence], random: Random) -> list[Sentence]:
    """Return them with spans around others: half with phrases, and half with whole sentences."""
    half, by_topic = len(sentences) // 2, defaultdict(list)
    for sentence in filter(lambda one: one.spans, sentences[half:]):
        by_topic[random.choice(sentence.spans).label].append(sentence)
    passages = []
    for topic, own in by_topic.items():
        size = random.choice([1, 1, 2])
        for at in range(0, len(own), size):
            passage = joined(own[at : at + random.choice([size, size, 1])], Gap.SPACE)
            whole = Span(0, passage.length(), f"text about {topic}")
            passages.append(replace(passage, spans=in_order([whole, *passage.spans])))
    groups = _groups(random.sample(passages, len(passages)), random)
    return [*map(_with_phrases, sentences[:half]), *(_paragraph(one, random) for one in groups)]


def noun_phrases(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    """Return sentences whose spans are head words as they are, with the modifiers before each
    head, and with its determiner too. Corpora differ in which of these they call the mention."""
    counts = Counter(word.lower() for sentence in sentences for word in sentence.words)
    function_words = {word for word, _ in counts.most_common(_FUNCTION_WORDS)}

    def widened(sentence: Sentence, determiner: bool) -> Sentence:
        spans: list[Span] = []
        for span in reversed(sentence.spans):
            if spans and span.end > spans[-1].start:
                continue
            start = span.start
            for at in reversed(range(max(start - _MOST_MODIFIERS - 1, 0), start)):
                word = sentence.words[at].lower()
                if word in _DETERMINERS and _VERB not in span.label:
                    start = at + (not determiner)
                if word in function_words or not word.isalpha() or sentence.gaps[at + 1]:
                    break
            spans.append(replace(span, start=start))
        return replace(sentence, spans=in_order(spans))

    return [list(sentences), *([widened(s, kind) for s in sentences] for kind in (False, True))]


def _with_phrases(sentence: Sentence) -> Sentence:
    """Two mentions with a word or two between them make a phrase of the type of its head."""
    phrases = [
        Span(one.start, other.end, (other if link[0] == "'" else one).label)
        for one, other in pairwise(sentence.spans)
        if 0 < len(link := sentence.words[one.end : other.start]) <= _LONGEST_LINK
        and link[-1].isalpha()
    ]
    apart = phrases[:1] + [one for last, one in pairwise(phrases) if not last.overlaps(one)]
    return replace(sentence, spans=in_order([*apart, *sentence.spans]))


def _groups(sentences: Sequence[Sentence], random: Random) -> Iterator[list[Sentence]]:
    group: list[Sentence] = []
    for sentence in sentences:
        group.append(sentence)
        size = sum(map(Sentence.length, group))
        if len(group) > 1 and (
            size > random.uniform(0.2, 0.9) * _PARAGRAPH_UNITS or len(group) > 7
        ):
            yield group
            group = []
    yield from [group] * bool(group)


def _paragraph(sentences: Sequence[Sentence], random: Random) -> Sentence:
    """A sentence with no closing mark ends its line. Some wraps are taken for ends, as in use."""
    is_prose = all(not one.words[-1].isalnum() for one in sentences) and random.random() < 0.7
    paragraph = joined(
        sentences, random.choice([Gap.SPACE] * is_prose * 9 + [Gap.LINE] * 4 + [Gap.WRAP])
    )
    gaps = bytearray(paragraph.gaps)
    for at in range(1, len(gaps)) if random.random() < _WRAPPED_SHARE else ():
        if gaps[at] == Gap.SPACE and random.random() < 0.12:
            gaps[at] = Gap.WRAP if random.random() < 0.9 else Gap.LINE
    return replace(paragraph, gaps=bytes(gaps))


def _table(source: Sentence, mentions: dict[str, list[Sentence]], random: Random) -> Sentence:
    """Its columns are the types of one sentence, so that tasks ask for them together."""
    names = list(dict.fromkeys(span.label for span in source.spans))[: random.choice([1, 1, 3, 4])]
    rows = [
        joined([random.choice(mentions[name]) for name in names], Gap.TAB)
        for _ in range(random.randint(2, 6))
    ]
    outside = source.part(0, min(source.spans[0].start, 2))
    return joined([outside, *rows] if outside.words else rows, Gap.LINE)
