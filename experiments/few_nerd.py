"""Few-NERD INTER: the `few-nerd` recipe on all test episodes, over three seeds."""

import argparse

from common import after_general_corpora, data, header, over_seeds, row, trained, with_mean

import metal
from episodes import Episode

SHAPES = {"5_1": "5-way 1~2", "5_5": "5-way 5~10", "10_1": "10-way 1~2", "10_5": "10-way 5~10"}


def test_episodes() -> list[list[Episode]]:
    return [metal.read_episodes(data(f"few-nerd/episodes/test_{one}.jsonl.gz")) for one in SHAPES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--general", action="store_true", help="start from general corpora")
    given, files, runs = parser.parse_args(), test_episodes(), []
    header("", *SHAPES.values(), "mean", "calibration error")
    for seed in range(given.seeds):
        model = (after_general_corpora if given.general else trained)("few-nerd", f"seed={seed}")
        scores = [model.evaluate(episodes).scores for episodes in files]
        calibration = with_mean(one.calibration_error for one in scores)[-1]
        runs.append([*with_mean(one.f1 for one in scores), calibration])
        row(f"seed {seed}", *runs[-1])
    row("`few-nerd`", *over_seeds(runs))


if __name__ == "__main__":
    main()
