"""Trains a selection policy on Few-NERD, which `en-small` has seen, into runs/policy.json."""

from common import RUNS, sentences

import metal

SENTENCES, ROUNDS = 1500, 200


def main() -> None:
    sample = sentences("few-nerd/all-types.txt")[:SENTENCES]
    corpus = [metal.Record.from_words(one.words, one.spans) for one in sample]
    metal.train_policy(metal.Model.load("en-small"), corpus, ROUNDS).save(RUNS / "policy.json")


if __name__ == "__main__":
    main()
