"""Training: one episode or batch a step, keeping the weights that do best on the dev data."""

import hashlib
import logging
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import torch
from torch import nn

from episodes.errors import InputError
from episodes.files import StrPath
from episodes.sentences import count_types
from metal import storage
from metal.config import Config, TrainConfig
from metal.devices import resolve_device
from metal.history import History, SeenCorpus
from metal.learners import fresh_learner
from metal.learners.inner_loop import learn2learn_modules
from metal.model import Model
from metal.progress import progress_bar
from metal.recipes import load_config
from metal.tagger import Tagger
from metal.tracking import Tracker, tracking
from metal.training.checkpoint import Run, check_same_run
from metal.training.corpora import Corpus, load_corpora
from metal.training.courses import Course, Episodic, WholeCorpus
from metal.words.encoder import pin_revision
from metal.words.vectors import WordVectors

log = logging.getLogger(__name__)

_STEPS_PER_LOG = 20
_RISING_SHARE = 0.05
_HEAD_PARTS = (".mixer.", ".metric.", ".learned_rates.", ".log_sharpness", ".transitions")


def train(
    recipe: StrPath | Config | Mapping[str, Any],
    overrides: Iterable[str] = (),
    *,
    out: StrPath,
    resume: bool = False,
    device: str = "auto",
) -> Model | Tagger:
    """Train a model and save it as `out`. Until then, `OUT.checkpoint` holds the run.

    The `supervised` learner gives a tagger for the corpus's own types.
    """
    config, where = load_config(recipe, overrides), resolve_device(device)
    makes_tagger = config.learner.name == "supervised"
    storage.check_destination(out, "tagger" if makes_tagger else "model")
    checkpoint = Path(f"{Path(out).absolute()}.checkpoint")
    if checkpoint.exists() and not resume:
        raise InputError(f"{checkpoint} holds an unfinished run; pass --resume, or delete it")
    if config.learner.engine != "builtin":
        learn2learn_modules()

    seen, dev = load_corpora(config)
    course = (Episodic if config.learner.is_episodic else WholeCorpus)(config, seen, dev)
    config = config.model_copy(update={"words": pin_revision(config.words)})
    digest = _digest([*seen, *dev])
    if checkpoint.exists():
        check_same_run(checkpoint, config, digest)
    elif resume:
        log.info("There is no %s, so the run starts from the beginning", checkpoint)

    log.info("Training on %s sentences, on %s", f"{len(course.sentences):,}", where)
    with _torch_state(config):
        vectors = WordVectors(config.words, where, config.train.precision)
        with vectors.holding(course.texts()):
            torch.manual_seed(config.seed % 2**63)
            learner = fresh_learner(config, vectors, course.sentences, len(course.types))
            model = Model(config, History(), vectors, learner)
            run = _start(model, digest, checkpoint)
            settings = config.model_dump(mode="json")
            with tracking("train", settings, config.wandb, run.wandb_id) as tracker:
                run.wandb_id = tracker.run_id
                _fit(run, model, course, tracker, checkpoint)
                trained = _finished(run, model, course, {"train": seen, "dev": dev})
                trained.save(out)
    checkpoint.unlink(missing_ok=True)
    return trained


def _start(model: Model, digest: str, checkpoint: Path) -> Run:
    weights = nn.ModuleDict({"learner": model.learner})
    if model.config.words.fine_tune:
        weights["words"] = model.vectors.source.module
    run = Run(model.config, digest, weights, _optimiser(weights, model.config.train))
    if checkpoint.exists():
        run.restore(checkpoint)
        log.info("Resuming after step %d", run.step)
    return run


def _finished(
    run: Run, model: Model, course: Course, corpora: Mapping[str, list[Corpus]]
) -> Model | Tagger:
    config, learner = run.config, model.learner.eval()
    run.weights.zero_grad()
    run.weights.load_state_dict(run.best_weights or run.weights.state_dict())
    met = (
        SeenCorpus.of(corpus.config.path, role, corpus.sentences, config.data)
        for role, group in corpora.items()
        for corpus in group
    )
    history = History.of(met, run.best_step or run.step, run.best_f1)
    # In bfloat16 a text's tags would depend on its batch, so only training may use it.
    vectors = WordVectors(config.words, model.vectors.device, stored=model.vectors.tensors())
    if config.learner.name != "supervised":
        return Model(config, history, vectors, learner)
    mentions = dict(sorted(count_types(course.sentences).items()))
    return Tagger(config, history, vectors, learner.restore({}), mentions)


def _fit(run: Run, model: Model, course: Course, tracker: Tracker, checkpoint: Path) -> None:
    config, steps = run.config, course.steps
    recent: list[tuple[float, int, float]] = []
    with progress_bar("Training", steps) as advance:
        advance(run.step)
        while run.step < steps:
            recent.append(_step(run, model, course))
            run.step += 1
            if _is_due(run.step, _STEPS_PER_LOG, steps):
                losses, words, seconds = zip(*recent, strict=True)
                measures = {
                    "train/loss": fmean(losses),
                    "train/learning_rate": run.optimiser.param_groups[0]["lr"],
                    "train/steps_per_second": len(recent) / sum(seconds),
                    "train/words_per_second": sum(words) / sum(seconds),
                }
                tracker.log(measures, run.step)
                recent.clear()
            warm = run.step > config.learner.warm_up * steps
            if course.has_dev and warm and _is_due(run.step, course.judge_every, steps):
                _judge(run, model, course, tracker)
            if _is_due(run.step, config.train.checkpoint_every, steps):
                run.save(checkpoint)
            advance(1)


def _is_due(step: int, every: int, last: int) -> bool:
    return step % every == 0 or step == last


def _step(run: Run, model: Model, course: Course) -> tuple[float, int, float]:
    """Returns the loss, the words read and the seconds taken."""
    started = time.perf_counter()
    random = Random(f"{run.config.seed}/{run.step}")
    torch.manual_seed(random.getrandbits(63))
    model.learner.train()
    loss, words = course.loss(model, run.step, random)
    if not loss.isfinite():
        raise InputError(f"training diverged at step {run.step}; lower the learning rates")

    share = min((run.step + 1) / course.steps / _RISING_SHARE, 1 - run.step / course.steps)
    for group in run.optimiser.param_groups:
        group["lr"] = share * group["peak"]
    run.optimiser.zero_grad()
    torch.autograd.backward(loss)
    nn.utils.clip_grad_norm_(run.weights.parameters(), 1.0)
    run.optimiser.step()
    return loss.item(), words, time.perf_counter() - started


def _judge(run: Run, model: Model, course: Course, tracker: Tracker) -> None:
    model.learner.eval()
    scores = course.judge(model)
    if run.best_f1 is None or scores.f1 > run.best_f1:
        run.best_step, run.best_f1 = run.step, scores.f1
        run.best_weights = {name: one.clone() for name, one in run.weights.state_dict().items()}
    tracker.log_scores("dev", scores, run.step)
    tracker.log({"dev/best_f1": run.best_f1}, run.step)
    log.info("Step %d: dev F1 %.1f (best %.1f)", run.step, scores.f1, run.best_f1)


def _optimiser(weights: nn.Module, config: TrainConfig) -> torch.optim.Optimizer:
    """The head's few weights are scales and mixtures: they have far to go, and must not decay."""
    body, head, encoder = groups = [
        {"params": [], "peak": config.learning_rate, "weight_decay": config.weight_decay},
        {"params": [], "peak": config.head_learning_rate, "weight_decay": 0},
        {"params": [], "peak": config.encoder_learning_rate, "weight_decay": 0},
    ]
    for name, weight in weights.named_parameters():
        in_head = any(part in name for part in _HEAD_PARTS) and ".project." not in name
        group: dict[str, Any] = encoder if name.startswith("words.") else head if in_head else body
        group["params"].append(weight)
    return torch.optim.AdamW(groups, fused=True)


@contextmanager
def _torch_state(config: Config) -> Iterator[None]:
    """Training's own random state and matrix precision; the caller's come back afterwards."""
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium" if config.train.precision == "bfloat16" else before)
    try:
        with torch.random.fork_rng():
            yield
    finally:
        torch.set_float32_matmul_precision(before)


def _digest(corpora: Iterable[Corpus]) -> str:
    digest = hashlib.sha256()
    for corpus in corpora:
        for sentence in corpus.sentences:
            digest.update(repr(sentence).encode())
    return digest.hexdigest()
