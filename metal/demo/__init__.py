"""The whole loop on a built-in corpus, through the public API."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

import metal
from episodes.formats import terminal

FOLDER = Path(__file__).parent
TYPES = ("drug", "dose", "symptom")
_ROUNDS, _SENTENCES_PER_ROUND, _EXAMPLES = 3, 4, 6


def run(out: str | None = None, device: str = "auto") -> None:
    console = Console(highlight=False, markup=False)
    with TemporaryDirectory() as scratch:
        folder = Path(out or scratch)
        console.print(
            "1. Meta-train on everyday types: city, food, quantity and others", style="bold"
        )
        unfinished = (folder / "model.checkpoint").exists()
        metal.train(FOLDER / "recipe.yaml", out=folder / "model", resume=unfinished, device=device)
        model = metal.Model.load(folder / "model", device)

        pool, test = metal.read(FOLDER / "pool.jsonl"), metal.read(FOLDER / "test.jsonl")
        labelled: list[metal.Record] = []
        console.print(f"\n2. Learn new types: {', '.join(TYPES)}", style="bold")
        tagger = model.adapt(types=TYPES)
        console.print(f"F1 from the names alone: {tagger.evaluate(test).f1:.1f}")
        for number in range(1, _ROUNDS + 1):
            picks = model.select(pool, TYPES, labelled, count=_SENTENCES_PER_ROUND)
            # The corpus's own labels stand in for a person's.
            answers = [pool[pick.fields["record"]] for pick in picks]
            labelled += answers
            console.print(f"\nRound {number}: BALD chose these sentences to label")
            terminal.show(answers, console)
            tagger = model.adapt(labelled, TYPES)
            console.print(
                f"F1 on new types with {len(labelled)} sentences: {tagger.evaluate(test).f1:.1f}"
            )

        console.print("\n3. Tag text that it has never seen", style="bold")
        terminal.show(tagger.tag(test[:_EXAMPLES]), console)
        if out:
            tagger.save(folder / "tagger")
            for name in ("pool.jsonl", "test.jsonl"):
                if not (folder / name).exists():
                    shutil.copyfile(FOLDER / name, folder / name)
            console.print(f"\nThe model, the tagger and the data are in {folder}")
