"""The long loop of Shen et al. 2018: a supervised tagger on BioNLP13CG, round by round."""

import argparse

from common import data, header, over_seeds, row, sentences

import metal
from metal.simulation.plot import plot

STRATEGIES = ("random", "lc", "mnlp", "disagreement", "sieve-mnlp")
SHARES = (0.04, 0.1, 0.17, 0.25, 0.37, 0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("strategies", nargs="*", default=STRATEGIES)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plot")
    arguments, recipe = parser.parse_args(), metal.load_config("bionlp")
    pool, test = (metal.read(data(f"bionlp13cg/{split}.tsv")) for split in ("train", "test"))
    size = sum(one.length() for one in sentences("bionlp13cg/train.tsv"))
    words = [round(share * size) for share in SHARES]
    curves = metal.simulate(recipe, pool, test, arguments.strategies, words, seeds=arguments.seeds)
    header("", *(f"{share:.0%}" for share in SHARES))
    for strategy in curves.strategies:
        row(f"`{strategy}`", *over_seeds(zip(*curves.f1(strategy), strict=True)))
    if arguments.plot:
        plot(curves, arguments.plot, "BioNLP13CG, supervised from nothing")


if __name__ == "__main__":
    main()
