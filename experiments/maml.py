"""Meta-learned steps against plain ones, all from `en-small`, on the field suite at 1,000 words."""

import argparse
from collections.abc import Callable

from common import header, over_seeds, row, trained
from field_suite import DOMAINS, f1s

import metal
from metal.learners.prototypical import Prototypical

WORDS = 1000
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(METHODS), help="; ".join(METHODS))
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    header("", *DOMAINS, "mean")
    for name in given.methods:
        model = METHODS[name]()
        row(name, *over_seeds(f1s(model, "dev", WORDS, seed) for seed in range(given.seeds)))


if __name__ == "__main__":
    main()
