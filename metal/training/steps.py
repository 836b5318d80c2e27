"""The steps of one stage, keeping the weights that do best on the dev data."""

import logging
import time
from math import isfinite
from pathlib import Path
from statistics import fmean

import torch
from torch import nn

from episodes.errors import InputError
from episodes.scoring.spans import Scores
from metal.model import Model
from metal.runtime.progress import progress_bar
from metal.training.checkpoint import Run
from metal.training.stages import TrainingStage
from metal.training.tracking import Tracker

log = logging.getLogger(__name__)

_STEPS_PER_LOG = 20
_RISING_SHARE = 0.05


def fit(
    run: Run, model: Model, stage: TrainingStage, tracker: Tracker, checkpoint: Path, earlier: int
) -> None:
    """`earlier` is the number of steps in the stages before this one."""
    config, steps, prefix = run.config, stage.steps, stage.title and f"{stage.title}/"
    run.weights.eval()
    recent: list[tuple[float, int, float]] = []
    with progress_bar(f"Training {stage.title}".strip(), steps) as advance:
        advance(run.step)
        while run.step < steps:
            recent.append(_step(run, model, stage))
            run.step += 1
            if _is_due(run.step, _STEPS_PER_LOG, steps):
                losses, words, seconds = zip(*recent, strict=True)
                measures = {
                    "train/loss": fmean(losses),
                    "train/learning_rate": run.optimiser.param_groups[0]["lr"],
                    "train/steps_per_second": len(recent) / sum(seconds),
                    "train/words_per_second": sum(words) / sum(seconds),
                }
                tracker.log({prefix + k: v for k, v in measures.items()}, earlier + run.step)
                recent.clear()
            warm = run.step > config.learner.warm_up * steps
            if stage.has_dev and warm and _is_due(run.step, stage.evaluate_every, steps):
                scores = _evaluate(run, model, stage)
                tracker.log_scores(f"{prefix}dev", scores, earlier + run.step)
                tracker.log({f"{prefix}dev/best_f1": run.best_f1}, earlier + run.step)
                log.info(
                    "Step %d: %sdev F1 %.1f (best %.1f)", run.step, prefix, scores.f1, run.best_f1
                )
            if run.processes.is_first and _is_due(run.step, config.train.checkpoint_every, steps):
                run.save(checkpoint)
            advance(1)
    run.weights.eval()
    run.finish_stage()


def _is_due(step: int, every: int, last: int) -> bool:
    return step % every == 0 or step == last


def _step(run: Run, model: Model, stage: TrainingStage) -> tuple[float, int, float]:
    """Returns the loss, the words read and the seconds taken."""
    started = time.perf_counter()
    stage.student(model).train()
    run.optimiser.zero_grad()
    per_step, losses, words = run.config.train.per_step, [], 0
    for number in run.processes.share(range(run.step * per_step, (run.step + 1) * per_step)):
        random, seed = stage.randomness(number)
        torch.manual_seed(seed)
        loss, read = stage.loss(model, number, random)
        torch.autograd.backward(loss / per_step)
        losses.append(loss.detach() / per_step)
        words += read
    total = torch.stack(losses).sum()
    mean, all_words = run.processes.add_up(list(run.weights.parameters()), total, words)
    if not isfinite(mean):
        raise InputError(f"training diverged at step {run.step}; lower the learning rates")

    share = min((run.step + 1) / stage.steps / _RISING_SHARE, 1 - run.step / stage.steps)
    for group in run.optimiser.param_groups:
        group["lr"] = share * group["peak"]
    nn.utils.clip_grad_norm_(run.weights.parameters(), 1.0)
    run.optimiser.step()
    return mean, all_words, time.perf_counter() - started


def _evaluate(run: Run, model: Model, stage: TrainingStage) -> Scores:
    stage.student(model).eval()
    scores = stage.evaluate(model)
    if run.best_f1 is None or scores.f1 > run.best_f1:
        run.best_step, run.best_f1 = run.step, scores.f1
        run.best_weights = {name: one.clone() for name, one in run.weights.state_dict().items()}
    return scores
