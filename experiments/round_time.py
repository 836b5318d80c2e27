"""One `bald` round on a cached pool of 10,000 sentences, against one tagging pass over it."""

import time
from collections.abc import Callable
from functools import partial
from itertools import islice

from common import header, row
from field_suite import DOMAINS, domain

import metal
from episodes import Record
from metal.selection.candidates import candidates

POOL, LABELLED_WORDS = 10_000, 500


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def main() -> None:
    model, task = metal.Model.load("en"), domain("lab-protocols", "dev")
    labelled, parts = task.support(LABELLED_WORDS, 0), [domain(name, "test") for name in DOMAINS]
    texts = [Record(text.text) for one in parts for text in (*one.pool, *one.held)]
    pool = list(islice(candidates(texts, labelled, model.config.text.cutting.by_sentence), POOL))
    sentences, records = [one.sentence for one in pool], [one.to_record() for one in pool]
    select = partial(model.select, records, task.types, labelled, words=100)
    select()  # fills the cache
    selecting, extract = seconds(select), model.adapt(labelled, tuned=False).extractor.extract
    header("the tagging pass finds in the cache", "its seconds", "`bald`, seconds", "ratio")
    for name, top in {"the frozen layers": False, "the top layers too": True}.items():
        tagging = seconds(partial(extract, model.features(cache_top=top), sentences))
        row(name, tagging, selecting, f"{selecting / tagging:.2f}")


if __name__ == "__main__":
    main()
