"""A strategy is a score and a way of choosing by it. Here they get their names."""

from dataclasses import dataclass
from random import Random

from episodes.errors import InputError, check_choice, suggestion
from metal.runtime.plugins import imported
from metal.selection.budget import SelectionBatch
from metal.selection.choice import CHOICES, ranked, sentence_scores
from metal.selection.measures import SCORES, bald_and_entropy, uncertainty
from metal.selection.policy import Policy
from metal.selection.rounds import Round
from metal.selection.views import Score

SHORTLIST = 150
CHOICE_PER_PICK = 4


@dataclass(frozen=True)
class Strategy:
    score: Score | None
    """None chooses at random."""
    choice: str = "top"
    shortlist: int | None = None
    """Score only the sentences that one model is least sure of: so many, or more if needed."""

    def __post_init__(self) -> None:
        check_choice("way of choosing", self.choice, CHOICES)

    def choose(self, task: Round, count: int | None, words: int | None) -> list[int]:
        """Places in the pool, best first."""
        batch = SelectionBatch([sentence.length() for sentence in task.pool], count, words)
        rows = list(range(len(task.pool)))
        if self.score is None:
            batch.fill(Random(task.seed).sample(rows, len(rows)))
            return list(batch.chosen)
        needed = count or (words or 0) * len(rows) // sum(batch.lengths)
        size = max(self.shortlist or len(rows), CHOICE_PER_PICK * needed)
        if size < len(rows):
            rows = ranked(sentence_scores(task, rows, uncertainty(batch.fixed_cost)), task.seed)
        CHOICES[self.choice](task, sorted(rows[:size]), self.score, batch)
        batch.fill(rows[size:])
        return list(batch.chosen)


AnyStrategy = str | Strategy | Score

_NAMED = {
    "random": Strategy(None),
    "bald": Strategy(bald_and_entropy, "cover", SHORTLIST),
    "coverage": Strategy(SCORES["mention"], "cover"),
}


def as_strategy(given: AnyStrategy) -> Strategy:
    """A name is one of `_NAMED`, a score, or a way of choosing and a score: `cover-mnlp`."""
    if isinstance(given, Strategy):
        return given
    if not isinstance(given, str):
        return Strategy(given)
    if given.lower() in _NAMED:
        return _NAMED[given.lower()]
    choice, _, score = given.partition("-")
    if choice.lower() in CHOICES:
        return Strategy(_score(score), choice.lower())
    return Strategy(_score(given))


def _score(name: str) -> Score:
    if name.lower() in SCORES:
        return SCORES[name.lower()]
    if name.endswith(".json"):
        return Policy.load(name)
    if ":" in name:
        score: Score = imported(name, "score")
        if not callable(score):
            raise InputError(f"{name} is not a function")
        return score
    raise InputError(f"no strategy {name!r}; {suggestion(name, [*_NAMED, *SCORES])}")
