"""Ways to adapt the network to a task, one file a method."""

from metal.learners.maml import MAML
from metal.learners.prototypical import Prototypical

Learner = Prototypical | MAML
LEARNERS: dict[str, type[Learner]] = {"prototypical": Prototypical, "maml": MAML}
