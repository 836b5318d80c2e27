"""Few-NERD INTER on all test episodes: `few-nerd`, or the same after general corpora."""

import argparse

from common import data, run

import metal
from episodes import Episode

SHAPES = {"5_1": "5-way 1~2", "5_5": "5-way 5~10", "10_1": "10-way 1~2", "10_5": "10-way 5~10"}


def test_episodes() -> dict[str, list[Episode]]:
    files = {title: data(f"few-nerd/episodes/test_{one}.jsonl.gz") for one, title in SHAPES.items()}
    return {title: metal.read_episodes(path) for title, path in files.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--general", action="store_true", help="start from general corpora")
    given = parser.parse_args()
    recipe = ("few-nerd-general", f"train.start={run('held-out')}") if given.general else "few-nerd"
    print(metal.compare([recipe], test_episodes(), seeds=given.seeds).table())


if __name__ == "__main__":
    main()
