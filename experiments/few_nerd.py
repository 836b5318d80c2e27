"""The Few-NERD table of docs/results.md. Trains whichever model is not in --models yet."""

import argparse
import os
from pathlib import Path
from statistics import fmean

import metal

RECIPES = ("few-nerd", "few-nerd-maml", "few-nerd-static")
SHAPES = ("5_1", "5_5", "10_1", "10_5")


def report(name: str, model: metal.Model, data: Path) -> None:
    cells, scores = [], []
    for shape in SHAPES:
        episodes = metal.read_episodes(data / f"few-nerd/episodes/test_{shape}.jsonl.gz")
        result = model.evaluate(episodes)
        low, high = result.scores.f1_interval
        cells.append(f"{result.f1:.1f} ± {(high - low) / 2:.1f}")
        scores.append(result.f1)
    print(f"| {name} | {' | '.join(cells)} | {fmean(scores):.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="*", default=RECIPES)
    parser.add_argument("--models", type=Path, default=Path("runs"))
    arguments = parser.parse_args()
    data = Path(os.environ.get("METAL_DATA") or parser.error("set METAL_DATA"))
    print(f"| | {' | '.join(SHAPES)} | mean |")
    for recipe in arguments.recipes:
        folder = arguments.models / recipe
        if not folder.exists():
            metal.train(recipe, out=folder, resume=True)
        model = metal.Model.load(folder)
        report(recipe, model, data)
        if model.config.learner.name == "maml":
            report(f"{recipe}, no inner steps", model.with_inner_steps(0), data)


if __name__ == "__main__":
    main()
