"""Ways to adapt the network to a task, one file a method."""

from metal.config import Config
from metal.learners.base import Learner
from metal.learners.maml import MAML
from metal.learners.nearest import Nearest
from metal.learners.prototypical import Prototypical
from metal.learners.supervised import Supervised

__all__ = ["Learner", "new_learner"]

_LEARNERS: dict[str, type[Learner]] = {
    "prototypical": Prototypical,
    "maml": MAML,
    "word-prototypes": Nearest,
    "nnshot": Nearest,
    "structshot": Nearest,
    "fine-tune": Supervised,
    "supervised": Supervised,
}


def new_learner(config: Config, vector_width: int, types: int) -> Learner:
    return _LEARNERS[config.learner.name](config, vector_width, types)
