"""Meta-learned steps against plain ones, all from `en-small`, on the field suite at 1,000 words."""

from collections.abc import Callable

from common import trained
from field_suite import dev_table

import metal
from metal.learners.prototypical import Prototypical

META_SGD = (
    "learner={name: maml, engine: learn2learn-meta-sgd, steps: 5, adapt: [encoder, decoder, head]}",
    "train.steps=40",
)


def plain(steps: int) -> metal.Model:
    model = metal.Model.load("en-small")
    if isinstance(learner := model.learner, Prototypical):
        learner.tuning = learner.tuning.model_copy(update={"steps": steps, "least_steps": steps})
    return model


METHODS: dict[str, Callable[[], metal.Model]] = {
    "closed form": lambda: plain(0),
    "5 plain steps": lambda: plain(5),
    "25 plain steps": lambda: plain(25),
    "meta-tuning, 5 steps": lambda: trained("meta-tuning"),
    "Meta-SGD, 5 steps": lambda: trained("meta-tuning", *META_SGD),
}


if __name__ == "__main__":
    dev_table(__doc__, METHODS)
