import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import metal
from episodes import InputError, Record, Span, labelled_sentences
from episodes.scoring.spans import Counts
from metal.quality.advice import expected_gain
from metal.quality.estimate import Example, cross_validate
from metal.quality.projection import Candidates, projected

FRAMES = [
    "please send {} to our branch before the weekend",
    "we found {} under an old pile of letters",
    "nobody here has heard of {} until last spring",
    "that lorry carried {} across three borders overnight",
    "his aunt keeps {} beside her kitchen window",
    "customs officers seized {} at dawn on Monday",
]


def record(frame, name, **fields):
    at = frame.index("{}")
    return Record(frame.format(name), fields=fields).with_spans([Span(at, at + len(name), "item")])


def folds(records):
    """Return the texts that each fold learned from, and those that it was scored on."""
    found = []

    def learn(support):
        found.append(({" ".join(one.words) for one in support}, held := set()))
        tagger = SimpleNamespace(thresholds={}, with_thresholds=lambda _: tagger)
        tagger.compared = lambda texts: [held.add(t.text) or (t, ()) for t in texts]
        return tagger

    pairs = enumerate(zip(labelled_sentences(records), records, strict=True))
    cross_validate([Example(*pair, at, 0) for at, pair in pairs], ["item"], learn)
    return found


def test_near_duplicates_are_held_out_together():
    records = [record(frame, name) for frame in FRAMES for name in ("tea", "salt", "tea")]
    found = folds(records)
    assert sorted(text for _, held in found for text in held) == sorted({r.text for r in records})
    for learned, held in found:
        assert {text[:6] for text in learned}.isdisjoint(text[:6] for text in held)
        assert len(learned | held) == 12


def test_documents_are_held_out_together_and_lose_what_they_share():
    own = [record(f"{doc} {word} {{}}", "tea", doc=doc) for doc in "abcde" for word in "xy"]
    shared = [record(FRAMES[0], doc, doc=doc) for doc in "ab"]
    for learned, held in folds([*own, *shared]):
        [doc] = {text[0] for text in held if len(text) < 9}
        assert not any(text.startswith(f"{doc} ") for text in learned)
        assert any(text.startswith("please") for text in learned) == (doc not in "ab")


def test_names_from_a_list_are_learned_from_and_not_scored():
    names = {"tea", "brown salt"}
    for learned, held in folds(
        [*(record(f, "rice") for f in FRAMES), *(record("{}", n) for n in names)]
    ):
        assert names <= learned
        assert names.isdisjoint(held)


def test_copies_do_not_raise_the_estimate(model, demo):
    support = demo.pool[:12]
    copies = [replace(one, text=f"{one.text} {word}") for one in support for word in ("so", "yes")]
    plain, copied = (model.estimate(one, tuned=False).scores for one in (support, copies))
    assert copied.f1 == pytest.approx(plain.f1, abs=12)
    assert copied.f1_interval[1] - copied.f1_interval[0] > 10


def test_the_estimate_is_near_the_score_on_new_text(model, demo):
    true = model.adapt(demo.pool[:40]).evaluate(demo.test).f1
    assert model.estimate(demo.pool[:40]).scores.f1 == pytest.approx(true, abs=15)


def test_a_slip_in_the_labels_is_listed_with_its_place(demo):
    records = list(demo.pool[:40])
    slipped = next(one for one in records[5:] if any(s.label == "dose" for s in one.spans))
    at, dose = records.index(slipped), next(s for s in slipped.spans if s.label == "dose")
    records[at] = slipped.relabelled({"dose": "drug"})
    mistakes = metal.load("en-small").estimate(records, tuned=False).probable_mistakes
    rows = [one.to_json() for one in mistakes]
    wanted = {"record": at, "kind": "wrong type", "found_type": "dose", "found_start": dose.start}
    assert any(wanted.items() <= row.items() for row in rows[:3])
    assert len(rows) < 6


def test_a_goal_sets_the_threshold(model, demo):
    support = demo.pool[:24]
    wide, narrow = (
        model.adapt(support, tuned=False, **{one: 97}) for one in ("recall", "precision")
    )
    assert wide.thresholds["drug"] < narrow.thresholds["drug"]
    found, sure = (one.evaluate(demo.test).scores.pooled for one in (wide, narrow))
    assert found.recall > sure.recall
    assert found.precision < sure.precision
    with pytest.raises(InputError, match="a recall or a precision"):
        model.adapt(support, recall=90, precision=90)
    with pytest.raises(InputError, match="needs two different labelled sentences"):
        model.adapt((), demo.types, recall=90)


def test_adapt_prints_its_estimate_and_the_types_in_need(cli, train, demo):
    metal.write(demo.pool[:12], "labels.jsonl")
    command = ("adapt", "labels.jsonl", "--model", train(), "--types=drug,route", "--out=t")
    printed = cli(*command, "--no-tuning")
    assert "Cross-validated F1" in printed.out
    assert "Label more examples of: route" in printed.out
    assert printed.err.count("count as O") == 1
    assert cli(*command, "--no-estimate").out == ""
    found = json.loads(cli(*command, "--no-tuning", "--json", "--recall=0.5").out)
    low, high = found["estimate"]["f1_interval"]
    assert low < found["estimate"]["f1"] <= high
    assert found["estimate"]["per_type"]["drug"]["recall"] >= 50
    assert metal.load("t").thresholds["drug"] == found["threshold"]
    assert "percentage" in cli(*command, "--recall=900", status=2).err
    metal.write(demo.pool[:1], "labels.jsonl")
    assert "Too few sentences" in cli(*command).out
    assert json.loads(cli(*command, "--json").out)["estimate"] is None


def drawn(hard_share, seed):
    """Return scores that overstate their chances, and the true counts at a threshold of 0.3."""
    random = np.random.default_rng(seed)
    is_hard = random.random(4000) < hard_share
    scores = np.where(is_hard, random.uniform(0.02, 0.7, 4000), random.uniform(0.9, 1, 4000))
    is_true, found = random.random(4000) < 0.85 * scores, scores > 0.3
    counts = Counts((is_true & found).sum(), found.sum(), is_true.sum())
    return counts, Candidates(np.full(4000, "item"), scores, np.full(4000, 0.3))


def test_scores_on_hard_cases_are_corrected_for_an_easier_pool():
    (counts, held), (truth, pool) = drawn(0.8, 0), drawn(0.2, 1)
    assert truth.f1 - counts.f1 > 15
    assert projected(counts, held, pool).f1 == pytest.approx(truth.f1, abs=3)
    assert projected(counts, held, held).f1 == pytest.approx(counts.f1, abs=0.1)


def test_a_pool_changes_the_estimate_by_its_text_alone(cli, train, model, demo):
    labelled = demo.pool[:12]
    wrong = [one.with_spans([Span(1, 5, "dose")]) for one in demo.test]
    pools = (demo.test, wrong, None, labelled)
    right, mislabelled, without, spent = (
        model.estimate(labelled, pool=one, tuned=False).to_json()["estimate"] for one in pools
    )
    assert right == mislabelled != without == spent
    assert (right["of"], without["of"]) == ("pool", "support")
    assert right["f1_interval"][0] < right["f1"] < right["f1_interval"][1]
    metal.write(labelled, "labels.jsonl")
    command = ("adapt", "labels.jsonl", "--model", train(), "--out=t", "--no-tuning", "--pool")
    printed = cli(*command, demo.folder / "test.jsonl").out
    assert f"F1 on the pool {right['f1']:.1f}" in printed
    assert "The next 20 sentences should bring" in printed
    assert "missing.txt" in cli(*command, "missing.txt", status=2).err


def test_more_labels_bring_less_as_they_grow_and_as_errors_run_out():
    assert expected_gain(60, 10) > expected_gain(60, 100) > expected_gain(90, 100) > 0
    assert expected_gain(100, 1) == 0
