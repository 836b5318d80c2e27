"""Train or load several methods, and score them on the same episodes."""

import hashlib
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from secrets import token_hex

from episodes.errors import InputError
from episodes.files import StrPath
from episodes.formats.episode_files import read_episodes
from episodes.text.sentences import Episode
from metal.config import Config, WandbConfig
from metal.config.recipes import load_config
from metal.model import Model
from metal.quality.comparison import Comparison
from metal.storage import folders
from metal.training.loop import train
from metal.training.tracking import tracking

log = logging.getLogger(__name__)

Method = StrPath | Model | Config | Sequence[str]
"""A model, or a recipe. In a list, the recipe's overrides follow its name."""


def compare(
    methods: Iterable[Method] | Mapping[str, Method],
    episodes: StrPath | Mapping[str, StrPath | Sequence[Episode]],
    *,
    seeds: int = 1,
    runs: StrPath = "runs",
    tuned: bool = True,
    wandb: bool = True,
    device: str = "auto",
) -> Comparison:
    """Each recipe is trained with so many seeds, into the folder `runs`, unless it is there."""
    if seeds < 1:
        raise InputError("give 1 seed or more")
    given = episodes if isinstance(episodes, Mapping) else {Path(episodes).name: episodes}
    files = [
        read_episodes(one) if isinstance(one, str | PathLike) else one for one in given.values()
    ]
    # All are checked first, so that a slip in the last does not cost the training of the others.
    resolved = {name: _resolved(one, device) for name, one in _named(methods).items()}
    if not (resolved and files and all(files)):
        raise InputError("name at least one method, and episodes to score it on")
    settings = WandbConfig(mode="auto" if wandb else "disabled", group=f"compare-{token_hex(4)}")
    scores = {}
    for name, method in resolved.items():
        models = (
            [method]
            if isinstance(method, Model)
            else (
                _trained(name, method, seed, Path(runs), settings, device) for seed in range(seeds)
            )
        )
        scores[name] = [[one.evaluate(own, tuned=tuned).scores for own in files] for one in models]
    comparison, first = Comparison(list(given), scores), next(iter(resolved.values()))
    with tracking("compare", first.config if isinstance(first, Model) else first, settings) as run:
        header, rows = comparison.cells()
        # A path often holds a person's name.
        rows = [[re.sub(r"(?<![^\s=])/\S*/", "", name), *rest] for name, *rest in rows]
        run.log_table("compare/table", ["method", *header[1:]], rows)
    return comparison


def _named(methods: Iterable[Method] | Mapping[str, Method]) -> Mapping[str, Method]:
    if isinstance(methods, Mapping):
        return methods
    named: dict[str, Method] = {}
    for number, one in enumerate([methods] if isinstance(methods, str) else methods, 1):
        name = f"method {number}" if isinstance(one, Model | Config) else " ".join(_parts(one))
        if name in named:
            raise InputError(f"{name} is listed twice")
        named[name] = one
    return named


def _parts(method: StrPath | Sequence[str]) -> list[str]:
    return (
        [str(method)]
        if isinstance(method, str) or not isinstance(method, Sequence)
        else list(method)
    )


def _resolved(method: Method, device: str) -> Model | Config:
    """A bundled model's name means the model, and with overrides its recipe."""
    if isinstance(method, Model):
        return method
    name, *overrides = [""] if isinstance(method, Config) else _parts(method)
    if name and not overrides and folders.is_saved(folders.find(name)):
        return Model.load(name, device)
    config = method if isinstance(method, Config) else load_config(name, overrides)
    if config.learner.name == "supervised":
        raise InputError(f"{name or 'a recipe'} trains a tagger, which cannot adapt to episodes")
    return config


def _trained(
    name: str, recipe: Config, seed: int, runs: Path, wandb: WandbConfig, device: str
) -> Model:
    # A copy keeps track of which keys were given, as a run that starts from a model needs.
    config = recipe.model_copy(update={"seed": recipe.seed + seed})
    digest = hashlib.sha256(config.model_dump_json(exclude={"wandb"}).encode()).hexdigest()
    folder = runs / f"{digest[:12]}-seed-{config.seed}"
    if folder.exists():
        log.info("%s, seed %d, is in %s already", name, config.seed, folder)
    else:
        log.info("Training %s, seed %d, into %s", name, config.seed, folder)
        mode = "disabled" if wandb.mode == "disabled" else recipe.wandb.mode
        logged = recipe.wandb.model_copy(update={"group": wandb.group, "mode": mode})
        train(config.model_copy(update={"wandb": logged}), out=folder, resume=True, device=device)
    return Model.load(folder, device)
