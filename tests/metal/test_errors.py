"""`evaluate --errors`, and thresholds."""

import json
from pathlib import Path

import pytest

import metal
from episodes import InputError, Span
from metal.inference.documents import with_repeated_names


def scores(records):
    return [(span.label, span.score) for one in records for span in one.spans]


def test_a_threshold_holds_for_all_types_or_for_one(tagger, demo, tmp_path):
    usual, low = tagger.tag(demo.test), tagger.with_thresholds(0.02)
    assert len(scores(low.tag(demo.test))) > len(scores(usual))
    low.with_thresholds({"DRUG": 1}).save(tmp_path)
    found = scores(metal.load(tmp_path).tag(demo.test))
    assert {label for label, _ in found} == {"dose", "symptom"}
    assert min(score for _, score in found) < tagger.thresholds["dose"]
    assert tagger.tag(demo.test) == usual
    for wrong, cause in (({"drugs": 0.5}, "did you mean 'drug'"), (50, "from 0.01 to 1, not 50")):
        with pytest.raises(InputError, match=cause):
            tagger.with_thresholds(wrong)


def test_a_repeated_name_must_pass_the_threshold_too():
    found = [Span(0, 4, "city", 0.9)]
    counts = [len(with_repeated_names("Graz, Graz", found, {"city": one})) for one in (0.7, 0.8)]
    assert counts == [2, 1]


def test_the_curve_is_what_each_threshold_gives(tagger, demo):
    curve = tagger.evaluate(demo.test, errors=True).errors.curve
    for threshold in (0.1, 0.6):
        true = tagger.with_thresholds(threshold).evaluate(demo.test).f1
        assert curve[threshold].f1 == pytest.approx(true, abs=2)


def test_the_commands(cli, tagger_folder, demo):
    metal.write([demo.test[0].unlabelled(), *demo.pool[:2], *demo.test], "gold.jsonl")
    command = ("evaluate", tagger_folder, "--data=gold.jsonl", "--threshold=0.9")
    printed = cli(*command, "--errors=errors.jsonl", "--json")
    assert "adapted on 2 of these sentences" in printed.err
    rows = list(map(json.loads, Path("errors.jsonl").read_text("utf-8").splitlines()))
    result = json.loads(printed.out)
    missed = [row for row in rows if row["labelled_type"]]
    assert len(missed) == round(result["gold"] * (1 - result["recall"] / 100)) > 0
    records = metal.read("gold.jsonl")
    for row in missed:
        text = records[row["record"]].text
        assert text[row["labelled_start"] : row["labelled_end"]] == row["labelled_text"]
    cli(*command, "--errors=errors.html")
    assert "adapted on 2 of these sentences" in Path("errors.html").read_text("utf-8")
    assert "end the name in" in cli(*command, "--errors=errors.pdf", status=2).err
    assert "also an input" in cli(*command, "--errors=gold.jsonl", status=2).err

    tag = ("tag", tagger_folder, "gold.jsonl", "--out=found.jsonl")
    cli(*tag, "--threshold=Dose=0.1,symptom=0.1", "--threshold=1")
    assert {label for label, _ in scores(metal.read("found.jsonl"))} == {"dose", "symptom"}
    assert "TYPE=0.5" in cli(*tag, "--threshold=high", status=2).err
