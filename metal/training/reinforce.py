"""Trains a policy by REINFORCE (Williams 1992) on simulated rounds over seen types."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import torch
from torch import Tensor

from episodes.ontology import Ontology
from episodes.reading import Texts, as_records
from episodes.sampling.natural import NaturalSampler
from episodes.scoring.spans import Scores
from episodes.text.sentences import Episode, Sentence
from episodes.text.windows import labelled_sentences
from metal.model import Model
from metal.network.features import FeatureStore
from metal.runtime.progress import progress_bar
from metal.runtime.randomness import initialising, seeded, uniform_like
from metal.selection.budget import SelectionBatch
from metal.selection.policy import Policy, features
from metal.selection.rounds import Round
from metal.selection.views import views

_WAYS, _POOL, _TEST, _LABELLED = 4, 120, 80, (0, 4, 8, 16)
_WORDS_PER_ROUND, _TRIES, _RATE, _CAPACITY = 100, 6, 0.05, 100_000


def train_policy(model: Model, corpus: Texts, rounds: int = 200, seed: int = 0) -> Policy:
    """Each round tries several batches, and favours those after which F1 is above their mean."""
    sampler = NaturalSampler(
        labelled_sentences(as_records(corpus), model.config.text.cutting.by_sentence), {}
    )
    features, random = FeatureStore(model.learner.network, model.vectors, _CAPACITY), Random(seed)
    policy = Policy()
    optimiser = torch.optim.Adam(policy.parameters(), _RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, rounds)
    with initialising(seed):
        torch.nn.init.normal_(policy.hidden, std=0.3)
    with seeded(seed), progress_bar("Training the policy", rounds) as advance:
        for number in range(rounds):
            size = random.choice(_LABELLED)
            episode = sampler.draw(random, _WAYS, size, _POOL + _TEST, open=True)
            cut = len(episode.query) * _POOL // (_POOL + _TEST)
            pool = [one.with_spans() for one in episode.query[:cut]]
            task = Round(
                model.learner, features, Ontology.of(episode), episode.support, pool, number
            )
            inputs = _pool_features(task)
            if number == 0:
                policy.mean.copy_(inputs.mean(0))
                policy.deviation.copy_(inputs.std(0).clamp(min=0.3))
            logits = policy.logits(inputs)
            batches = list(_tries(logits.detach(), pool))
            rewards = torch.tensor([_f1_after(task, episode, rows, cut) for rows in batches])
            chances = torch.stack([_log_chance(logits, rows) for rows in batches])
            optimiser.zero_grad()
            torch.autograd.backward(-chances @ (rewards - rewards.mean()))
            optimiser.step()
            schedule.step()
            advance(1)
    return policy


@torch.no_grad()
def _pool_features(task: Round) -> Tensor:
    found: dict[int, Tensor] = {}
    for view in views(task, range(len(task.pool))):
        found.update(zip(view.rows, features(view), strict=True))
    return torch.stack([found[row] for row in sorted(found)])


def _tries(logits: Tensor, pool: Sequence[Sentence]) -> Iterator[list[int]]:
    for _ in range(_TRIES):
        batch = SelectionBatch([one.length() for one in pool], None, _WORDS_PER_ROUND)
        noisy = logits - uniform_like(logits).log().neg().log()
        for row in noisy.argsort(descending=True).tolist():
            if batch.chosen and not batch.fits(row):
                break  # skipping would make the batch's probability other than `_log_chance`
            batch.add(row)
        yield list(batch.chosen)


def _log_chance(logits: Tensor, rows: Sequence[int]) -> Tensor:
    """Of drawing these rows in this order, without replacement."""
    total = logits.new_zeros(())
    for row in rows:
        total = total + logits.log_softmax(0)[row]
        logits = logits.index_fill(0, torch.tensor(row), -torch.inf)
    return total


@torch.no_grad()
def _f1_after(task: Round, episode: Episode, rows: Sequence[int], cut: int) -> float:
    labelled, test = [*task.labelled, *(episode.query[row] for row in rows)], episode.query[cut:]
    scores = Scores()
    scores.add_sentences(test, replace(task, labelled=labelled).tag(test))
    return scores.f1
