"""What a reviewer should look at, and how far the labellers agree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

from episodes.ontology import Ontology
from episodes.scoring.errors import paired_arguments
from episodes.scoring.spans import Scores
from episodes.scoring.thresholds import LOWEST
from episodes.text.records import Record
from episodes.text.sentences import Span, in_order
from metal.annotate.answers import Answers, Kind, latest_labels
from metal.annotate.snapshot import Snapshot
from metal.model import Model

_FOLDS = 3


@dataclass(frozen=True)
class ReviewItem:
    reason: Literal["disagreement", "model-labelled", "probable mistake"]
    answers: Mapping[str, Record]
    """By labeller."""
    detail: str = ""

    @property
    def record(self) -> Record:
        """With no labels, as `Project.draft` takes it."""
        return next(iter(self.answers.values())).unlabelled()

    def to_json(self) -> dict[str, Any]:
        answers = [{"labeller": k, "record": one.to_json()} for k, one in self.answers.items()]
        return {"reason": self.reason, "answers": answers, "detail": self.detail}


def review_items(
    snapshot: Snapshot, doubts: Mapping[str, float], mistakes: Mapping[str, str]
) -> Iterator[ReviewItem]:
    """`doubts` and `mistakes` are by request."""

    def by_labeller(answers: Answers) -> dict[str, Record]:
        return {one.labeller: one.record for one in answers.standing}

    texts = snapshot.texts.values()
    yield from (ReviewItem("disagreement", by_labeller(one)) for one in texts if one.is_disputed)
    waiting = (one for one in texts if one.waits_for_review and not one.is_disputed)
    for one in sorted(waiting, key=lambda one: -doubts.get(one.in_force.request, 0)):
        yield ReviewItem("model-labelled", by_labeller(one))
    # One that has been answered twice has had its second look.
    once = {one.in_force.request: one for one in texts if len(one.log) == 1}
    for request, detail in mistakes.items():
        if request in once:
            yield ReviewItem("probable mistake", by_labeller(once[request]), detail)


def agreement(snapshot: Snapshot) -> dict[str, Any]:
    """Return the F1 between people who answered one sentence without seeing each other's labels."""
    spans, arguments, sentences = Scores(), Scores(), 0
    for answers in snapshot.texts.values():
        blind = latest_labels(one for one in answers.log if one.kind is Kind.ANSWER)
        sentences += len(blind) > 1
        for one, other in combinations(blind, 2):
            pair = in_order(one.labels_beside(other)), in_order(other.labels_beside(one))
            spans.add([pair])
            arguments.add(paired_arguments(*pair))
    per_type = {
        name: {"f1": one.f1, "mentions": one.gold + one.predicted}
        for name, one in spans.per_type.items()
    }
    return {
        "sentences": sentences,
        "f1": spans.f1 if per_type else None,
        "per_type": per_type,
        "arguments_f1": arguments.f1 if arguments.per_type else None,
    }


def doubts(model: Model, labelled: Sequence[Record], types: Ontology) -> list[float]:
    """Return the number of wrong or missing spans to expect in each, by a tagger of the others."""
    expected = [0.0] * len(labelled)
    for fold in range(min(_FOLDS, len(labelled))):
        others = [one for at, one in enumerate(labelled) if at % _FOLDS != fold]
        tagger = model.adapt(others, types, tuned=False).with_thresholds(LOWEST)
        for at, (record, found) in enumerate(tagger.compared(labelled[fold::_FOLDS])):
            chances = {Span(one.start, one.end, one.label): one.score or 0 for one in found}
            given = {Span(one.start, one.end, one.label) for one in record.labels or ()}
            gaps = (abs((one in given) - chances.get(one, 0)) for one in given | chances.keys())
            expected[fold + _FOLDS * at] = sum(gaps)
    return expected
