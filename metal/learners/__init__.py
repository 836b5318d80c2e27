"""Ways to adapt the network to a task, one file a method."""

from collections.abc import Callable, Sequence

import torch

from episodes.errors import InputError
from episodes.text.sentences import Sentence
from metal.config import Config
from metal.encoders.vectors import WordVectors
from metal.learners.base import Learner
from metal.learners.maml import MAML
from metal.learners.meta_tuning import MetaTuning
from metal.learners.nearest import Nearest
from metal.learners.prototypical import Prototypical
from metal.learners.supervised import Supervised
from metal.runtime.plugins import imported

__all__ = ["Learner", "fresh_learner", "new_learner"]

_SENTENCES_TO_STANDARDISE = 1000
_LEARNERS: dict[str, type[Learner]] = {
    "prototypical": Prototypical,
    "maml": MAML,
    "meta-tuning": MetaTuning,
    "word-prototypes": Nearest,
    "nnshot": Nearest,
    "structshot": Nearest,
    "fine-tune": Supervised,
    "supervised": Supervised,
}


def new_learner(config: Config, vector_width: int, types: int) -> Learner:
    name = config.learner.name
    kind = _LEARNERS.get(name) or imported(name, "learner")
    if not (isinstance(kind, type) and issubclass(kind, Learner)):
        raise InputError(f"{name} is not a subclass of metal.Learner")
    network = config.network.above(config.words, vector_width)
    return kind(config.model_copy(update={"network": network}), vector_width, types)


@torch.no_grad()
def fresh_learner(
    config: Config,
    vectors: WordVectors,
    sentences: Sequence[Sentence],
    types: int,
    make: Callable[[Config, int, int], Learner] = new_learner,
) -> Learner:
    """One with random weights, whose inputs are standardised on these sentences."""
    sample = vectors.batch(sentences[:: len(sentences) // _SENTENCES_TO_STANDARDISE + 1])
    learner = make(config, sample.vectors.shape[1], types).to(vectors.device)
    learner.network.standardise_by(sample)
    return learner
