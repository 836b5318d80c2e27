"""Chinese: the `multi` recipe, trained without Weibo, with 50 Weibo sentences labelled."""

import argparse

from common import data, header, over_seeds, picked, row, sentences, trained

import metal
from episodes.text.sentences import count_types

ROUNDS, SENTENCES_PER_ROUND = 10, 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--strategies", default="bald,random")
    parser.add_argument("overrides", nargs="*", help="of the recipe, such as train.steps=350")
    arguments = parser.parse_args()
    model = trained("multi", "data.leave_out=weibo", *arguments.overrides)
    test, gold = sentences(f"weibo/{arguments.split}.conll"), sentences("weibo/train.conll")
    held = {one.key for one in test}
    pool = [metal.Record.from_words(one.words, one.spans) for one in gold if one.key not in held]
    types, scored = sorted(count_types(gold)), metal.read(data(f"weibo/{arguments.split}.conll"))
    header("", "F1", "characters labelled")
    for strategy in arguments.strategies.split(","):
        runs = []
        for seed in range(arguments.seeds):
            options = {"strategy": strategy, "count": SENTENCES_PER_ROUND}
            labelled = picked(model, pool, types, ROUNDS, seed, **options)
            f1 = model.adapt(labelled, types).evaluate(scored).f1
            runs.append([f1, sum(len(one.tokens or ()) for one in labelled)])
        row(f"`{strategy}`", *over_seeds(runs))


if __name__ == "__main__":
    main()
