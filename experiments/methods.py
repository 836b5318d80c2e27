"""Baselines and ablations on Few-NERD INTER: shorter runs, on the first fifth of each file."""

import argparse

from few_nerd import test_episodes

import metal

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
    files = {title: own[: len(own) // 5] for title, own in test_episodes().items()}
    methods = {name: (*METHODS[name], *SHORT) for name in parser.parse_args().methods}
    print(metal.compare(methods, files).table())


if __name__ == "__main__":
    main()
