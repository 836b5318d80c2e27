"""Few-shot sequence labelling: meta-train, choose what to label, adapt, tag."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from episodes import (
    Event,
    InputError,
    Mention,
    Record,
    mentions,
    read,
    read_episodes,
    read_ontology,
    redact,
    stream,
    write,
)

if TYPE_CHECKING:
    from metal.annotate.model_labels import label
    from metal.annotate.project import Project
    from metal.config.recipes import load_config
    from metal.deploy.server import serve
    from metal.learners.base import Learner
    from metal.loading import load
    from metal.model import Model
    from metal.network.predictor import Predictor
    from metal.network.tagging import Embedder
    from metal.network.word_predictor import WordPredictor
    from metal.packed import PackedTagger
    from metal.selection.strategies import Strategy
    from metal.selection.views import View
    from metal.simulation.replay import simulate
    from metal.tagger import Tagger
    from metal.training.comparing import compare
    from metal.training.loop import train
    from metal.training.reinforce import train_policy

__all__ = [
    "Embedder",
    "Event",
    "InputError",
    "Learner",
    "Mention",
    "Model",
    "PackedTagger",
    "Predictor",
    "Project",
    "Record",
    "Strategy",
    "Tagger",
    "View",
    "WordPredictor",
    "compare",
    "label",
    "load",
    "load_config",
    "mentions",
    "read",
    "read_episodes",
    "read_ontology",
    "redact",
    "serve",
    "simulate",
    "stream",
    "train",
    "train_policy",
    "write",
]

# Imported on first use, so that commands which need no torch do not wait for it.
_LAZY = {
    "Embedder": "network.tagging",
    "Learner": "learners.base",
    "Model": "model",
    "PackedTagger": "packed",
    "Predictor": "network.predictor",
    "Project": "annotate.project",
    "Strategy": "selection.strategies",
    "Tagger": "tagger",
    "View": "selection.views",
    "WordPredictor": "network.word_predictor",
    "compare": "training.comparing",
    "label": "annotate.model_labels",
    "load": "loading",
    "load_config": "config.recipes",
    "serve": "deploy.server",
    "simulate": "simulation.replay",
    "train": "training.loop",
    "train_policy": "training.reinforce",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'metal' has no attribute {name!r}")
    return getattr(import_module(f"metal.{_LAZY[name]}"), name)
