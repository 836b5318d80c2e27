"""Several models adapted to one task, and where in a pool they disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from episodes.sentences import Sentence
from metal.learners import Learner
from metal.network.batch import Batch, Labels
from metal.network.predictor import Predictor
from metal.network.reader import Reading
from metal.network.support import Support
from metal.progress import progress_bar
from metal.selection.scores import bald
from metal.words.vectors import WordVectors

MEMBERS = 8
DROPOUT = 0.3
TARGET_WORDS = 2000


@dataclass(frozen=True)
class Round:
    """What a strategy may know: the task so far, and a model to ask."""

    learner: Learner
    vectors: WordVectors
    types: Mapping[str, str]
    labelled: Sequence[Sentence]
    seed: int


@dataclass(frozen=True)
class Survey:
    """BALD over a pool. Only the words of highest BALD are kept, so memory stays bounded."""

    mean_bald: Tensor  # [sentences]
    bald: Tensor  # [targets]
    points: Tensor  # [targets, metric], of unit length
    sentence: Tensor  # [targets]
    covered: Tensor  # [targets], likeness to the nearest labelled word


def committee(learner: Learner, support: Support, seed: int) -> list[Predictor]:
    """Each member has its own weights on the support (a Bayesian bootstrap) and dropout mask."""
    generator = torch.Generator().manual_seed(seed % 2**63)
    members = []
    for _ in range(MEMBERS):
        kept = torch.rand(learner.network.point_width, generator=generator) >= DROPOUT
        weights = torch.empty(len(support)).exponential_(generator=generator)
        reweighted = replace(support, weights=weights.to(support.device))
        members.append(learner.adapt(reweighted, kept.to(support.device) / (1 - DROPOUT) ** 0.5))
    return members


def survey(task: Round, pool: Sequence[Sentence]) -> Survey:
    support = Support.of(task.labelled, task.types, task.vectors)
    leader = task.learner.adapt(support)
    members = committee(task.learner, support, task.seed)
    means: list[float] = []
    targets: list[Tensor] = []
    with progress_bar("Scoring the pool", len(pool)) as advance:
        for batch in task.vectors.batches(pool):
            words = leader.network.read(batch)
            scores = _word_bald(leader, members, batch, words, support.types)
            found = _highest([scores, words.points, batch.layout.sentence + len(means)])
            if targets:
                found = _highest([torch.cat(pair) for pair in zip(targets, found, strict=True)])
            targets = found
            means += [part.mean().item() for part in scores.cpu().split(batch.layout.lengths)]
            advance(len(batch.layout.lengths))
    scores, points, sentence = targets
    points = functional.normalize(points, dim=1)
    covered = torch.zeros_like(scores)
    for batch in task.vectors.batches(task.labelled):
        labelled = functional.normalize(leader.network.read(batch).points, dim=1)
        covered = covered.maximum((points @ labelled.T).amax(1))
    return Survey(torch.tensor(means), scores.cpu(), points.cpu(), sentence.cpu(), covered.cpu())


def _word_bald(
    leader: Predictor,
    members: Sequence[Predictor],
    batch: Batch,
    words: Reading,
    types: Sequence[str],
) -> Tensor:
    """The decoder is autoregressive, so all members are scored along the leader's sequence."""
    layout = batch.layout
    positions = Labels.of(leader.decode(words, layout, types), types, layout).positions
    probabilities = []
    for member in members:
        own = words if member.network.reads_like(leader.network) else member.network.read(batch)
        probabilities.append(member.tag_probabilities(own, positions, layout))
    return bald(torch.stack(probabilities))


def _highest(columns: list[Tensor]) -> list[Tensor]:
    """The rows with the highest values in the first column."""
    rows = columns[0].topk(min(TARGET_WORDS, len(columns[0]))).indices
    return [column[rows] for column in columns]
