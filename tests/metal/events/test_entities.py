"""Entities and events in one task."""

import json
from dataclasses import replace

import pytest

import metal
from episodes import Event, InputError, Record, Sentence, Span
from episodes.matching import match_types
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


def test_a_role_takes_only_its_entities(small, new_events, tmp_path):
    def with_time(record):
        [event], [year] = record.events, with_years(record).spans
        time = Span(year.start - 3, year.end, "time")
        return with_years(record.with_events([replace(event, arguments=(*event.arguments, time))]))

    roles = {"doer": {"entities": "year"}, "thing": "", "time": {"entities": "year"}}
    types = {"Paint": {"roles": roles}, "Clean": {"roles": list(roles)}, "year": ""}
    small.adapt(list(map(with_time, new_events[:8])), types).save(tmp_path)
    painted, cleaned = (
        {one.label: one.text for one in record.events[0].arguments}
        for record in metal.load(tmp_path).tag(new_events[8:10])
    )
    assert (painted.keys(), painted["time"]) == ({"thing", "time"}, "1908")
    assert (cleaned.keys(), cleaned["time"]) == (roles.keys(), "in 1909")


def test_the_bundled_model_finds_both_from_names_alone(bundled):
    attack, quiet = bundled.adapt((), TYPES).tag(TEXTS)
    assert [(s.text, s.label) for s in attack.spans] == [("Mosul", "city"), ("Friday", "weekday")]
    arguments = {one.label: one.text for one in attack.events[0].arguments}
    assert arguments == {"attacker": "Rebels", "place": "Mosul"}
    assert (quiet.spans[0].text, quiet.events) == ("Lyon", ())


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


@pytest.mark.parametrize(("label", "unchecked"), [("Attack", {"city", "weekday"}), ("city", set())])
def test_entities_are_unchecked_where_only_events_are_labelled(label, unchecked):
    _, [sentence] = match_types([Sentence(("a",), (Event(0, 1, label),))], TYPES)
    assert sentence.unchecked == unchecked


def test_a_project_keeps_them_apart_through_a_renaming(tmp_path):
    record = Record(TEXTS[1]).with_spans([Span(0, 4, "city")]).with_events(())
    with metal.Project(tmp_path, TEXTS, TYPES, model="events") as project:
        project.add_labels([record])
        project.change_type("city", "town")
    reopened = metal.Project(tmp_path)
    [saved] = reopened.labelled()
    assert ([one.label for one in saved.spans], saved.events) == (["town"], ())
    assert reopened.store.snapshot().described.entities.fillers["Attack"] == {"place": ["town"]}
