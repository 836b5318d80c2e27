"""From names alone to 2,000 sentences, on a corpus that the model has never met."""

import time
from random import Random

from common import header, row, sentences, trained

from episodes import Episode, Record
from episodes.text.sentences import count_types

SIZES, TEST = (0, 5, 20, 100, 500, 2000), 400


def main() -> None:
    model = trained("en", "data.leave_out=[bionlp,biomedical]", "train.steps=900")
    pool, test = sentences("bionlp13cg/train.tsv"), sentences("bionlp13cg/test.tsv")
    for part in (pool, test):
        Random(0).shuffle(part)
    types = tuple(sorted(count_types(pool)))
    header("sentences", "closed form", "F1", "estimated F1", "calibration error", "seconds")
    for size in SIZES:
        episode = Episode(types, tuple(pool[:size]), tuple(test[:TEST]))
        closed, tuned = (model.evaluate([episode], tuned=one).scores for one in (False, True))
        labelled = [Record.from_words(one.words, one.spans) for one in episode.support]
        started = time.perf_counter()
        model.adapt(labelled, types)
        seconds = time.perf_counter() - started
        estimate = model.estimate(labelled, types).scores
        estimated = estimate.f1 if estimate else ""
        row(f"{size:,}", closed.f1, tuned.f1, estimated, tuned.calibration_error, seconds)


if __name__ == "__main__":
    main()
