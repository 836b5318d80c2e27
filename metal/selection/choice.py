"""From a score to a batch of sentences. Each way of choosing works with every score."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import torch
from torch import Tensor
from torch.nn import functional

from metal.selection.budget import SelectionBatch
from metal.selection.coverage import take_covering, take_sieved
from metal.selection.rounds import Round
from metal.selection.scores import nearest
from metal.selection.views import Score, views

TARGET_WORDS = 2000
_CLOSE = 0.9
_SIEVE_SAMPLE, _WORDS_PER_SIEVED_SENTENCE = 1000, 6

Choice = Callable[[Round, Sequence[int], Score, SelectionBatch], None]


def sentence_scores(
    task: Round, rows: Sequence[int], score: Score, fixed_cost: int = 0
) -> dict[int, float]:
    found: dict[int, float] = {}
    for view in views(task, rows):
        found.update(zip(view.rows, view.scored_by(score, fixed_cost)[0].tolist(), strict=True))
    return found


def ranked(scores: dict[int, float], seed: int) -> list[int]:
    """Best first, and ties at random."""
    rows = Random(seed).sample(sorted(scores), len(scores))
    return sorted(rows, key=scores.__getitem__, reverse=True)


def distinct_first(task: Round, scores: dict[int, float]) -> list[int]:
    """Best first, where a score is shared with the near-duplicates that are labelled or ahead."""
    met, shared = Counter(task.labelled_groups), {}
    groups = task.groups
    for row in ranked(scores, task.seed):
        met[groups[row]] += 1
        shared[row] = scores[row] / met[groups[row]]
    return ranked(shared, task.seed)


def top(task: Round, rows: Sequence[int], score: Score, batch: SelectionBatch) -> None:
    batch.fill(ranked(sentence_scores(task, rows, score), task.seed))


def sample(task: Round, rows: Sequence[int], score: Score, batch: SelectionBatch) -> None:
    """Without replacement, in proportion to the score (Kirsch et al. 2023)."""
    scores, random = sentence_scores(task, rows, score), Random(task.seed)
    floor = min(0, *scores.values())
    keys = {row: (scores[row] - floor) / random.expovariate(1) for row in sorted(scores)}
    batch.fill(ranked(keys, task.seed))


def cover(task: Round, rows: Sequence[int], score: Score, batch: SelectionBatch) -> None:
    """Sentences whose words are like many of the pool's words of highest score."""
    targets = _Targets.of(task, rows, score)
    holders, holder = targets.rows.unique(return_inverse=True)
    likeness = _by_sentence(targets.points @ targets.points.T, holder, len(holders))
    take_covering(likeness, holders.tolist(), targets.weights, targets.covered, batch)
    batch.fill(ranked(targets.sentence_scores, task.seed))


def sieve(task: Round, rows: Sequence[int], score: Score, batch: SelectionBatch) -> None:
    """As `cover`, but with targets from a sample, and then one pass over all of the sentences."""
    some = Random(task.seed).sample(rows, min(len(rows), _SIEVE_SAMPLE))
    targets = _Targets.of(task, some, score)

    def stream() -> Iterator[tuple[int, Tensor]]:
        for view in views(task, rows):
            # Only a sentence's words of highest score speak for it, which saves most of the work.
            order = view.scored_by(score)[1].argsort(descending=True, stable=True)
            order = order[view.layout.sentence[order].argsort(stable=True)]
            words = order[view.layout.step < _WORDS_PER_SIEVED_SENTENCE]
            cosines = functional.normalize(view.points[words], dim=1).cpu() @ targets.points.T
            likeness = _by_sentence(cosines, view.layout.sentence[words].cpu(), len(view.rows))
            yield from zip(view.rows, likeness, strict=True)

    take_sieved(stream(), targets.weights, targets.covered, batch)
    batch.fill(ranked(targets.sentence_scores, task.seed))


CHOICES: dict[str, Choice] = {"top": top, "sample": sample, "cover": cover, "sieve": sieve}


@dataclass(frozen=True)
class _Targets:
    """The words of highest score. Only they are kept, so memory stays bounded."""

    weights: Tensor
    points: Tensor  # of unit length
    rows: Tensor
    covered: Tensor  # likeness to the nearest labelled word
    sentence_scores: dict[int, float]

    @classmethod
    def of(cls, task: Round, rows: Sequence[int], score: Score) -> _Targets:
        scores: dict[int, float] = {}
        kept: list[Tensor] = []
        for view in views(task, rows):
            of_sentences, of_words = view.scored_by(score)
            scores.update(zip(view.rows, of_sentences.tolist(), strict=True))
            owners = view.lengths.new_tensor(view.rows)[view.layout.sentence]
            found = [of_words, view.points, owners]
            if kept:
                floor = kept[0][-1] if len(kept[0]) == TARGET_WORDS else of_words.min()
                higher = (of_words >= floor).nonzero()[:, 0]
                found = [torch.cat([a, b[higher]]) for a, b in zip(kept, found, strict=True)]
            highest = found[0].topk(min(TARGET_WORDS, len(found[0]))).indices
            kept = [column[highest] for column in found]
        weights, points, owners = kept
        # Near-duplicates count once, however many of them there are.
        groups = owners.new_tensor(task.groups)
        copies = groups[list(rows)].bincount()[groups[owners]]
        weights = (weights - weights.min().clamp(max=0)).float() / copies
        columns = (
            weights,
            functional.normalize(points, dim=1),
            owners,
            nearest(points, task.known),
        )
        weights, points, owners, covered = (column.cpu() for column in columns)
        return cls(weights, points, owners, _likeness(covered), scores)


def _by_sentence(cosines: Tensor, sentence: Tensor, count: int) -> Tensor:
    """[sentences, targets] from [words, targets]: a sentence is as like as its likest word."""
    likeness = cosines.new_zeros(count, cosines.shape[1])
    places = sentence[:, None].expand_as(cosines)
    return _likeness(likeness.scatter_reduce_(0, places, cosines, "amax"))


def _likeness(cosines: Tensor) -> Tensor:
    """A faint likeness teaches next to nothing, and a close one as much as the word itself."""
    return (cosines / _CLOSE).clamp_(0, 1).square_()
