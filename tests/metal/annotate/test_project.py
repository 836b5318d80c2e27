import sqlite3
import time

import pytest
import torch

import metal
from episodes import InputError, Sentence, Span
from metal.network.support import Support


@pytest.fixture
def start(train, demo, tmp_path):
    def started(pool=demo.pool, types=demo.types):
        return metal.Project(tmp_path / "project", pool, types, model=train())

    return started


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
    assert torch.tensor(draft.leanings).shape == (len(draft.words), len(demo.types))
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


def test_only_the_mentions_of_a_partly_checked_sentence_count(model):
    partly = Sentence(("a", "b"), (Span(1, 2, "x"),), unchecked=frozenset("y"))
    weights = [
        Support.of([partly], dict.fromkeys(types, ""), model.vectors).word_weights()[-2:].tolist()
        for types in ("xy", "xz")
    ]
    assert weights == [[0, 1], [1, 1]]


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
