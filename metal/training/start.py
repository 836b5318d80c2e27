"""The settings and the first weights of a run that starts from a trained model."""

from episodes.errors import InputError
from metal.config import Config
from metal.config.recipes import load_config, merged
from metal.model import Model
from metal.network.layers import take_fitting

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
    if learners - {"prototypical", "maml", "meta-tuning"}:
        raise InputError("train.start works for prototypical, maml and meta-tuning")
    return config


def take_weights(start: Model, model: Model) -> None:
    """Give the model the start's. Where that has no events, arguments start from its spans."""
    model.learner.network.load_state_dict(start.learner.network.state_dict())
    if model.events and start.events:
        take_fitting(model.events, start.events.state_dict())
    elif model.events:
        take_fitting(model.events.arguments.network, start.learner.network.state_dict())
