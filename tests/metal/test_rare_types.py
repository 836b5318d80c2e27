import json

import pytest

import metal
from episodes import InputError, Record, Span

TYPES = {"drug": "a medicine", "dose": "an amount of a medicine", "city": "a town or a city"}
CITIES = [
    "She flew home to Lisbon last week.",
    "Our new ward is in the city of Nairobi.",
    "He has lived in Chicago since his operation.",
    "The sample went to a laboratory in Osaka.",
]


@pytest.fixture(scope="module")
def small():
    return metal.load("en-small")


@pytest.fixture(scope="module")
def pool(demo):
    texts = [one.text for one in demo.pool[8:]]
    return [text for at, city in enumerate(CITIES) for text in (*texts[at::4], city)]


def cities(picks):
    return sum(one.text in CITIES for one in picks)


def test_a_type_with_no_example_gets_a_share_and_a_focus_gets_all(small, demo, pool):
    def picks(**options):
        return small.select(pool, TYPES, demo.pool[:8], count=5, **options)

    assert cities(picks()) >= 2
    assert cities(picks(focus="City")) == cities(picks(focus=["city"], strategy="random")) == 4


def test_a_focus_reaches_past_the_sample_of_a_large_pool(small, demo, pool, monkeypatch):
    for name in ("pools.LARGE", "selector.LARGE", "selector._SAMPLE"):
        monkeypatch.setattr(f"metal.selection.{name}", 10)
    monkeypatch.setattr("metal.selection.selector.least_sure", lambda *_: set())
    example = Record("They moved to Madrid.").with_spans([Span(14, 20, "city")])
    found = cities(small.select(pool, TYPES, [example], count=5, focus="city"))
    monkeypatch.setattr("metal.selection.selector.with_related_words", lambda *_: set())
    assert found >= cities(small.select(pool, TYPES, [example], count=5, focus="city")) + 2


def test_a_shortlist_and_a_stream_keep_what_is_in_focus(small, demo, pool, monkeypatch):
    monkeypatch.setattr("metal.selection.selector.SHORTLIST", 1)
    monkeypatch.setattr("metal.selection.selector.CHOICE_PER_PICK", 0)
    selector = small.selector(pool, TYPES, demo.pool[:8], focus="city")
    assert cities(selector.shortlist(5)) == 4
    assert cities(selector.sift(0.2)) >= 3


def test_the_command_takes_a_focus_and_refuses_an_unknown_one(cli, train, model, demo):
    command = ("select", demo.folder / "pool.jsonl", "--model", train(), "--types=drug,dose")
    picks = map(json.loads, cli(*command, "--focus=dose", "--count=3").out.splitlines())
    expected = model.select(demo.pool, ["drug", "dose"], count=3, focus="dose")
    assert [one["text"] for one in picks] == [one.text for one in expected]
    with pytest.raises(InputError, match=r"no type 'dosse' to focus on.*'dose'"):
        model.select(demo.pool, ["drug", "dose"], focus="dosse")
