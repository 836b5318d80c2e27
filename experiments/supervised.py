"""Full supervision on BioNLP13CG: F1 of two architectures, and their time for an epoch."""

import time
from tempfile import TemporaryDirectory

from common import data, header, row, run

import metal

RECIPES = {"CNN-CNN-LSTM": "bionlp", "BiLSTM-BiLSTM-CRF": "bionlp-bilstm-crf"}


def training_seconds(recipe: str, epochs: int, *overrides: str) -> float:
    settings = (f"train.epochs={epochs}", "data.dev=[]", "wandb.mode=disabled", *overrides)
    with TemporaryDirectory() as folder:
        started = time.process_time()
        metal.train(recipe, settings, out=folder)
        return time.process_time() - started


def epoch_seconds(recipe: str, *overrides: str) -> float:
    """Processor time: the difference between two runs, which leaves out loading and saving."""
    training_seconds(recipe, 1, *overrides)  # the first run in a process is slower
    return (training_seconds(recipe, 3, *overrides) - training_seconds(recipe, 1, *overrides)) / 2


def main() -> None:
    test = metal.read(data("bionlp13cg/test.tsv"))
    header("", "dev F1", "test F1", "seconds an epoch")
    for name, recipe in RECIPES.items():
        tagger = metal.Tagger.load(run(recipe))
        row(name, tagger.history.dev_f1, tagger.evaluate(test).f1, epoch_seconds(recipe))


if __name__ == "__main__":
    main()
