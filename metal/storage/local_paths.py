"""A model's settings without this machine's paths, which often hold a person's name."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from metal.config import Config
from metal.storage.history import History

_PATH_KEYS = ("path", "ontology", "taxonomy", "file", "encoder", "start")


def shareable_config(config: Config) -> Config:
    settings = config.model_dump(mode="json")
    data = settings["data"]
    if any(Path(start).is_absolute() for start in config.data.leave_out):
        kept = (one for one in data["train"] if not one["path"].startswith(config.data.leave_out))
        data |= {"train": list(kept), "leave_out": []}
    folds = (corpus for fold in data["folds"] for corpus in fold)
    for section in (settings["words"], settings["train"], *data["train"], *data["dev"], *folds):
        section |= {key: _shortened(section[key]) for key in _PATH_KEYS if key in section}
    return Config.model_validate(settings)


def shareable_history(history: History) -> History:
    corpora = (replace(one, name=_shortened(one.name)) for one in history.corpora)
    return replace(history, corpora=tuple(corpora))


def _shortened(name: Any) -> Any:
    """Return the last part of an absolute path, and anything else as it is."""
    return Path(name).name if name and Path(name).is_absolute() else name
