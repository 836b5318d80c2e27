"""Trains a selection policy on Few-NERD INTER's 36 training types, into runs/policy.json."""

from random import Random

from common import RUNS, sentences, trained

import metal

SENTENCES, ROUNDS = 3000, 120


def main() -> None:
    sample = Random(0).sample(sentences("few-nerd/inter/train.txt"), SENTENCES)
    corpus = [metal.Record.from_words(one.words, one.spans) for one in sample]
    metal.train_policy(trained("few-nerd", "seed=0"), corpus, ROUNDS).save(RUNS / "policy.json")


if __name__ == "__main__":
    main()
