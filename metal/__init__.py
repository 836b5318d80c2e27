"""Few-shot sequence labelling: meta-train, choose what to label, adapt, tag."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from episodes import InputError, Mention, Record, read, read_episodes, read_ontology, stream, write

if TYPE_CHECKING:
    from metal.loading import load
    from metal.model import Model
    from metal.recipes import load_config
    from metal.tagger import Tagger
    from metal.training.loop import train

__all__ = [
    "InputError",
    "Mention",
    "Model",
    "Record",
    "Tagger",
    "load",
    "load_config",
    "read",
    "read_episodes",
    "read_ontology",
    "stream",
    "train",
    "write",
]

# Imported on first use, so that commands which need no torch do not wait for it.
_LAZY = {
    "Model": "model",
    "Tagger": "tagger",
    "load": "loading",
    "load_config": "recipes",
    "train": "training.loop",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'metal' has no attribute {name!r}")
    return getattr(import_module(f"metal.{_LAZY[name]}"), name)
