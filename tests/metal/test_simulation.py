import json
from pathlib import Path

import pytest

import metal
from episodes import InputError
from metal.simulation.curves import Curves, Point


def curves(**lines):
    points = [
        Point(name, run, budget, budget, f1 + run)
        for name, scores in lines.items()
        for run in range(2)
        for budget, f1 in zip((100, 200, 400), scores, strict=True)
    ]
    return Curves(points, [["a"]] * 2, [])


def test_words_to_match_random_are_read_off_the_mean_curve():
    found = curves(random=(10, 20, 30), between=(20, 25, 45), at_once=(31, 0, 0), never=(1, 2, 29))
    assert list(map(found.words_to_match, found.strategies)) == [400, 250, 100, None]
    assert found.words_interval("between") == (250, 250)
    assert curves(bald=(1, 2, 3)).words_to_match("bald") is None


def test_strategies_get_the_same_tasks_and_ceilings_and_never_see_gold_or_test_text(model, demo):
    met = []

    def spy(view):
        met.extend(view.sentences)
        return view.lengths

    pool = [*demo.pool, *demo.test]
    found = metal.simulate(
        model, pool, demo.test, ["random", spy], [30, 60], ways=2, tasks=3, step=20
    )
    runs = [(one.strategy, one.run, one.budget) for one in found.points]
    assert runs == [(s, r, b) for r in range(3) for s in ("random", "spy") for b in (30, 60)]
    assert all(one.budget - 8 < one.words <= one.budget for one in found.points)
    assert len({frozenset(types) for types in found.types}) > 1
    assert met
    assert not any(one.spans for one in met)
    assert {one.key for one in met}.isdisjoint("".join(r.text.lower().split()) for r in demo.test)


def test_a_simulation_scores_what_a_user_would_get(train, demo):
    model = metal.load(train(), exact=True)
    [point] = metal.simulate(model, demo.pool, demo.test, ["mnlp"], [80]).points
    picks = model.select(demo.pool, demo.types, words=80, strategy="mnlp")
    tagger = model.adapt([demo.pool[pick.fields["record"]] for pick in picks], demo.types)
    assert point.f1 == pytest.approx(tagger.evaluate(demo.test).f1, abs=1.5)


def test_the_long_loop_trains_a_supervised_tagger_from_nothing(demo):
    recipe = metal.load_config("bionlp", ["network.width=16", "train.batch_words=60"])
    found = metal.simulate(recipe, demo.pool, demo.test, ["disagreement"], [40, 600])
    early, late = (point.f1 for point in found.points)
    assert late > early + 15
    with pytest.raises(InputError, match="supervised"):
        metal.simulate(metal.load_config("few-nerd"), demo.pool, demo.test)


def test_the_command_prints_a_table_or_json_and_draws_the_curves(cli, train, demo):
    command = ("simulate", demo.folder / "pool.jsonl", "--test", demo.folder / "test.jsonl")
    command += ("--model", train(), "--words=40,80", "--seeds=2", "--no-tuning")
    assert "±" in cli(*command, "--plot=curves.svg").out
    assert "Labelled words" in Path("curves.svg").read_text("utf-8")
    summary = json.loads(cli(*command, "--json").out)
    assert (summary["words"], list(summary["strategies"])) == ([40, 80], ["random", "bald"])
    for option, cause in [
        ("--words=many", "--words takes"),
        ("--plot=curves.doc", "picture format"),
        ("--strategies=mnpl", "did you mean 'mnlp'"),
        ("--ways=9", "cannot draw 9"),
        ("--tasks=2", "give ways"),
    ]:
        assert cause in cli(*command, option, status=2).err
