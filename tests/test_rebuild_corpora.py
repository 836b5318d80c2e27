import gzip
import json
import runpy
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace as Item

import pytest

from episodes import read, read_ontology

EXPERIMENTS = Path(__file__).parents[1] / "experiments"


@pytest.fixture
def rebuild(tmp_path, monkeypatch):
    """Runs the script on these files and NLTK corpora, and returns the corpus's folder."""
    monkeypatch.syspath_prepend(EXPERIMENTS)

    def run(name, files=None, **corpora):
        def retrieve(url, known_hash):
            content = next((files[end] for end in files if url.endswith(end)), "[]")
            (source := tmp_path / Path(url).name).write_text(content, "utf-8")
            return source

        monkeypatch.setattr(import_module("corpora.files").pooch, "retrieve", retrieve)
        nltk = Item(download=lambda *_, **__: True, corpus=Item(**corpora))
        monkeypatch.setitem(sys.modules, "nltk", nltk)
        monkeypatch.setattr(sys, "argv", ["rebuild", str(tmp_path / "out"), name])
        runpy.run_path(str(EXPERIMENTS / "rebuild_corpora.py"), run_name="__main__")
        return tmp_path / "out" / name

    return run


def labels(path):
    return [[(span.text, span.label) for span in one.spans] for one in read(path)]


def test_multiconer_skips_comments_and_keeps_hash_signs(rebuild):
    rows = "\n# id a1\tdomain=en\nada _ _ B-Artist\nvale _ _ I-Artist\n# _ _ O\n1 _ _ O\n\n"
    path = rebuild("multiconer2", {".conll": rows * 2}) / "train.jsonl.gz"
    assert [(one.text, one.tokens) for one in read(path)] == [("ada vale # 1", None)] * 2
    assert labels(path) == [[("ada vale", "Artist")]] * 2


def test_biomedical_makes_three_files(rebuild):
    folder = rebuild("biomedical", {".tsv": "Old\tO\nmice\tB-Taxon\n\nMethods\tO\n"})
    for name in ("craft", "bionlp13pc", "bionlp11id"):
        assert labels(folder / f"{name}.jsonl.gz") == [[("mice", "Taxon")], []]


def test_sgd_keeps_distinct_turns_about_one_service(rebuild):
    empty = {"service": "Taxi_1", "slots": []}
    filled = {"service": "Taxi_1", "slots": [{"slot": "to", "start": 3, "exclusive_end": 7}]}
    turns = [("Thanks.", [empty]), *[("To Oslo.", [filled])] * 2, ("To Bonn.", [filled, empty])]
    dialogue = {"turns": [{"utterance": text, "frames": frames} for text, frames in turns]}
    slots = [{"name": "to", "description": "Where to"}, {"name": "shared", "description": "Pool"}]
    files = {
        "dev/schema.json": json.dumps([{"service_name": "Taxi_1", "slots": slots}]),
        "dev/dialogues_020.json": json.dumps([dialogue]),
    }
    folder = rebuild("sgd", files)
    assert labels(folder / "train.jsonl.gz") == [[("Oslo", "to")], []]
    assert read(folder / "train.jsonl.gz")[0].fields == {"service": "Taxi_1"}
    assert json.loads((folder / "types.json").read_text()) == {"Taxi_1": {"to": "Where to"}}


def test_semcor_labels_nouns_and_verbs_and_lists_their_ancestors(rebuild):
    parents = {"sea_dog.n.01": ["tar.n.01"], "tar.n.01": ["sea_dog.n.01"]}

    def synset(name):
        return Item(
            name=lambda: name,
            pos=lambda: name.split(".")[1],
            hypernyms=lambda: list(map(synset, parents.get(name, ()))),
            instance_hypernyms=list,
            lemma_names=lambda: name.split(".")[:1],
            definition=lambda: "a gloss",
        )

    def tagged(words, name, *, known=True):
        label = Item(synset=lambda: synset(name)) if known else name
        return Item(label=lambda: label, leaves=words.split)

    chunks = [["``"], tagged("Old", "old.a.01"), tagged("sea dogs", "sea_dog.n.01")]
    chunks += [tagged("row", "row.v.2;1", known=False), tagged("boats", "boat.n.00", known=False)]
    names = ["brown1/tagfiles/br-a01.xml", "brownv/tagfiles/br-a03.xml"]
    semcor = Item(fileids=lambda: names, tagged_sents=lambda name, tag: [chunks])
    wordnet = Item(synset=synset, synsets=lambda w, pos: [synset(f"{w}.{pos}.0{n}") for n in "12"])
    folder = rebuild("semcor", semcor=semcor, wordnet=wordnet)
    [record] = read(folder / "train.jsonl.gz")
    assert (record.text, record.fields) == ('" Old sea dogs row boats', {"doc": "br-a01"})
    assert labels(folder / "train.jsonl.gz") == [
        [("sea dogs", "sea_dog.n.01"), ("row", "row.v.02")]
    ]
    synsets = json.loads(gzip.decompress((folder / "synsets.json.gz").read_bytes()))
    assert list(synsets) == ["row.v.02", "sea_dog.n.01", "tar.n.01"]
    assert synsets["sea_dog.n.01"]["names"] == ["sea dog"]


def test_framenet_leaves_out_what_geneva_is_scored_on(rebuild):
    def sentence(text):
        roles = [(0, 3, "Cook"), (10, 14, "Manner")]
        own = Item(get={"Target": [(4, 9)]}.get, text=text, FE=(roles, {}))
        return Item(annotationSet=[{}, own])

    def frame(name):
        markup = "<def-root>A <fen>Head_cook</fen> heats food.  It is hot.<ex>So.</ex></def-root>"
        kinds = {"Cook": "Core", "Time": "Peripheral", "Manner": "Peripheral"}
        roles = {role: Item(coreType=kinds[role], definitionMarkup=markup) for role in kinds}
        word = Item(exemplars=[sentence("Ada bakes well . "), sentence("Bob bakes fast .")])
        return Item(name=name, definitionMarkup=markup, FE=roles, lexUnit={"bake.v": word})

    frames, running = [frame("Attack"), frame("Baking")], [Item(text="Bob bakes fast.")]
    folder = rebuild("framenet", framenet=Item(frames=lambda: frames, ft_sents=lambda: running))
    [record] = read(folder / "examples.jsonl.gz")
    [event] = record.events
    assert (record.text, event.label, event.text) == ("Ada bakes well .", "Baking", "bakes")
    assert [(one.text, one.label) for one in event.arguments] == [("Ada", "Cook")]
    ontology = read_ontology(folder / "ontology.json")
    assert ontology == {"Baking": "A Head cook heats food."}
    assert list(ontology.roles["Baking"]) == ["Cook", "Time"]
