from random import Random

import pytest

import metal
from episodes import Event, Record, Span

VERBS = {
    "Buy": ["bought", "purchased"],
    "Build": ["built", "constructed"],
    "Visit": ["visited", "toured"],
    "Destroy": ["destroyed", "wrecked"],
    "Paint": ["painted", "coloured"],
    "Clean": ["cleaned", "washed"],
}
NEW = ["Paint", "Clean"]
DOERS = ["Maria", "the mayor", "a young farmer", "Chen", "our neighbours", "the company"]
THINGS = ["the house", "a bridge", "the old school", "two boats", "the tower", "a small shop"]


def made_up(types, count, seed):
    random, records = Random(seed), []
    for number in range(count):
        name = types[number % len(types)]
        doer, thing = (random.choice(one).split() for one in (DOERS, THINGS))
        words = [*doer, random.choice(VERBS[name]), *thing, "in", str(1900 + number), "."]
        at = len(doer)
        arguments = (Span(0, at, "doer"), Span(at + 1, at + 1 + len(thing), "thing"))
        record = Record.from_words(words)
        place = lambda a, b, own=record.extents: (own[a][0], own[b - 1][1])  # noqa: E731
        records.append(record.with_events([Event(at, at + 1, name, None, arguments).moved(place)]))
    return records


@pytest.fixture(scope="session")
def new_events():
    return made_up(NEW, 24, 1)


@pytest.fixture(scope="session")
def event_recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("events") / "seen.jsonl"
    metal.write(made_up([name for name in VERBS if name not in NEW], 60, 0), path)
    small = {"width": 32, "metric_width": 16, "layers": 1}
    return {
        "data": {"train": str(path)},
        "network": small,
        "episodes": {"ways": [2, 3], "shots": [1, 2]},
        "train": {"steps": 40},
        "events": {"network": small, "argument_steps": 50, "matcher_steps": 4, "matcher_width": 8},
        "wandb": {"mode": "disabled"},
    }


@pytest.fixture(scope="session")
def bundled():
    return metal.load("events")


@pytest.fixture(scope="session")
def small(event_recipe, tmp_path_factory):
    return metal.train(event_recipe, out=tmp_path_factory.mktemp("small") / "model")
