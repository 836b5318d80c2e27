"""One `bald` round on a cached pool of 10,000 sentences, against one tagging pass over it."""

import time
from collections.abc import Callable

from common import header, row, trained

import metal
from episodes import Record
from metal.training.corpora import load_corpora

POOL, LABELLED, TYPES = 10_000, 20, 4


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    model = trained("few-nerd", "seed=0")
    [corpus], _ = load_corpora(model.config)
    pool, types = corpus.sentences[:POOL], (corpus.config.types or ())[-TYPES:]
    examples = [one.keeping(types) for one in corpus.sentences[POOL:] if one.keeping(types).spans]
    labelled = [Record.from_words(one.words, one.spans) for one in examples[:LABELLED]]
    texts = [metal.Record.from_words(one.words) for one in pool]
    tagger = model.adapt(labelled, types)
    # `Tagger.tag` would skip the cache. The first pass fills it, if training has not.
    tagging = min(
        seconds(lambda: tagger.extractor.extract(model.features(), pool)) for _ in range(2)
    )
    selecting = seconds(lambda: model.select(texts, types, labelled, words=100))
    header("tagging, seconds", "`bald`, seconds", "ratio")
    row(tagging, selecting, f"{selecting / tagging:.2f}")


if __name__ == "__main__":
    main()
