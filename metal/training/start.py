"""The settings of a run that starts from a trained model's weights."""

from episodes.errors import InputError
from metal.config import Config
from metal.config.recipes import load_config, merged
from metal.model import Model

_NOT_INHERITED = {"seed": True, "data": True, "dev": True, "wandb": True, "train": {"steps"}}
# The other keys of these sections decide what the weights mean.
_FREE = {
    "words": {"case", "fine_tune"},
    "network": {"dropout", "word_dropout", "threshold", "names_threshold"},
}


def continuing(start: Model, config: Config) -> Config:
    """Return the model's own settings, changed by those that the recipe gives."""
    given = config.model_dump(mode="json", exclude_unset=True)
    for section, free in _FREE.items():
        given[section] = {k: v for k, v in given.get(section, {}).items() if k in free}
    inherited = start.config.model_dump(mode="json", exclude=_NOT_INHERITED)  # type: ignore[arg-type]
    config = load_config(merged(inherited, given))
    learners = {config.learner.name, start.config.learner.name}
    if config.events or learners - {"prototypical", "maml", "meta-tuning"}:
        raise InputError("train.start works for prototypical, maml and meta-tuning, without events")
    return config
