"""Baselines and ablations on Few-NERD INTER: shorter runs, on the first fifth of each file."""

import argparse

from common import header, row, trained, with_mean
from few_nerd import SHAPES, test_episodes

SHORT = ("train.steps=400", "data.dev=[]")
METHODS = {
    "MetaL": ("few-nerd",),
    "no character CNN": ("few-nerd", "network.without=characters"),
    "no word CNN": ("few-nerd", "network.layers=0"),
    "no LSTM decoder": ("few-nerd", "network.without=decoder"),
    "no ridge term": ("few-nerd", "network.without=ridge"),
    "no type names": ("few-nerd", "network.without=names"),
    "static vectors": ("few-nerd-static",),
    "MAML": ("few-nerd-maml",),
    "word prototypes": ("few-nerd", "learner.name=word-prototypes"),
    "NNShot": ("few-nerd", "learner.name=nnshot"),
    "StructShot": ("few-nerd", "learner.name=structshot"),
    "fine-tuning": ("few-nerd-fine-tune",),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(METHODS), help=", ".join(METHODS))
    files = [episodes[: len(episodes) // 5] for episodes in test_episodes()]
    header("", *SHAPES.values(), "mean")
    for name in parser.parse_args().methods:
        model = trained(*METHODS[name], *SHORT)
        row(name, *with_mean(model.evaluate(episodes).f1 for episodes in files))
        if model.config.learner.name == "maml":
            model = model.with_inner_steps(0)
            row("MAML, no steps", *with_mean(model.evaluate(episodes).f1 for episodes in files))


if __name__ == "__main__":
    main()
