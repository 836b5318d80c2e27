"""Students against their teachers, which are `en` or `multi` adapted on 50 random sentences."""

import argparse
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

from common import RUNS, data, header, row, sentences

import metal
from episodes import Record

SUPPORT, POOL, TEST = 50, 5000, 800
MODELS = {"few-nerd": "en", "lab-protocols": "en", "weibo": "multi"}


@cache
def split(corpus: str) -> tuple[list[Record], list[Record], list[Record]]:
    """Return the test set, the support and the pool."""
    if corpus == "few-nerd":
        drawn = Random(0).sample(sentences("few-nerd/inter/test.txt"), SUPPORT + POOL + TEST)
        own = [replace(Record.from_words(one.words, one.spans), io=one.io) for one in drawn]
        return own[:TEST], own[TEST : TEST + SUPPORT], own[TEST + SUPPORT :]
    files = [f"field/{corpus}/{one}.jsonl" for one in ("test", "pool")]
    files = ["weibo/test.conll", "weibo/train.conll"] if corpus == "weibo" else files
    test, pool = (metal.read(data(one)) for one in files)
    Random(0).shuffle(pool)
    return test, pool[:SUPPORT], pool[SUPPORT:]


def tagger(corpus: str, size: str) -> Path:
    """Return the folder of the teacher, or of a student, which is made unless it is there."""
    if not (folder := RUNS / f"distilled,{corpus},{size}").exists():
        _, support, pool = split(corpus)
        if size == "teacher":
            types = {span.label for one in (*support, *pool) for span in one.spans or ()}
            metal.Model.load(MODELS[corpus]).adapt(support, sorted(types)).save(folder)
        else:
            teacher = metal.Tagger.load(tagger(corpus, "teacher"))
            teacher.distill(pool, support, size=size).save(folder)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(MODELS), help=", ".join(MODELS))
    header("", "", "pool", "F1", "share of the teacher's", "agreement on held-back text")
    for corpus in parser.parse_args().corpora:
        (test, _, pool), scores = split(corpus), {}
        for size in ("teacher", "small", "tiny"):
            own = metal.Tagger.load(tagger(corpus, size))
            scores[size], agreement = own.evaluate(test).f1, own.history.agreement or {}
            share = f"{scores[size] / scores['teacher']:.0%}"
            row(corpus, size, f"{len(pool):,}", scores[size], share, agreement.get("f1", ""))


if __name__ == "__main__":
    main()
