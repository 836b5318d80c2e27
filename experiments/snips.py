"""SNIPS: a model for each held-out domain, scored per episode at 1 and 5 shots."""

import argparse

from common import data, header, over_seeds, row, run, trained, with_mean

import metal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--general", action="store_true", help="start from general corpora")
    parser.add_argument("--start", metavar="MODEL", help="or from this model, such as en")
    given = parser.parse_args()
    seeds, start = range(given.seeds), given.start or (given.general and run("held-out"))
    recipe = ["snips-general", f"train.start={start}"] if start else ["snips"]
    files = {shots: sorted(data(f"snips/{shots}-shot").glob("fold*")) for shots in (1, 5)}
    header("", *(path.name.split("_")[1].split(".")[0] for path in files[1]), "mean")
    runs: dict[int, list[list[float]]] = {shots: [] for shots in files}
    for seed in seeds:
        models = [trained(*recipe, f"data.fold={fold}", f"seed={seed}") for fold in range(1, 8)]
        for shots, paths in files.items():
            pairs = zip(models, map(metal.read_episodes, paths), strict=True)
            scores = (model.evaluate(episodes).scores for model, episodes in pairs)
            runs[shots].append(with_mean(one.episode_mean_f1 for one in scores))
            row(f"{shots}-shot, seed {seed}", *runs[shots][-1])
    for shots, rows in runs.items():
        row(f"{shots}-shot", *over_seeds(rows))


if __name__ == "__main__":
    main()
