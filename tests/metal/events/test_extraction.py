import json
from dataclasses import replace
from importlib.util import find_spec
from itertools import starmap

import numpy as np
import pytest
from safetensors.torch import load_file

import metal
from episodes import Event, InputError, Record, Span
from metal.encoders.cache import FeatureCache
from metal.inference.scores import SpanScores
from metal.learners import students
from metal.training import steps

NEWS = {
    "Attack": {"description": "Someone harms a target by force.", "roles": "attacker, target"},
    "Arrest": {"description": "Police take a person into custody.", "roles": "police, suspect"},
}
TEXTS = ["The rebels attacked the village.", "Police arrested two men.", "The tea is green.", ""]


def summary(records):
    return [
        [(e.text, e.label, {one.label: one.text for one in e.arguments}) for e in record.events]
        for record in records
    ]


FROM_ENTITIES = ["train.start=en-small", "train.steps=2", "events.argument_steps=12"]
FROM_ENTITIES += ["events.network={character_width: 96, layers: 2}"]
MAML = ["learner.name=maml", "learner.steps=1"]


@pytest.mark.parametrize("settings", [FROM_ENTITIES, pytest.param(MAML, marks=pytest.mark.slow)])
def test_a_model_trains_adapts_saves_and_scores(settings, event_recipe, new_events, tmp_path):
    metal.train(event_recipe, [*settings, "events.least_arguments=4"], out=tmp_path / "model")
    tagger = metal.load(tmp_path / "model").adapt(new_events[:8])
    scores = tagger.evaluate(new_events[8:]).events.headlines
    assert scores["trigger_classification_f1"] > 80
    assert scores["argument_classification_with_gold_triggers_f1"] > 80
    tagger.save(tmp_path / "tagger")
    assert not any(
        ".own.top." in name for name in load_file(tmp_path / "tagger/weights.safetensors")
    )
    again = metal.load(tmp_path / "tagger")
    assert [one.to_json() for one in again.tag(new_events)] == [
        one.to_json() for one in tagger.tag(new_events)
    ]
    assert summary(again.tag(new_events[9:10])) == summary(tagger.tag(new_events))[9:10]


def test_a_run_resumes_in_a_later_course(event_recipe, tmp_path, monkeypatch):
    short = ["train.steps=3", "events.argument_steps=4", "train.checkpoint_every=2"]
    metal.train(event_recipe, short, out=tmp_path / "whole")
    step = steps._step

    def failing(run, model, stage):
        if stage.title == "arguments" and run.step == 3:
            raise KeyboardInterrupt
        return step(run, model, stage)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(steps, "_step", failing)
        metal.train(event_recipe, short, out=tmp_path / "broken")
    metal.train(event_recipe, short, out=tmp_path / "broken", resume=True)
    whole, broken = (
        (tmp_path / n / "weights.safetensors").read_bytes() for n in ("whole", "broken")
    )
    assert whole == broken


def test_from_an_ontology_alone(cli, tmp_path):
    (tmp_path / "news.json").write_text(json.dumps(NEWS))
    (tmp_path / "news.txt").write_text("\n".join(TEXTS))
    cli("adapt", "--model=events", "--ontology=news.json", "--out=T")
    cli("tag", "T", "news.txt", "--out=found.jsonl")
    assert summary(metal.read("found.jsonl")) == [
        [("attacked", "Attack", {"attacker": "The rebels", "target": "the village"})],
        [("arrested", "Arrest", {"police": "Police", "suspect": "two men"})],
        [],
    ]
    given = {"text": "They bombed it.", "events": [{"trigger": {"start": 5, "end": 11}}]}
    (tmp_path / "given.jsonl").write_text(json.dumps(given))
    [event] = json.loads(cli("tag", "T", "given.jsonl", "--given=triggers").out)["events"]
    assert [one["type"] for one in event["ranking"]] == ["Attack", "Arrest"]
    assert "no events to start" in cli("tag", "T", "news.txt", "--given=triggers", status=2).err
    scores = json.loads(cli("evaluate", "T", "--data=found.jsonl", "--json").out)
    assert scores["events"]["argument_classification"]["f1"] == scores["events"]["hit_at_1"] == 100


def test_tagging_reads_no_labels_and_keeps_no_features(bundled):
    tagger = bundled.adapt((), NEWS)
    tagger.tag(TEXTS[:1])
    size, text = FeatureCache().size, "Troops attacked " + "a distant and " * 30 + "small fort."
    misleading = Record(text).with_events([Event(0, 6, "Arrest")])
    assert summary(tagger.tag([misleading])) == summary(tagger.tag([text]))
    assert FeatureCache().size == size


def test_a_graph_gives_the_structure(small):
    tagger, plain = small.adapt((), NEWS), Record(TEXTS[0]).with_events([Event(11, 19, "?")])
    graphs = ("(a / attack-01 :location (r / rebel))", "(a / attack-01 :ARG0 (r / rebel))")
    records = [plain, *(replace(plain, fields={"amr": one}) for one in graphs)]
    scores = {tagger.tag([one], given="triggers")[0].events[0].score for one in records}
    assert len(scores) == 3
    with pytest.raises(InputError, match=r"The rebels.*not valid PENMAN"):
        tagger.tag([{"text": TEXTS[0], "amr": "(a / attack-01"}])


def test_a_trigger_can_have_two_types(bundled, new_events):
    def doubled(record):
        [event] = record.events
        return record.with_events(
            [event, replace(event, label="Decorate")][: 1 + (event.label == "Paint")]
        )

    records = list(map(doubled, new_events))
    assert bundled.adapt(records[:8]).evaluate(records[8:]).f1 > 90


def test_the_commands_of_entities_serve_events(cli, new_events):
    metal.write(new_events[:16], "pool.jsonl")
    metal.write(new_events[16:], "test.jsonl")
    cli("episodes", "pool.jsonl", "--ways=2", "--shots=2", "--count=2", "--out=episodes.jsonl")
    scores = json.loads(cli("evaluate", "events", "--episodes=episodes.jsonl", "--json").out)
    assert scores["events"]["argument_classification_with_gold_triggers"]["f1"] > 70
    picks = cli("select", "pool.jsonl", "--model=events", "--labelled=test.jsonl", "--count=2").out
    assert picks.count("\n") == 2 and '"events"' not in picks
    files = ("pool.jsonl", "--test=test.jsonl", "--model=events")
    curves = json.loads(cli("simulate", *files, "--words=40", "--json").out)
    assert curves["strategies"]["bald"]["f1"][0] > 70


@pytest.mark.parametrize(("own", "other"), [("en-small", "events"), ("events", "en-small")])
def test_a_project_with_answers_keeps_to_its_kind_of_model(tmp_path, own, other):
    with metal.Project(tmp_path, TEXTS, ["Attack"], model=own) as project:
        project.answer(project.draft(TEXTS[0]))
    with pytest.raises(InputError, match="name another project"):
        metal.Project(tmp_path, TEXTS, ["Arrest"], model=other)
    reopened = metal.Project(tmp_path, TEXTS, model=own)
    assert list(reopened.store.snapshot().described) == ["Attack"]


def test_a_project_keeps_events_and_refuses_an_unknown_role(tmp_path):
    with metal.Project(tmp_path, TEXTS, NEWS, model="events") as project:
        draft = project.draft(TEXTS[0])
        project.answer(draft)
        with pytest.raises(InputError, match="no role 'weapon'"):
            project.answer(draft, [Event(11, 19, "Attack", None, (Span(0, 3, "weapon"),))])
        with pytest.raises(InputError, match="answers use the role 'target'"):
            project.change_type("Attack", roles="attacker")
        project.change_type("Attack", "Assault")
    [[(_, label, arguments)]] = summary(metal.Project(tmp_path).labelled())
    assert (label, arguments) == ("Assault", {"attacker": "The rebels", "target": "the village"})


@pytest.mark.parametrize(("own", "other"), [("en-small", "events"), ("events", "en-small")])
def test_labels_of_the_other_kind_are_not_imported(tmp_path, demo, new_events, own, other):
    with metal.Project(tmp_path, TEXTS, ["Attack"], model=own) as project:
        with pytest.raises(InputError, match="this is a project of"):
            project.add_labels(new_events if other == "events" else demo.pool)
        assert project.add_labels(demo.pool[:2] if other == "events" else new_events[:2]) == 2
    assert len(metal.Project(tmp_path, TEXTS, model=own).labelled()) == 2


def test_overlaps_within_one_label_do_not_double_its_scores(bundled, new_events):
    triggers = bundled.adapt(new_events[:2]).extractor
    name = triggers.decoding.types[0]
    as_released = replace(triggers.decoding, overlaps=frozenset([(name, name, "same")]))
    scores = SpanScores(1, np.array([[0, 0, 1]]), np.array([[0.375, 0]]))
    assert replace(triggers, decoding=as_released).decode(scores)[0][0].score == 0.375


def test_the_estimate_has_the_arguments_too(small, new_events):
    def shuffled(number, record):
        [event] = record.events
        roles = ("doer", "thing") if number % 4 < 2 else ("thing", "doer")
        pairs = zip(event.arguments, roles, strict=True)
        arguments = tuple(replace(one, label=role) for one, role in pairs)
        return record.with_events([replace(event, arguments=arguments)])

    sound, noisy = (
        small.estimate(records, tuned=False).to_json()
        for records in (new_events, list(starmap(shuffled, enumerate(new_events))))
    )
    assert sound["estimate"]["f1"] == noisy["estimate"]["f1"]
    assert sound["arguments"]["f1"] > 80 > 70 > noisy["arguments"]["f1"]
    assert sound["arguments"]["per_type"].keys() == {"doer", "thing"}
    bare = [one.with_events(replace(e, arguments=()) for e in one.events) for one in new_events]
    assert small.estimate(bare, tuned=False).arguments is None


def test_selection_counts_the_doubt_in_arguments(small, new_events):
    added = []

    def score(view):
        added.extend(view.layout.reduce(view.entropies - view.chain.entropies(), "sum").tolist())
        assert [bool(spans) for spans in view.spans] == [one > 0 for one in added]
        return view.entropies

    small.select([*new_events[8:12], "So it is."], labelled=new_events[:8], strategy=score)
    assert sum(one > 0 for one in added) == 4


@pytest.mark.parametrize("size", ["tiny", pytest.param("small", marks=pytest.mark.slow)])
def test_a_distilled_tagger_finds_arguments(small, new_events, tmp_path, size, monkeypatch):
    monkeypatch.setattr(students, "_SMALL_STEPS", 25)
    student = small.adapt(new_events[:8]).distill(new_events[8:18], new_events[:8], size=size)
    student.save(tmp_path)
    again = metal.load(tmp_path)
    assert (again.config.words.kind == "distilled") == (size == "tiny")
    assert summary(again.tag(new_events)) == summary(student.tag(new_events))
    scores = again.evaluate(new_events[18:]).events.headlines
    assert scores["argument_classification_f1"] > 80


@pytest.mark.skipif(not find_spec("onnxruntime"), reason="it has no build for 3.15")
@pytest.mark.slow
def test_a_packed_tagger_of_events_has_each_types_own_weights(small, new_events, tmp_path):
    roles = ["doer", "thing"]
    types = {"Paint": {"roles": roles}, "Clean": {"roles": [*roles, "year"]}, "Rain": {}}
    tagger = small.adapt(new_events * 2, types)
    assert tagger.extractor.uses_matcher
    networks = [one.predictor.network for one in tagger.extractor.roles.values()]
    assert not networks[0].reads_like(networks[1])
    tagger.pack(tmp_path)
    scores = metal.load(tmp_path).evaluate(tagger.tag(new_events)).events.headlines
    assert min(scores.values()) > 95
