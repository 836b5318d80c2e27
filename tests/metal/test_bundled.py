import shutil

import pytest

import metal
from metal import bundled
from metal.storage.local_paths import shareable_config
from metal.training.start import continuing

CITIES = ["杭州", "深圳", "成都", "南京", "武汉", "西安", "天津", "青岛"]
PEOPLE = ["王小明", "李华", "张伟", "陈静", "刘洋", "赵敏", "孙丽", "周强"]
FRAMES = [
    "{0}昨天去了{1}出差。",
    "在{1}，{0}开了一家书店。",
    "记者{0}从{1}发回报道。",
    "{0}说{1}的天气很好。",
]


@pytest.mark.parametrize("name", ["en", "en-small", "multi", "events", "events-zh"])
def test_each_is_small_follows_its_recipe_and_credits_its_data(name):
    folder, recipe = bundled.FOLDER / name, metal.load_config(name)
    start = recipe.train.start and metal.load(recipe.train.start)
    recipe = shareable_config(continuing(start, recipe) if start else recipe)
    most = {"en-small": 8e6, "events": 31e6, "events-zh": 31e6}.get(
        name, 13e6
    )  # those have two networks
    assert sum(path.stat().st_size for path in folder.iterdir()) < most
    config = metal.load(name).config
    assert config.model_copy(update={"words": recipe.words}) == recipe
    assert config.words.model_copy(update={"revision": recipe.words.revision}) == recipe.words
    card = (folder / "README.md").read_text("utf-8")
    assert all(corpus.credit in card for corpus in recipe.data.train)


@pytest.mark.parametrize("name", ["en", "en-small"])
@pytest.mark.parametrize("case", [str, str.lower])
def test_an_english_model_is_good_at_once(name, case, demo):
    support, test = (
        [{"text": case(one.text), "spans": one.to_json()["spans"]} for one in records]
        for records in (demo.pool[:16], demo.test)
    )
    for record in (*support, *test):
        record["spans"] = [(span["start"], span["end"], span["label"]) for span in record["spans"]]
    assert metal.load(name).adapt(support).evaluate(test).f1 > 75


def test_multi_learns_chinese_from_four_sentences():
    records = []
    for frame, person, city in zip(FRAMES * 2, PEOPLE, CITIES, strict=True):
        text = frame.format(person, city)
        found = ((text.index(one), one, label) for one, label in ((person, "人名"), (city, "城市")))
        records.append({"text": text, "spans": [(at, at + len(one), y) for at, one, y in found]})
    assert metal.load("multi").adapt(records[:4]).evaluate(records[4:]).f1 > 85


def test_the_default_is_the_bundled_en_whatever_lies_in_the_folder(cli, train):
    shutil.copytree(train(), "en")
    cli("adapt", "--types=city", "--out=default")
    cli("adapt", "--types=city", "--model=en", "--out=named")
    encoders = [metal.load(name).config.words.encoder for name in ("default", "named")]
    assert encoders == ["FacebookAI/roberta-base", metal.load(train()).config.words.encoder]


def test_from_names_alone_the_narrower_of_two_types_wins(tmp_path):
    types = ["person", "researcher", "location", "country", "organisation", "university"]
    metal.load("en-small").adapt(types=types).save(tmp_path)
    tagger = metal.load(tmp_path)
    weights = dict(zip(sorted(types), tagger.extractor.decoding.weights, strict=True))
    for broad, narrow in zip(types[::2], types[1::2], strict=True):
        assert weights[broad] < weights[narrow]
    [record] = tagger.tag(["The physicist Marie Curie left Poland for the University of Paris."])
    found = {one.text: one.label for one in record.spans}
    assert (found["Marie Curie"], found["Poland"]) == ("researcher", "country")
