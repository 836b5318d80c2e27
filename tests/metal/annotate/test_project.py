import re
import sqlite3
import time
from contextlib import closing

import pytest
import torch

import metal
from episodes import InputError, Scores


def label(project, demo, count):
    gold = {record.text: record.spans for record in demo.pool}
    for _ in range(count):
        draft = project.next()
        project.answer(draft, gold[draft.record.text])


def test_the_loop_learns_and_never_repeats_a_sentence(start, demo):
    with start() as project:
        before = project.tagger().evaluate(demo.test).f1
        label(project, demo, 14)
        project.skip(skipped := project.next())
        assert project.next().record.text != skipped.record.text
        assert len({record.text for record in project.labelled()}) == 14
        assert project.tagger().evaluate(demo.test).f1 > before + 10
        deadline = time.monotonic() + 120
        while not project.status()["is_settled"] and time.monotonic() < deadline:
            time.sleep(0.05)
        status = project.status()
    assert (status["encoded"], status["skipped"], status["is_current"]) == (64, 1, True)
    assert 0 < status["curve"][-1]["f1"] <= 100


def test_the_loop_ends_with_the_pool(start):
    with start(["Take aspirin.", "TAKE aspirin.", "她头痛。"]) as project:
        while draft := project.next():
            project.answer(draft)
        assert len(project.labelled()) == 2


def test_a_draft_has_candidates_and_the_text_around_it(start, demo):
    with start(["First line.", "Before it. Take 20 mg of omeprazole. After it."]) as project:
        project.add_labels(demo.pool[1:20])
        project.next()
        draft = project.draft(project.search("OMEPRAZOLE")[0])
    assert (draft.before.strip(), draft.after.strip()) == ("Before it.", "After it.")
    assert "omeprazole" in [span.text for span in draft.record.spans]
    assert torch.tensor(draft.type_log_probs).shape == (len(draft.words), len(demo.types))
    taken = {(span.start, span.end) for span in draft.record.spans}
    assert taken.isdisjoint((span.start, span.end) for span in draft.candidates)


def test_a_changed_pool_moves_no_label(start, demo, tmp_path):
    with start() as project:
        label(project, demo, 3)
        before = project.labelled()
    with start(["Something new.", *(one.text for one in before[1:])][::-1]) as project:
        assert project.labelled() == before
        assert project.next().record.text == "Something new."
    assert metal.Project(tmp_path / "project").labelled() == before


def test_undo_brings_back_the_answer_before(start):
    with start() as project:
        draft = project.draft("Take aspirin 😀 now")
        project.answer(draft, [(5, 12, "drug")])
        project.answer(draft, [(15, 18, "dose")])
        assert project.undo().spans[0].text == "now"
        assert project.labelled()[0].spans[0].text == "aspirin"
        assert project.undo()
        assert (project.labelled(), project.undo()) == ([], None)
        for spans, cause in [([(0, 99, "drug")], "outside the text"), ([(0, 4, "x")], "no type")]:
            with pytest.raises(InputError, match=cause):
                project.answer(draft, spans)


def test_a_renamed_type_keeps_its_labels_and_does_not_come_back(start):
    with start() as project:
        project.answer(project.draft("Take aspirin"), [(5, 12, "drug")])
        project.change_type("drug", "药物", "a medicine")
        with pytest.raises(InputError, match="already a type"):
            project.add_type("DOSE")
    with start() as project:
        assert project.labelled()[0].spans[0].label == "药物"
        assert project.tagger().types == ("药物", "dose", "symptom")


def test_earlier_answers_are_no_negatives_for_a_new_type(start, model, demo, tmp_path):
    with start(types="drug,dose") as project:
        for record in demo.pool[:30]:
            spans = [span for span in record.spans if span.label != "symptom"]
            project.answer(project.draft(record.text), spans)
        project.add_type("symptom")
        project.add_labels(demo.pool[30:38])
        metal.write(project.labelled(), tmp_path / "labels.jsonl")
        project.answer(project.draft(demo.pool[0].text))
        assert [bool(one.unchecked) for one in project.labelled()] == [True] * 29 + [False] * 9
    exported = metal.read(tmp_path / "labels.jsonl")
    misread = [{"text": one.text, "spans": one.to_json()["spans"]} for one in exported]
    aware, unaware = (
        model.adapt(labels).evaluate(demo.test).scores.per_type["symptom"].recall
        for labels in (exported, misread)
    )
    assert aware > unaware + 15


@pytest.mark.slow
def test_adding_a_type_leaves_the_others_as_good_as_they_were(data_folder, tmp_path):
    pool, dev = (
        metal.read(data_folder / f"field/lab-protocols/{n}.jsonl") for n in ("pool", "dev")
    )
    old = ["reagent", "action"]

    def only(types, record):
        return [span for span in record.spans if span.label in types]

    def f1_of_the_old(project):
        scores = Scores()
        pairs = zip(dev, project.tagger().tag(dev), strict=True)
        scores.add((only(old, gold), only(old, found)) for gold, found in pairs)
        return scores.f1

    with metal.Project(tmp_path, pool[:33], old, model="en-small") as project:
        for record in pool[:30]:
            project.save(record.with_spans(only(old, record)))
        before = f1_of_the_old(project)
        project.add_type("device")
        at_once = f1_of_the_old(project)
        for record in pool[30:33]:
            project.save(record.with_spans(only([*old, "device"], record)))
        assert min(at_once, f1_of_the_old(project)) > before - 2 > 50


def test_an_import_adds_types_and_never_overwrites_or_repeats(start):
    rows = [{"text": "Take aspirin", "spans": [[0, 4, "verb"]]}]
    rows += [{"text": "Take two", "spans": [[5, 8, "DOSE"]]}, {"text": "Unlabelled"}]
    with start() as project:
        project.answer(project.draft("Take aspirin"), [(5, 12, "drug")])
        assert (project.add_labels(rows), project.add_labels(rows)) == (1, 0)
        first, second = project.labelled()
    assert (first.spans[0].label, first.unchecked) == ("drug", {"verb"})
    assert (second.spans[0].label, second.unchecked) == ("dose", {"drug", "symptom"})


def test_a_project_is_exported_from_the_command_line(start, cli, demo, tmp_path):
    with start() as project:
        assert "no labels yet" in cli("export", "project", status=2).err
        project.add_labels(demo.pool[:12])
    cli("export", "project", "--out=labels.conll", "--tagger=tagger")
    assert len(metal.read("labels.conll")) == 12
    assert metal.load("tagger").evaluate(demo.test).f1 > 40
    assert "is not a project" in cli("export", "tagger", status=2).err
    with sqlite3.connect(tmp_path / "project/project.sqlite") as db:
        db.execute("PRAGMA user_version = 99")
    assert "upgrade MetaL" in cli("export", "project", status=2).err


def test_a_skip_keeps_the_labels_that_a_sentence_has(start):
    with start() as project:
        project.answer(project.draft("Take aspirin"), [(5, 12, "drug")])
        assert project.skip(project.draft("Take aspirin")) == "kept"
        assert project.labelled()[0].spans[0].text == "aspirin"


@pytest.mark.parametrize("before", ["", "It is late. "])
def test_imported_labels_give_way_only_once_they_have_been_seen(start, before):
    text, at = "Take aspirin now.", len(before)
    with start([text]) as project:
        stale = project.next()
        project.add_labels([{"text": before + text, "spans": [[at + 13, at + 16, "dose"]]}])
        imported = project.labelled()
        assert (project.answer(stale), project.labelled(), project.next()) == (
            "kept",
            imported,
            None,
        )
        shown = project.draft(text)
        assert [span.text for span in shown.record.spans] == ["now"]
        assert project.answer(shown, [(5, 12, "drug")]) == "saved"
        assert project.tagger().support == {"drug": 1, "dose": 0, "symptom": 0}


def test_an_import_is_all_or_nothing_and_says_what_it_left_out(start, caplog):
    rows = [{"text": f"Take pill {n}", "spans": [[5, 9, f"type {n}"]]} for n in range(250)]
    with start() as project:
        before = project.store.snapshot()
        with pytest.raises(InputError, match="at most 200 types"):
            project.add_labels(rows)
        assert project.store.snapshot() is before
        assert project.add_labels(rows[:1]) == 1
        assert project.add_labels([*rows[:2], rows[1], "Unlabelled"]) == 1
    for cause in ("have no labels", "has labels for already", "comes again later"):
        assert re.search(f"Left out of the import: 1 records .*{cause}", caplog.text)


@pytest.mark.parametrize(
    "damage",
    ["record = '{'", "record = x'ff00'", "spans = '[[0, 4, 77]]'", "spans = '[[0, 999, 1]]'"],
)
def test_a_damaged_answer_is_named_and_the_rest_are_exported(start, cli, demo, tmp_path, damage):
    with start() as project:
        project.add_labels(demo.pool[:3])
    with closing(sqlite3.connect(tmp_path / "project/project.sqlite")) as db, db:
        db.execute(f"UPDATE answers SET {damage} WHERE id = 2")
    assert "answer 2 is damaged" in cli("export", "project", "--out=labels.jsonl").err
    assert [one.text for one in metal.read("labels.jsonl")] == [one.text for one in demo.pool[:3:2]]


def test_a_project_in_an_existing_folder_is_private(start, tmp_path):
    (tmp_path / "project").mkdir(0o755)
    assert start().store.path.stat().st_mode & 0o777 == 0o600
