"""How the LSTM's and the CRF's times grow with the number of types, under the same CNNs."""

import time
from collections.abc import Callable, Sequence

import torch
from common import header, row, sentences

import metal
from episodes import Sentence
from episodes.text.sentences import count_types
from metal.encoders.vectors import WordVectors
from metal.inference.decoding import Decoding
from metal.inference.extractor import Extractor
from metal.learners import fresh_learner
from metal.network.labels import Labels
from metal.runtime.batching import by_words

TYPES, SENTENCES, DECODERS = (4, 18, 66), 400, ("lstm", "crf")


def seconds(work: Callable[[], object]) -> float:
    """Processor time, the least of three tries."""
    tries = []
    for _ in range(3):
        started = time.process_time()
        work()
        tries.append(time.process_time() - started)
    return min(tries)


def times(
    decoder: str, corpus: Sequence[Sentence], types: Sequence[str], vectors: WordVectors
) -> list[float]:
    """Microseconds for each word, to train on it and to tag it."""
    config = metal.load_config("bionlp", [f"network.decoder={decoder}"])
    learner = fresh_learner(config, vectors, corpus, len(types))
    predictor = learner.restore({})
    parts = list(by_words(corpus, Sentence.length, config.train.batch_words))
    batches = list(map(vectors.batch, parts))

    def train() -> None:
        for part, batch in zip(parts, batches, strict=True):
            labels = Labels.of([one.spans for one in part], types, batch.layout)
            words = learner.train().network.read(batch)
            torch.autograd.backward(
                predictor.loss(words, labels, batch.layout, torch.ones(len(batch.gaps)))
            )

    @torch.no_grad()
    def tag() -> None:
        learner.eval()
        for batch in batches:
            extractor = Extractor(predictor, Decoding.of(types))
            extractor.decode(extractor.scores(learner.network.read(batch), batch.layout))

    return [1e6 * seconds(work) / sum(map(Sentence.length, corpus)) for work in (train, tag)]


def main() -> None:
    whole = sentences("few-nerd/all-types.txt")
    names, corpus = sorted(count_types(whole)), sorted(whole[:SENTENCES], key=Sentence.length)
    vectors = WordVectors(metal.load_config("bionlp").words, torch.device("cpu"))
    header("types", *(f"{name}, {job}" for name in DECODERS for job in ("training", "tagging")))
    for count in TYPES:
        merged = {name: str(at * count // len(names)) for at, name in enumerate(names)}
        task = [one.relabelled(merged) for one in corpus], sorted(set(merged.values()))
        row(count, *(round(one) for name in DECODERS for one in times(name, *task, vectors)))


if __name__ == "__main__":
    main()
