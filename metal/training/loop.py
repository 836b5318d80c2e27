"""A run of training, from its recipe to its folder."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import nn

from episodes.errors import InputError
from episodes.files import StrPath
from metal.config import Config, TrainConfig, WandbConfig
from metal.config.recipes import load_config
from metal.encoders.loading import pin_revision
from metal.encoders.vectors import WordVectors, precision
from metal.inference.decoding import Decoding
from metal.inference.extractor import Extractor
from metal.learners import fresh_learner
from metal.learners.inner_loop import learn2learn_modules
from metal.model import Model
from metal.network.top_layers import TopLayers
from metal.runtime.plugins import imported
from metal.storage import folders
from metal.storage.history import History, SeenCorpus
from metal.tagger import Tagger
from metal.training.checkpoint import Run, check_same_run
from metal.training.corpora import Corpus, load_corpora
from metal.training.event_stages import event_stages, fresh_event_learner
from metal.training.processes import ProcessGroup, joining
from metal.training.stages import Episodic, TrainingStage, WholeCorpus
from metal.training.start import continuing, take_weights
from metal.training.steps import fit
from metal.training.tracking import tracking

log = logging.getLogger(__name__)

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
    config = load_config(recipe, overrides)
    start = Model.load(config.train.start, "cpu") if config.train.start else None
    config = continuing(start, config) if start else config
    with joining(device) as processes:
        if config.train.per_step < processes.size:
            log.info("Each step has %d episodes or batches, one for each process", processes.size)
            config = load_config(config, [f"train.per_step={processes.size}"])
        return _train(config, start, out, resume, processes)


def _train(
    config: Config, start: Model | None, out: StrPath, resume: bool, processes: ProcessGroup
) -> Model | Tagger:
    where = processes.device
    makes_tagger = config.learner.name == "supervised"
    if makes_tagger and config.events:  # only `distill` makes such a tagger
        raise InputError("events need a learner that trains on episodes, and frozen words")
    folders.check_destination(out, "tagger" if makes_tagger else "model")
    checkpoint = Path(f"{Path(out).absolute()}.checkpoint")
    if checkpoint.exists() and not resume:
        raise InputError(f"{checkpoint} holds an unfinished run; pass --resume, or delete it")
    if ":" in config.learner.name:
        imported(config.learner.name, "learner")
    if config.learner.engine != "builtin":
        learn2learn_modules()

    seen, dev = load_corpora(config)
    stage = (Episodic if config.learner.is_episodic else WholeCorpus)(config, seen, dev)
    stages = [stage, *event_stages(config, seen, dev)]
    config = config.model_copy(update={"words": pin_revision(config.words)})
    digest = _digest([*seen, *dev])
    if checkpoint.exists():
        check_same_run(checkpoint, config, digest)
    elif resume:
        log.info("There is no %s, so the run starts from the beginning", checkpoint)

    log.info("Training on %s sentences, on %s", f"{len(stage.sentences):,}", where)
    with _torch_state(config):
        stored = start.vectors.tensors() if start else None
        vectors = WordVectors(config.words, where, config.train.precision, stored)
        texts = [text for one in stages for text in one.texts()]
        if processes.size > 1:
            # Each fills the cache with its share, and then finds the others' there.
            with vectors.holding(processes.share(texts)):
                processes.wait()
        with vectors.holding(texts):
            torch.manual_seed(config.seed % 2**63)
            learner = fresh_learner(config, vectors, stage.sentences, len(stage.types))
            events = fresh_event_learner(config, learner, vectors, seen)
            model = Model(config, start.history if start else History(), vectors, learner, events)
            if start:
                take_weights(start, model)
            run = _run(model, digest, checkpoint, processes)
            wandb = config.wandb if processes.is_first else WandbConfig(mode="disabled")
            with tracking("train", config, wandb, run.wandb_id) as tracker:
                run.wandb_id = tracker.run_id
                for done in range(len(run.finished), len(stages)):
                    earlier = sum(one.steps for one in stages[:done])
                    fit(run, model, stages[done], tracker, checkpoint, earlier)
                trained = _finished(run, model, stage, {"train": seen, "dev": dev})
                if processes.is_first:
                    trained.save(out)
                    checkpoint.unlink(missing_ok=True)
    processes.wait()
    return trained


def _run(model: Model, digest: str, checkpoint: Path, processes: ProcessGroup) -> Run:
    weights = nn.ModuleDict({"learner": model.learner})
    if model.events:
        weights["events"] = model.events
    if model.config.words.fine_tune:
        weights["words"] = model.vectors.source.module
    run = Run(model.config, digest, weights, _optimiser(weights, model.config.train), processes)
    if checkpoint.exists():
        run.restore(checkpoint)
        log.info("Resuming after step %d", run.step)
    if not processes.agrees_on(run.step):
        raise InputError(f"to resume, every machine must see the same {checkpoint}")
    return run


def _finished(
    run: Run, model: Model, stage: TrainingStage, corpora: Mapping[str, list[Corpus]]
) -> Model | Tagger:
    config, learner = run.config, model.learner
    met = (
        SeenCorpus.of(corpus.config, role, corpus.originals or corpus.sentences, config.data)
        for role, group in corpora.items()
        for corpus in group
    )
    history = History.of((*model.history.corpora, *met), *run.finished[0])
    for part in run.weights.modules():
        if isinstance(part, TopLayers):
            part.round_updates()
    # In bfloat16 a text's tags would depend on its batch, so only training may use it.
    vectors = WordVectors(config.words, model.vectors.device, precision(), model.vectors.tensors())
    trained = Model(config, history, vectors, learner, model.events)
    if config.learner.name != "supervised":
        return trained
    extractor = Extractor(learner.restore({}), Decoding.of(stage.types, stage.sentences))
    return trained.tagger(extractor, stage.types, stage.sentences)


def _optimiser(weights: nn.Module, config: TrainConfig) -> torch.optim.Optimizer:
    """The head's few weights are scales and mixtures: they have far to go, and must not decay."""
    body, head, encoder = groups = [
        {"params": [], "peak": config.learning_rate, "weight_decay": config.weight_decay},
        {"params": [], "peak": config.head_learning_rate, "weight_decay": 0},
        {"params": [], "peak": config.encoder_learning_rate, "weight_decay": 0},
    ]
    for name, weight in weights.named_parameters():
        in_head = any(part in name for part in _HEAD_PARTS) and "project." not in name
        in_encoder = name.startswith("words.") or ".top." in name
        group: dict[str, Any] = encoder if in_encoder else head if in_head else body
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
