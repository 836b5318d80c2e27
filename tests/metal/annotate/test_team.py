import sqlite3
from contextlib import closing
from random import Random

import pytest

import metal
from episodes import InputError, Record, Span
from metal.annotate import queues

TEXT = "Take aspirin now."
DRUG, DOSE = Span(5, 12, "drug"), Span(13, 16, "dose")


def answer(project, name, *spans, text=TEXT, seen=None):
    return project.save(Record(text).with_spans(spans), labeller=name, seen=seen)


def labels(project):
    return [[(span.text, span.label) for span in one.spans] for one in project.labelled()]


def test_no_two_holders_get_one_sentence_until_a_lease_ends(start, demo, monkeypatch):
    with start(demo.pool[:12], overlap=0) as project:
        holders = [("Ann", "1"), ("Ann", "2"), ("Bo", "3")]
        for _ in range(3):
            drafts = [project.next(labeller=name, holder=tab) for name, tab in holders]
            for (name, _), draft in zip(holders, drafts, strict=True):
                assert project.save(draft.record, labeller=name) == "saved"
        assert len(project.labelled()) == 9
        for name, tab in holders:
            last = project.next(labeller=name, holder=tab).record.text
        assert project.next(labeller="Cy") is None
        monkeypatch.setattr(queues, "LEASE_SECONDS", -1)
        project.queues.hold("3", last)
        assert project.next(labeller="Cy").record.text == last


def test_a_share_goes_to_a_second_person_who_sees_nothing_of_the_first_answer(start, demo):
    with start(demo.pool[:30], overlap=0.3) as project:
        first = {}
        while draft := project.next(labeller="Ann"):
            first[draft.record.text] = draft.record.spans
            answer(project, "Ann", Span(0, 1, "dose"), text=draft.record.text)
        second = []
        while draft := project.next(labeller="Bo"):
            assert (draft.record.spans, draft.others) == (first[draft.record.text], {})
            second.append(project.save(draft.record, labeller="Bo"))
        assert (len(first), set(second)) == (30, {"disputed"})
        assert 4 <= len(second) <= 14
        assert project.next(labeller="Cy") is None


def test_skip_accept_and_undo_leave_the_work_of_others(start):
    project = start()
    answer(project, "Ann", DRUG)
    assert project.save(Record(TEXT), labeller="Bo") == "kept"
    assert project.undo(labeller="Bo") is None
    assert answer(project, "Bo", DOSE) == "disputed"
    assert labels(project) == [[("aspirin", "drug")]]
    assert project.undo(project.history("ann")[0].request, labeller="Bo") is None
    assert project.undo(labeller="ANN").spans[0].text == "aspirin"
    assert labels(project) == [[("now", "dose")]]


def test_a_review_settles_and_the_export_says_who_labelled_what(start, cli):
    with start() as project:
        answer(project, "Ann", DRUG, DOSE)
        answer(project, "Bo", DRUG)
        [item], [disputed] = project.review(), project.labelled()
        assert (item.reason, list(item.answers)) == ("disagreement", ["Ann", "Bo"])
        assert (disputed.fields["labelled_by"], disputed.fields["disputed"]) == (["Ann"], True)
        shown = project.draft(item.record, labeller="Cy")
        assert list(shown.others) == ["Ann", "Bo"]
        assert answer(project, "Cy", DRUG, seen=shown.answer) == "saved"
        assert project.review() == []
        agreement = project.agreement()
    assert {k: one["f1"] for k, one in agreement["per_type"].items()} == {"dose": 0, "drug": 100}
    cli("export", "project", "--out=labels.jsonl")
    [record] = metal.read("labels.jsonl")
    [other] = record.fields["other_answers"]
    assert (record.fields["labelled_by"], record.fields["reviewed_by"]) == (["Bo", "Cy"], "Cy")
    assert (len(record.spans), other["labelled_by"], len(other["spans"])) == (1, "Ann", 2)


def test_a_review_does_not_settle_an_answer_that_came_meanwhile(start):
    with start() as project:
        answer(project, "Ann", DRUG)
        shown = project.draft(TEXT, labeller="Cy")
        answer(project, "Bo", DOSE)
        assert answer(project, "Cy", DRUG, seen=shown.answer) == "disputed"


def test_a_store_that_follows_changes_agrees_with_one_opened_afresh(start, tmp_path):
    project, random = start(), Random(0)
    for _ in range(60):
        name, text = random.choice("ABC"), f"{TEXT} {random.randrange(4)}"
        if random.random() < 0.3:
            project.undo(labeller=name)
        else:
            answer(project, name, *random.sample([DRUG, DOSE], random.randrange(3)), text=text)
        assert project.labelled() == metal.Project(tmp_path / "project").labelled()


def test_types_are_merged_and_removed_and_do_not_come_back(start):
    project = start(types="drug,drgu,dose")
    answer(project, "Ann", Span(5, 12, "drgu"), DRUG, DOSE)
    project.remove_type("drgu", into="drug")
    assert labels(project) == [[("aspirin", "drug"), ("now", "dose")]]
    project.remove_type("dose")
    with pytest.raises(InputError, match="needs a type"):
        project.remove_type("drug")
    again = start(types="drug,drgu,dose")
    assert (labels(again), list(again.store.snapshot().described)) == (
        [[("aspirin", "drug")]],
        ["drug"],
    )
    again.add_type("dose")
    assert again.labelled()[0].unchecked == {"dose"}


def test_roles_are_renamed_merged_and_removed_in_all_answers(start):
    types = {"Take": {"roles": "thing,wen,time,spare"}}
    links = [(5, 12, "thing"), (13, 16, "wen"), (0, 4, "spare")]
    arguments = [{"start": a, "end": b, "role": role} for a, b, role in links]
    event = {"type": "Take", "trigger": {"start": 0, "end": 4}, "arguments": arguments}
    project = start([TEXT], types, model="events")
    project.add_labels([{"text": TEXT, "events": [event]}])
    for role, into in (("thing", "drug"), ("wen", "TIME"), ("spare", None)):
        project.change_role("Take", role, into)
    project.add_types(types)
    [[event]] = [one.events for one in project.labelled()]
    assert [(one.text, one.label) for one in event.arguments] == [
        ("aspirin", "drug"),
        ("now", "time"),
    ]
    assert list(project.store.snapshot().described.roles["Take"]) == ["drug", "time"]


def test_a_project_of_format_1_migrates_whole_with_its_first_write(beside_data, tmp_path):
    released = beside_data("released") / "format-1/project/project.sqlite"
    (path := tmp_path / "project.sqlite").write_bytes(released.read_bytes())

    def rows():
        with closing(sqlite3.connect(path)) as db:
            return [one[:6] for one in db.execute("SELECT * FROM answers")]

    before, labelled = rows(), metal.Project(tmp_path).labelled()
    assert path.read_bytes() == released.read_bytes()
    metal.Project(tmp_path).add_type("later")
    assert rows() == before
    assert [one.spans for one in metal.Project(tmp_path).labelled()] == [r.spans for r in labelled]


def test_search_has_whole_words_first_in_pages_and_goes_by_meaning_too(start):
    pool = [*(f"A category {n}." for n in range(40)), "My CAT sleeps.", "The physician left."]
    with start(pool) as project:
        total, [(first, marks), (_, inside)] = project.hits("cat", False, 0, 2)
        assert (total, first.text, marks, inside) == (41, "My CAT sleeps.", [(3, 6)], [(2, 5)])
        assert len(project.search("cat", skip=30)) == 11
        assert project.search("a doctor", by_meaning=True)[0].text == "The physician left."
        assert project.search("(") == project.search("", by_meaning=True) == []


def test_neighbours_come_from_the_same_document_alone(start):
    pool = [{"text": text, "doc": doc} for text, doc in (("One.", 1), ("Two.", 1), ("Six.", 2))]
    with start(pool) as project:
        draft = project.draft("Two.")
    assert (draft.before, draft.after) == ("One.", "")
