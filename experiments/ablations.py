"""The CNNs and the LSTM on cased text: short runs of `en-small`, on the field suite's dev files."""

import argparse

from common import header, over_seeds, row, trained
from field_suite import DOMAINS, f1s

WORDS, SHORT = 1000, "train.steps=400"
METHODS = {
    "whole": (),
    "no character CNN": ("network.without=characters",),
    "no word CNN": ("network.layers=0",),
    "no LSTM decoder": ("network.without=decoder",),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(METHODS), help=", ".join(METHODS))
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    header("", *DOMAINS, "mean")
    for name in given.methods:
        model = trained("en-small", SHORT, *METHODS[name])
        row(name, *over_seeds(f1s(model, "dev", WORDS, seed) for seed in range(given.seeds)))


if __name__ == "__main__":
    main()
