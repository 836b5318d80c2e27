"""How good a tagger is likely to be, from its own support set, by cross-validation."""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from episodes.errors import InputError
from episodes.sampling.splits import stratified_folds
from episodes.scoring.errors import Compared, Error, Kind, as_scored, matched
from episodes.scoring.spans import Scores
from episodes.scoring.thresholds import LOWEST, Goal, curve
from episodes.text.duplicates import near_duplicates
from episodes.text.records import Record
from episodes.text.sentences import Sentence, count_types

log = logging.getLogger(__name__)

_FOLDS = 5
# Past this, another fold would cost much and narrow the interval little.
_ENOUGH_MENTIONS = 500
_FEWEST_MENTIONS = 5
_LOWEST_F1 = 50
_CONFIDENT, _RELIABLE_RECALL = 0.8, 80
_MOST_DOCUMENTS = 0.8  # for each sentence; with more, near-duplicates make the better groups
_DOCUMENT_FIELDS = ("doc", "doc_id", "document", "document_id", "file", "record")

Compare = Callable[[Sequence[Record], float | None], Sequence[Compared]]
"""A tagger's spans for labelled records, at this threshold or else at its own."""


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
    """None where fewer than two different sentences have a mention."""
    needy: tuple[str, ...]
    """The types that need more examples, the neediest first."""
    probable_mistakes: Sequence[Error] = ()
    """Labels that a tagger which had not seen them is sure are wrong, the surest first."""
    threshold: float | None = None
    """The one that a goal for recall or precision needs, at which `scores` are."""

    def to_json(self) -> dict[str, Any]:
        return {
            "estimate": self.scores and self.scores.to_json(),
            "needy": self.needy,
            "threshold": self.threshold,
            "probable_mistakes": [one.to_json() for one in self.probable_mistakes],
        }


def cross_validate(
    examples: Sequence[Example],
    types: Sequence[str],
    learn: Callable[[list[Sentence]], Compare],
    goal: Goal | None = None,
) -> Estimate:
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
    groups = [group for own, _ in folds for group in own]

    def compared(threshold: float | None) -> list[Compared]:
        texts = (([one.text for group in own for one in group], tag) for own, tag in folds)
        return [pair for held, tag in texts for pair in tag(held, threshold)]

    everything = compared(LOWEST)
    threshold = goal.threshold(curve(everything)) if goal else None
    scores, pairs = Scores(), iter(compared(threshold))
    for group in groups:  # which vary independently, as their sentences do not
        own = islice(pairs, len(group))
        scores.add((record.labels or (), as_scored(record, found)) for record, found in own)
    if goal and (reached := goal.reached(scores.pooled)) < goal.percent:
        log.warning(
            "The nearest %s that a threshold gives is %.1f; more labels would raise it",
            goal.measure,
            reached,
        )
    f1 = {name: counts.f1 for name, counts in scores.per_type.items()}
    needy = [n for n in types if mentions[n] < _FEWEST_MENTIONS or f1.get(n, 0) < _LOWEST_F1]
    needy.sort(key=lambda name: (mentions[name], name))
    held = [one for group in groups for one in group]
    return Estimate(scores, tuple(needy), _probable_mistakes(held, everything, scores), threshold)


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
