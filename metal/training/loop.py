"""Meta-training: one episode a step, keeping the weights that do best on dev types."""

import hashlib
import logging
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

import torch

from episodes.errors import InputError
from episodes.files import StrPath
from episodes.sentences import Episode, Sentence, count_types
from metal import storage
from metal.config import Config, TrainConfig
from metal.devices import resolve_device
from metal.history import History, SeenCorpus
from metal.learners import Learner
from metal.learners.inner_loop import learn2learn_modules
from metal.learners.prototypical import Prototypical
from metal.model import Model, everything_in, new_learner
from metal.network.batch import Labels
from metal.network.support import Support, name_sentence
from metal.progress import progress_bar
from metal.recipes import load_config
from metal.tracking import Tracker, tracking
from metal.training.checkpoint import Run, check_same_run
from metal.training.corpora import Corpus, load_corpora
from metal.training.tasks import TrainingEpisodes, dev_episodes
from metal.words.encoder import pin_revision
from metal.words.vectors import WordVectors

log = logging.getLogger(__name__)

_STEPS_PER_LOG = 20
_RISING_SHARE = 0.05
_SENTENCES_TO_STANDARDISE = 1000


def train(
    recipe: StrPath | Config | Mapping[str, Any],
    overrides: Iterable[str] = (),
    *,
    out: StrPath,
    resume: bool = False,
    device: str = "auto",
) -> Model:
    """Meta-train a model and save it as `out`. Until then, `OUT.checkpoint` holds the run."""
    config, where = load_config(recipe, overrides), resolve_device(device)
    storage.check_destination(out, "model")
    checkpoint = Path(f"{Path(out).absolute()}.checkpoint")
    if checkpoint.exists() and not resume:
        raise InputError(f"{checkpoint} holds an unfinished run; pass --resume, or delete it")
    if config.learner.engine != "builtin":
        learn2learn_modules()

    seen, dev = load_corpora(config.data)
    source, judged = TrainingEpisodes(seen, config.episodes), dev_episodes(dev, config.dev)
    config = config.model_copy(update={"words": pin_revision(config.words)})
    digest = _digest([*seen, *dev])
    if checkpoint.exists():
        check_same_run(checkpoint, config, digest)
    elif resume:
        log.info("There is no %s, so the run starts from the beginning", checkpoint)

    vectors = WordVectors(config.words, where, config.train.precision)
    sentences = [sentence for corpus in seen for sentence in corpus.sentences]
    names = map(name_sentence, count_types(sentences))
    log.info("Training on %s sentences, on %s", f"{len(sentences):,}", where)
    with vectors.holding(chain(sentences, names, everything_in(judged))), _torch_state(config):
        learner = _fresh_learner(config, vectors, sentences)
        run = Run(config, digest, learner, _optimiser(learner, config.train))
        if checkpoint.exists():
            run.restore(checkpoint)
            log.info("Resuming after step %d", run.step)
        model = Model(config, History(), vectors, learner)
        with tracking(
            "train", config.model_dump(mode="json"), config.wandb, run.wandb_id
        ) as tracker:
            run.wandb_id = tracker.run_id
            _fit(run, model, source, judged, tracker, checkpoint)
            learner.eval().zero_grad()
            learner.load_state_dict(run.best_weights or learner.state_dict())
            corpora = (
                SeenCorpus.of(corpus.config.path, role, corpus.sentences)
                for role, group in (("train", seen), ("dev", dev))
                for corpus in group
            )
            history = History(tuple(corpora), run.best_step or run.step, run.best_f1)
            # In bfloat16 a text's tags would depend on its batch, so only training may use it.
            model = Model(config, history, WordVectors(config.words, where), learner)
            model.save(out)
    checkpoint.unlink(missing_ok=True)
    return model


def _fit(
    run: Run,
    model: Model,
    source: TrainingEpisodes,
    judged: Sequence[Episode],
    tracker: Tracker,
    checkpoint: Path,
) -> None:
    config = run.config
    steps, closed_form = config.train.steps, Prototypical(run.learner.network, config.learner)
    warm_up = int(config.learner.warm_up * steps)
    recent: list[tuple[float, int, float]] = []
    with progress_bar("Meta-training", steps) as advance:
        advance(run.step)
        while run.step < steps:
            recent.append(
                _step(run, closed_form if run.step < warm_up else run.learner, model, source)
            )
            run.step += 1
            if _is_due(run.step, _STEPS_PER_LOG, steps):
                losses, words, seconds = zip(*recent, strict=True)
                measures = {
                    "train/loss": fmean(losses),
                    "train/learning_rate": run.optimiser.param_groups[0]["lr"],
                    "train/episodes_per_second": len(recent) / sum(seconds),
                    "train/words_per_second": sum(words) / sum(seconds),
                }
                tracker.log(measures, run.step)
                recent.clear()
            if judged and run.step > warm_up and _is_due(run.step, config.dev.every, steps):
                _judge(run, model, judged, tracker)
            if _is_due(run.step, config.train.checkpoint_every, steps):
                run.save(checkpoint)
            advance(1)


def _is_due(step: int, every: int, last: int) -> bool:
    return step % every == 0 or step == last


def _step(
    run: Run, learner: Learner, model: Model, source: TrainingEpisodes
) -> tuple[float, int, float]:
    """Learn from one episode. Returns its loss, its words and the seconds taken."""
    started, config = time.perf_counter(), run.config
    random = Random(f"{config.seed}/{run.step}")
    torch.manual_seed(random.getrandbits(63))
    episode = source.draw(random)
    support = Support.of(episode.support, dict.fromkeys(episode.types, ""), model.vectors)
    query = model.vectors.batch(episode.query)
    labels = Labels.of([sentence.spans for sentence in episode.query], episode.types, query.layout)
    adapted = learner.train().adapt(support)
    weights = torch.tensor(source.word_weights(episode.query), device=support.device)
    loss = adapted.loss(adapted.network.read(query), labels, query.layout, weights)
    if not loss.isfinite():
        raise InputError(f"training diverged at step {run.step}; lower the learning rates")

    done = run.step / config.train.steps
    share = min((done + 1 / config.train.steps) / _RISING_SHARE, 1 - done)
    for group in run.optimiser.param_groups:
        group["lr"] = share * group["peak"]
    run.optimiser.zero_grad()
    torch.autograd.backward(loss)
    torch.nn.utils.clip_grad_norm_(learner.parameters(), 1.0)
    run.optimiser.step()
    return (
        loss.item(),
        len(query.vectors) + len(support.batch.vectors),
        time.perf_counter() - started,
    )


def _judge(run: Run, model: Model, episodes: Sequence[Episode], tracker: Tracker) -> None:
    run.learner.eval()
    scores = model.evaluate(episodes).scores
    if run.best_f1 is None or scores.f1 > run.best_f1:
        run.best_step, run.best_f1 = run.step, scores.f1
        run.best_weights = {name: one.clone() for name, one in run.learner.state_dict().items()}
    tracker.log_scores("dev", scores, run.step)
    tracker.log({"dev/best_f1": run.best_f1}, run.step)
    log.info("Step %d: dev F1 %.1f (best %.1f)", run.step, scores.f1, run.best_f1)


def _fresh_learner(config: Config, vectors: WordVectors, sentences: Sequence[Sentence]) -> Learner:
    sample = sentences[:: len(sentences) // _SENTENCES_TO_STANDARDISE + 1]
    features = vectors.batch(sample).vectors
    torch.manual_seed(config.seed % 2**63)
    learner = new_learner(config, features.shape[1]).to(vectors.device)
    learner.network.standardise_by(features)
    return learner


def _optimiser(learner: Learner, config: TrainConfig) -> torch.optim.Optimizer:
    """The head's few weights are scales and mixtures: they have far to go, and must not decay."""
    body: list[torch.Tensor] = []
    head: list[torch.Tensor] = []
    for name, weight in learner.named_parameters():
        in_head = name.startswith(("network.mixer", "network.metric", "learned_rates"))
        (head if in_head and ".project." not in name else body).append(weight)
    groups = [
        {"params": body, "peak": config.learning_rate, "weight_decay": config.weight_decay},
        {"params": head, "peak": config.head_learning_rate, "weight_decay": 0},
    ]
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
