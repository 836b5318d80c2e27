"""The selection table of docs/results.md: select, label from the gold file, adapt and score."""

import argparse
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean

import metal
from episodes import Episode, Record, Sentence, labelled_sentences
from episodes.sampler import distinct
from episodes.scoring import margin_of_error
from episodes.sentences import count_types

POOL, TEST, WAYS, WORDS_PER_ROUND = 3000, 2000, 4, 100


def curve(
    model: metal.Model,
    pool: Sequence[Sentence],
    test: Sequence[Sentence],
    types: tuple[str, ...],
    strategy: str,
    budgets: Sequence[int],
    seed: int,
) -> Iterator[float]:
    """F1 at each budget. The pool's labels reach only the simulated labeller."""
    texts = [Record.from_words(sentence.words) for sentence in pool]
    query = tuple(sentence.keeping(types) for sentence in test)
    support: list[Sentence] = []
    for ceiling in range(WORDS_PER_ROUND, max(budgets) + 1, WORDS_PER_ROUND):
        labelled = [Record.from_words(sentence.words, sentence.spans) for sentence in support]
        room = ceiling - sum(len(sentence.words) for sentence in support)
        picks = model.select(
            texts, types, labelled, words=room, strategy=strategy, seed=seed + ceiling
        )
        support += [pool[pick.fields["record"]].keeping(types) for pick in picks]
        if ceiling in budgets:
            yield model.evaluate([Episode(types, tuple(support), query)]).f1


def summary(values: Sequence[float]) -> str:
    return f"{fmean(values):.1f} ± {margin_of_error(values):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--tasks", type=int, default=12)
    parser.add_argument("--words", type=int, nargs="+", default=(200, 500))
    parser.add_argument("--strategies", nargs="+", default=("random", "top-bald", "bald"))
    arguments = parser.parse_args()
    data = Path(os.environ.get("METAL_DATA") or parser.error("set METAL_DATA"))
    model = metal.Model.load(arguments.model)
    sentences = distinct(
        labelled_sentences(metal.stream(data / f"few-nerd/inter/{arguments.split}.txt"))
    )
    Random(0).shuffle(sentences)
    pool, test = sentences[:POOL], sentences[POOL : POOL + TEST]
    names = sorted(count_types(pool))
    tasks = [tuple(Random(seed).sample(names, WAYS)) for seed in range(arguments.tasks)]

    budgets, baseline = sorted(arguments.words), None
    print(
        f"| | {' | '.join(map(str, budgets))} | gain over {arguments.strategies[0]} | tasks won |"
    )
    for strategy in arguments.strategies:
        curves = [
            list(curve(model, pool, test, types, strategy, budgets, seed))
            for seed, types in enumerate(tasks)
        ]
        columns = list(zip(*curves, strict=True))
        baseline = baseline or columns[-1]
        gains = [ours - theirs for ours, theirs in zip(columns[-1], baseline, strict=True)]
        cells = " | ".join(map(summary, (*columns, gains)))
        print(
            f"| {strategy} | {cells} | {sum(gain > 0 for gain in gains)} of {len(gains)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
