"""How good a tagger is likely to be, from its own support set, by cross-validation."""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, starmap
from typing import Any, Protocol, Self

from episodes.errors import InputError
from episodes.sampling.splits import stratified_folds
from episodes.scoring.errors import Compared, Error, Kind, as_scored, matched, paired_arguments
from episodes.scoring.spans import Counts, Scores
from episodes.scoring.thresholds import LOWEST, Goal, curve
from episodes.text.duplicates import near_duplicates
from episodes.text.records import DOCUMENT_FIELDS, Record
from episodes.text.sentences import Sentence, count_types
from metal.quality.advice import expected_gain
from metal.quality.projection import Candidates, projected

log = logging.getLogger(__name__)

_FOLDS = 5
# Past this, another fold would cost much and narrow the interval little.
_ENOUGH_MENTIONS = 500
_FEWEST_MENTIONS = 5
_LOWEST_F1 = 50
_CONFIDENT, _RELIABLE_RECALL = 0.8, 80
_MOST_DOCUMENTS = 0.8  # for each sentence; with more, near-duplicates make the better groups
_DOCUMENT_FIELDS = (*DOCUMENT_FIELDS, "record")


class FoldTagger(Protocol):
    @property
    def thresholds(self) -> Mapping[str, float]: ...

    def with_thresholds(self, thresholds: float | Mapping[str, float]) -> Self: ...

    def compared(self, gold: Sequence[Record]) -> list[Compared]: ...


@dataclass(frozen=True)
class Example:
    """A window of the support, as it is learned from and as it is tagged when held out."""

    sentence: Sentence
    text: Record
    record: int
    offset: int

    @property
    def documents(self) -> list[Hashable]:
        """What may name its document: some of its fields, and the place of its record."""
        return [*(str(self.text.fields.get(name)) for name in _DOCUMENT_FIELDS), self.record]

    @property
    def is_bare(self) -> bool:
        """Whether it is a name from a list, with no text around it."""
        inside = {at for span in self.sentence.spans for at in range(span.start, span.end)}
        others = (word for at, word in enumerate(self.sentence.words) if at not in inside)
        return len(self.sentence.spans) == 1 and not any(map(str.isalnum, others))


@dataclass(frozen=True)
class Estimate:
    scores: Scores | None
    """Those of the cross-validation. None unless two different sentences have a mention."""
    needy: tuple[str, ...]
    """The types that need more examples, the neediest first."""
    expected: Counts = field(default_factory=Counts)
    """What to expect on the pool, or with no pool, on text like the labelled."""
    per_type: Mapping[str, Counts] = field(default_factory=dict)
    is_of_pool: bool = False
    gain: float | None = None
    """The points of F1 that 20 more sentences should bring."""
    probable_mistakes: Sequence[Error] = ()
    """Labels that a tagger which had not seen them is sure are wrong, the surest first."""
    threshold: float | None = None
    """The one that a goal for recall or precision needs, at which all scores are."""
    arguments: Scores | None = None
    """By role, from the cross-validation, if any event is labelled with arguments."""

    @property
    def f1(self) -> float | None:
        return self.expected.f1 if self.scores else None

    @property
    def f1_interval(self) -> tuple[float, float] | None:
        """95%. It is as wide as that of the cross-validation."""
        if not self.scores:
            return None
        (low, high), shift = self.scores.f1_interval, self.expected.f1 - self.scores.f1
        return max(low + shift, 0), min(high + shift, 100)

    def to_json(self) -> dict[str, Any]:
        estimate = {
            **self.expected.to_json(),
            "f1_interval": self.f1_interval,
            "per_type": {name: counts.to_json() for name, counts in self.per_type.items()},
            "of": "pool" if self.is_of_pool else "support",
        }
        return {
            "estimate": estimate if self.scores else None,
            "cross_validation": self.scores and self.scores.to_json(),
            "arguments": self.arguments and self.arguments.to_json(),
            "gain": self.gain,
            "needy": self.needy,
            "threshold": self.threshold,
            "probable_mistakes": [one.to_json() for one in self.probable_mistakes],
        }


def cross_validate(
    examples: Sequence[Example],
    types: Sequence[str],
    learn: Callable[[list[Sentence]], FoldTagger],
    pool: Sequence[Record] = (),
    goal: Goal | None = None,
) -> Estimate:
    """`pool` is a sample of the text that the tagger is for, with empty labels."""
    by_text = {one.sentence.key: one for one in examples}
    examples = [by_text[key] for key in sorted(by_text)]
    mentions = count_types(one.sentence for one in examples)
    folds = [(groups, learn(support)) for groups, support in _folds(examples)]
    if not folds:
        if goal:
            raise InputError(
                f"a {goal.measure} is set by cross-validation, "
                "which needs two different labelled sentences with a mention"
            )
        return Estimate(None, tuple(sorted(types, key=mentions.__getitem__)))
    groups, taggers = [group for own, _ in folds for group in own], [one for _, one in folds]
    texts = [[one.text for group in own for one in group] for own, _ in folds]
    shares = [pool[at :: len(folds)] for at in range(len(folds))]

    def tagged(parts: Sequence[Sequence[Record]], bar: float | None) -> list[list[Compared]]:
        pairs = zip(taggers, parts, strict=True)
        return [tagger.with_thresholds(bar or {}).compared(own) for tagger, own in pairs]

    by_fold = tagged(texts, LOWEST)
    known, unknown = (
        Candidates.of(zip(found, (one.thresholds for one in taggers), strict=True))
        for found in (by_fold, tagged(shares, LOWEST))
    )

    def expected(counts: Counts, threshold: float | None, name: str | None = None) -> Counts:
        held, own = (one if name is None else one.of_type(name) for one in (known, unknown))
        return projected(counts, held, own, threshold) if pool else counts

    everything, threshold = list(chain.from_iterable(by_fold)), None
    if goal:
        threshold = goal.threshold({at: expected(one, at) for at, one in curve(everything).items()})
    scores, arguments, pairs = Scores(), Scores(), chain.from_iterable(tagged(texts, threshold))
    for group in groups:  # which vary independently, as their sentences do not
        own = [
            (one.labels or (), as_scored(one, found)) for one, found in islice(pairs, len(group))
        ]
        scores.add(own)
        arguments.add(chain.from_iterable(starmap(paired_arguments, own)))
    overall = expected(scores.pooled, threshold)
    if goal and (reached := goal.reached(overall)) < goal.percent:
        log.warning(
            "The nearest %s that a threshold gives is %.1f; more labels would raise it",
            goal.measure,
            reached,
        )
    per_type = {name: expected(one, threshold, name) for name, one in scores.per_type.items()}
    f1 = {name: counts.f1 for name, counts in per_type.items()}
    needy = [n for n in types if mentions[n] < _FEWEST_MENTIONS or f1.get(n, 0) < _LOWEST_F1]
    needy.sort(key=lambda name: (mentions[name], name))
    mistakes = _probable_mistakes([one for group in groups for one in group], everything, scores)
    gain = expected_gain(overall.f1, len(set(near_duplicates([one.sentence for one in examples]))))
    found = Estimate(scores, tuple(needy), overall, per_type, bool(pool), gain, mistakes, threshold)
    return replace(found, arguments=arguments) if arguments.pooled.gold else found


def _folds(examples: Sequence[Example]) -> Iterator[tuple[list[list[Example]], list[Sentence]]]:
    """Yield groups to hold out, and what is left to learn from: nothing that is nearly in them.

    A group is a document where there are enough of those, and otherwise a set of near-duplicates.
    """
    firsts = near_duplicates([one.sentence for one in examples])
    # Names from a list are learned from, but are far easier to find than any in running text.
    rows = [row for row, one in enumerate(examples) if not one.is_bare]
    if len({firsts[row] for row in rows if examples[row].sentence.spans}) < 2:
        rows = list(range(len(examples)))
    if len({firsts[row] for row in rows if examples[row].sentence.spans}) < 2:
        return
    namings = zip(*(examples[row].documents for row in rows), strict=True)
    usable = (one for one in namings if _FOLDS <= len(set(one)) <= _MOST_DOCUMENTS * len(rows))
    by_key: dict[Hashable, list[int]] = defaultdict(list)
    for row, key in zip(rows, next(usable, [firsts[row] for row in rows]), strict=True):
        by_key[key].append(row)
    groups, scored = list(by_key.values()), 0
    spans = [[span for row in own for span in examples[row].sentence.spans] for own in groups]
    for fold in stratified_folds(spans, _FOLDS):
        taken = {firsts[row] for at in fold for row in groups[at]}
        support = [
            one.sentence for one, first in zip(examples, firsts, strict=True) if first not in taken
        ]
        yield [[examples[row] for row in groups[at]] for at in fold], support
        if (scored := scored + sum(len(spans[at]) for at in fold)) >= _ENOUGH_MENTIONS:
            return


def _probable_mistakes(
    held: Sequence[Example], everything: Sequence[Compared], scores: Scores
) -> list[Error]:
    """Return sure spans that the labels lack, and labels of a type that is seldom missed where the
    tagger finds nothing at all."""
    reliable = {name for name, one in scores.per_type.items() if one.recall >= _RELIABLE_RECALL}
    errors = []
    for example, (record, found) in zip(held, everything, strict=True):
        sure = [one for one in found if (one.score or 0) >= _CONFIDENT]
        for kind, gold, guess in matched(record.labels or (), as_scored(record, sure)):
            is_baseless = gold and gold.label in reliable and not any(map(gold.overlaps, found))
            if kind and (kind is not Kind.MISS or is_baseless):
                error = Error(kind, gold, guess, record.text, example.record)
                errors.append(replace(error, offset=example.offset))
    return sorted(errors, key=lambda one: -((one.found and one.found.score) or _CONFIDENT))
