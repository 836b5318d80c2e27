"""Each bundled model's F1 on a small public sample. Each floor is about 3 under it."""

from functools import partial
from itertools import product
from random import Random

import pytest

import metal
from episodes import Record, Span

slow = partial(pytest.param, marks=pytest.mark.slow)


def sample(path, count):
    return Random(0).sample(metal.read(path), count)


@pytest.mark.parametrize(
    ("name", "pool", "dev", "floor"),
    [
        ("en", "field/lab-protocols/pool.jsonl", "field/lab-protocols/dev.jsonl", 55),
        slow("en-small", "crossner/politics/train.txt", "crossner/politics/dev.txt", 60),
        ("en-small", "field/recipes/pool.jsonl", "field/recipes/dev.jsonl", 75),
        slow("multi", "weibo/train.conll", "weibo/dev.conll", 67),  # it trained on this corpus
        ("multi", "field/recipes/pool.jsonl", "field/recipes/dev.jsonl", 72),
    ],
)
def test_from_thirty_sentences(data_folder, name, pool, dev, floor):
    tagger = metal.load(name).adapt(sample(data_folder / pool, 30))
    assert tagger.evaluate(sample(data_folder / dev, 60)).f1 > floor


@pytest.mark.parametrize(("name", "floor"), [("en", 62), ("en-small", 57)])
def test_from_descriptions_alone(data_folder, name, floor):
    folder = data_folder / "field/recipes"
    tagger = metal.load(name).adapt((), metal.read_ontology(folder / "types.json"))
    assert tagger.evaluate(sample(folder / "dev.jsonl", 40)).f1 > floor


@pytest.mark.slow
def test_events_from_their_definitions(data_folder):
    ontology = metal.read_ontology(data_folder / "geneva/dev.ontology.json")
    tagger = metal.load("events").adapt((), ontology)
    scores = tagger.evaluate(sample(data_folder / "geneva/dev.jsonl", 50)).events.headlines
    assert scores["trigger_classification_f1"] > 35
    assert scores["argument_classification_with_gold_triggers_f1"] > 36


@pytest.mark.parametrize(
    "task",
    [
        *("lines-merge", "pdf-hyphen-wrap", "word-thai"),
        *map(slow, ("pdf-ligatures", "same-name", "split-dotnet", "split-species")),
        *map(slow, ("split-two-sentence-span", "word-glued-units")),
    ],
)
def test_texts_as_people_bring_them(beside_data, task):
    folder = beside_data("texts") / task
    tagger = metal.load("multi" if "thai" in task else "en").adapt(
        metal.read(folder / "train.jsonl")
    )
    assert min(tagger.evaluate(metal.read(path)).f1 for path in folder.glob("test*")) >= 90


def test_nested_spans_are_learned_saved_and_distilled(tmp_path):
    cities = ["Graz", "Oslo", "Lisbon", "Dublin", "Vienna", "Boston", "Madrid", "Cairo", "Perth"]
    frames = ["She joined the {} in May.", "The {} hired him.", "We wrote to the {} twice."]
    records = []
    for city, frame, kind in product(cities, frames, ["Bank", "University"]):
        text, name = frame.format(f"{kind} of {city}"), f"{kind} of {city}"
        spans = [(text.index(one), one, y) for one, y in [(name, "organisation"), (city, "city")]]
        records.append(Record(text).with_spans(Span(at, at + len(one), y) for at, one, y in spans))
    metal.load("en-small").adapt(records[:18]).save(tmp_path)
    tagger = metal.load(tmp_path)
    assert tagger.evaluate(records[18:]).f1 > 95
    assert tagger.distill(records[18:]).evaluate(records[18:]).f1 > 90
