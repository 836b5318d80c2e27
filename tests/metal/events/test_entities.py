"""Entities and events in one task."""

import json
from dataclasses import replace

import pytest

import metal
from episodes import InputError, Record, Span
from episodes.ontology import describe

TYPES = {
    "Attack": {
        "description": "Someone harms a target by force.",
        "roles": {"attacker": "who attacks", "place": {"entities": "city"}},
    },
    "city": "the name of a town",
    "weekday": {"entity": True},
}
TEXTS = ["Rebels attacked in Mosul on Friday.", "Lyon is quiet on Sunday."]


def with_years(record):
    year = record.text.index("19")
    return record.with_spans([Span(year, year + 4, "year")])


def test_an_ontology_marks_its_entities_and_keeps_them(tmp_path):
    (tmp_path / "types.yaml").write_text(
        "Attack:\n  roles:\n    place: {Entities: [CITY]}\ncity:\nday: {entity: Yes}\n"
    )
    read = metal.read_ontology(tmp_path / "types.yaml")
    assert read.entities.names == {"city", "day"}
    assert read.entities.fillers == {"Attack": {"place": ("city",)}}
    assert describe(read.to_json()).entities == read.entities


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Attack": {"roles": {"place": {"entities": "citty"}}}}, "no type; did you mean 'city'"),
        ({"city": {"roles": ["mayor"]}}, "can have no roles"),
        ({"weekday": {"entity": "maybe"}}, "true or false"),
    ],
)
def test_a_slip_in_it_is_named(change, message):
    with pytest.raises(InputError, match=message):
        describe(TYPES | change)


def test_from_an_ontology_alone_a_role_takes_only_its_entities(bundled, tmp_path):
    bundled.adapt((), TYPES).save(tmp_path)
    first, second = metal.load(tmp_path).tag(TEXTS)
    assert [(one.text, one.label) for one in first.spans] == [
        ("Mosul", "city"),
        ("Friday", "weekday"),
    ]
    [event] = first.events
    assert {one.label: one.text for one in event.arguments} == {
        "attacker": "Rebels",
        "place": "Mosul",
    }
    assert (second.spans[0].text, second.events) == ("Lyon", ())


def test_both_are_learned_scored_and_read_back(small, new_events, tmp_path):
    types, records = (
        ["Paint", "Clean", {"year": {"entity": True}}],
        list(map(with_years, new_events)),
    )
    tagger = small.adapt(records[:8], types)
    assert tagger.support == {"Paint": 4, "Clean": 4, "year": 8}
    scores = tagger.evaluate(records[8:])
    assert scores.scores.per_type["year"].f1 > 80
    assert scores.events.counts["trigger_classification"].gold == 16
    metal.write(tagger.tag(records[8:]), tmp_path / "found.jsonl")
    row = json.loads((tmp_path / "found.jsonl").read_text().splitlines()[0])
    assert [one["label"] for one in row["spans"]] == ["year"]
    assert [one["type"] for one in row["events"]] == ["Paint"]
    assert tagger.evaluate(metal.read(tmp_path / "found.jsonl")).f1 == 100


def test_entities_go_by_their_names_where_only_events_are_labelled(bundled):
    [labelled] = bundled.adapt((), TYPES).tag(TEXTS[:1])
    tagger = bundled.adapt([replace(labelled, spans=None)], TYPES)
    assert "Lyon" in [one.text for one in tagger.tag(TEXTS[1:])[0].spans]


def test_a_project_keeps_them_apart_through_a_renaming(tmp_path):
    record = Record(TEXTS[1]).with_spans([Span(0, 4, "city")]).with_events(())
    with metal.Project(tmp_path, TEXTS, TYPES, model="events") as project:
        project.add_labels([record])
        project.change_type("city", "town")
    reopened = metal.Project(tmp_path)
    [saved] = reopened.labelled()
    assert ([one.label for one in saved.spans], saved.events) == (["town"], ())
    assert reopened.store.snapshot().described.entities.fillers["Attack"] == {"place": ["town"]}
