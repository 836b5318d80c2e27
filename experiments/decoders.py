"""How the LSTM's and the CRF's times grow with the number of types, on the same sentences."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from common import header, row, sentences
from supervised import epoch_seconds

import metal
from episodes import Record
from episodes.sentences import count_types

TYPES, SENTENCES = (4, 18, 66), 1000
DECODERS = ("lstm", "crf")


def tagging_seconds(folder: Path, texts: list[Record], *overrides: str) -> float:
    settings = ("train.epochs=1", "data.dev=[]", "wandb.mode=disabled", *overrides)
    metal.train("bionlp", settings, out=folder)
    tagger = metal.Tagger.load(folder)
    tagger.tag(texts[:10])
    started = time.perf_counter()
    tagger.tag(texts)
    return time.perf_counter() - started


def main() -> None:
    corpus = sentences("few-nerd/all-types.txt")
    names = sorted(count_types(corpus))
    firsts = {span.label: one for one in reversed(corpus) for span in one.spans}
    corpus = list(dict.fromkeys([*firsts.values(), *corpus]))[:SENTENCES]
    header("types", *(f"{job}, {name}" for job in ("epoch", "tagging") for name in DECODERS))
    for count in TYPES:
        merged = {name: f"type{at * count // len(names)}" for at, name in enumerate(names)}
        records = [Record.from_words(one.words, one.relabelled(merged).spans) for one in corpus]
        with TemporaryDirectory() as scratch:
            path = Path(scratch, "corpus.jsonl")
            metal.write(records, path)
            runs = [(f"data.train={path}", f"network.decoder={name}") for name in DECODERS]
            epochs = [epoch_seconds("bionlp", *one) for one in runs]
            tagging = [tagging_seconds(Path(scratch, "tagger"), records, *one) for one in runs]
        row(count, *(f"{seconds:.2f}" for seconds in (*epochs, *tagging)))


if __name__ == "__main__":
    main()
