"""The genre check of Shen et al. 2018: is a tagger least sure of the genre that it never met?"""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from common import header, row, sentences

import metal
from episodes import Record

GENRES = {"Wikipedia": "wikigold/wikigold.conll.txt", "tweets": "btc/h.conll"}
TYPES = {name: name for name in ("PER", "LOC", "ORG")}
TRAIN, POOL, TOP = 1000, 500, 100


def main() -> None:
    corpora = {}
    for genre, path in GENRES.items():
        shuffled = Random(0).sample(sentences(path), TRAIN + POOL)
        corpora[genre] = [Record.from_words(s.words, s.relabelled(TYPES).spans) for s in shuffled]
    wikipedia, tweets = corpora.values()
    pool = [*wikipedia[TRAIN:], *tweets[TRAIN:]]
    trainings = {
        "Wikipedia": wikipedia[:TRAIN],
        "both": [*wikipedia[: TRAIN // 2], *tweets[: TRAIN // 2]],
        "tweets": tweets[:TRAIN],
    }
    header("trained on", f"tweets among the {TOP} of highest MNLP")
    for name, records in trainings.items():
        with TemporaryDirectory() as folder:
            metal.write(records, path := f"{folder}/train.jsonl")
            settings = (
                f"data.train={path}",
                "data.dev=[]",
                "train.epochs=8",
                "wandb.mode=disabled",
            )
            metal.train("bionlp", settings, out=Path(folder, "tagger"))
            picks = metal.Tagger.load(Path(folder, "tagger")).select(pool, count=TOP)
        row(name, sum(pick.fields["record"] >= POOL for pick in picks))


if __name__ == "__main__":
    main()
