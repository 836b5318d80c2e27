"""Distilled taggers against their teachers, which were adapted on 50 random sentences."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from common import RUNS, header, row, sentences, trained

import metal
from episodes import Record, Sentence

SUPPORT, POOL, TEST = 50, 5000, 800


def records(part: Sequence[Sentence]) -> list[Record]:
    return [replace(Record.from_words(one.words, one.spans), io=one.io) for one in part]


def compare(name: str, model: metal.Model, corpus: list[Sentence]) -> None:
    shuffled = records(Random(0).sample(corpus, SUPPORT + POOL + TEST))
    test, support, pool = shuffled[:TEST], shuffled[TEST : TEST + SUPPORT], shuffled[-POOL:]
    teacher = model.adapt(support, sorted({span.label for one in corpus for span in one.spans}))
    student = teacher.distill(pool, support)
    student.save(RUNS / f"distilled-{name}")
    ours, theirs = (one.evaluate(test).f1 for one in (student, teacher))
    row(name, theirs, ours, f"{ours / theirs:.0%}", (student.history.agreement or {})["f1"])


def main() -> None:
    header("", "teacher", "student", "share", "agreement")
    compare("few-nerd", trained("few-nerd", "seed=0"), sentences("few-nerd/inter/test.txt"))
    files = (f"bionlp13cg/{split}.tsv" for split in ("train", "devel", "test"))
    compare(
        "bionlp",
        trained("en", "data.leave_out=[bionlp,biomedical]", "train.steps=900"),
        sentences(*files),
    )


if __name__ == "__main__":
    main()
