import csv
import json
from pathlib import Path

import pytest

from episodes.scoring.spans import Counts, Scores
from episodes.text.sentences import Span
from metal.quality.comparison import Comparison


def run(*right):
    """Episodes of ten mentions and ten guesses, with so many right."""
    scores, gold = Scores(), [Span(at, at + 1, "a") for at in range(10)]
    for count in right:
        scores.add([(gold, [Span(at, at + 1, "ab"[at >= count]) for at in range(10)])])
    assert scores.units[0] == Counts(right[0], 10, 10)
    return [scores]


def test_a_difference_is_paired_by_episode_and_by_seed():
    runs = {"a": [run(1, 4, 7)], "b": [run(2, 5, 8)], "c": [run(2, 5, 8), run(4, 7, 10)]}
    found = Comparison(["file"], runs)
    assert (found.f1("b").value, found.f1("b").margin) == pytest.approx((50, 74.52), abs=0.01)
    assert vars(found.difference("b")) == pytest.approx({"value": 10, "margin": 0}, abs=1e-6)
    assert vars(found.difference("c")) == pytest.approx({"value": 20, "margin": 127.06}, abs=0.01)
    assert Comparison(["file"], {"a": [run(3)]}).cells()[1] == [["a", "1", "30.0"]]


def test_names_stay_text_in_each_table():
    found = Comparison(["f"], {"=a|b": [run(1, 2)], "c_d & 5%": [run(3, 4)]})
    assert r"| =a\|b | 1 |" in found.table()
    assert r"c\_d \& 5\% & 1 & 35.0 $\pm$ 63.5 & +20.0 $\pm$ 0.0 \\" in found.table("latex")
    first, second = csv.DictReader(found.table("csv").splitlines())
    assert (first["method"], float(second["difference"])) == ("'=a|b", 20)


def test_the_command_trains_each_recipe_once(cli, train, demo):
    cli(
        "episodes",
        demo.folder / "pool.jsonl",
        "--ways=2",
        "--shots=1",
        "--count=4",
        "--out=e.jsonl",
    )
    recipe = (demo.recipe, "train.steps=2", "network.width=8")
    command = ("compare", train(), *recipe, "--episodes=e.jsonl", "--seeds=2", "--no-wandb")
    model, short = json.loads(cli(*command, "--json").out).values()
    alone = json.loads(cli("evaluate", train(), "--episodes=e.jsonl", "--json").out)
    assert model["f1"] == pytest.approx(alone["f1"])
    assert (model["seeds"], short["seeds"]) == (1, 2)
    assert short["difference"] == pytest.approx(short["f1"] - model["f1"])
    assert cli(*command, "--out=table.tex").err.count("already") == 2
    assert Path("table.tex").read_text("utf-8").startswith(r"\begin{tabular}")
    for more, cause in [
        (("no-such",), "no config file"),
        (("bionlp",), "cannot adapt"),
        ((train(),), "listed twice"),
        (("--to=word",), "table format"),
    ]:
        assert cause in cli(*command, *more, status=2).err
