"""Saved folders: what they keep out, and what damage they notice."""

import json
import shutil

import pytest
import torch
from markdown_it import MarkdownIt

import metal
from episodes import InputError


def test_saving_again_keeps_the_users_files_and_never_replaces_anything_else(
    model, tagger, tmp_path
):
    tagger.save(tmp_path / "t")
    (tmp_path / "t/notes.txt").write_text("mine")
    model.adapt(types="dose").save(tmp_path / "t")
    assert metal.load(tmp_path / "t").types == ("dose",)
    with pytest.raises(InputError, match="holds a tagger"):
        model.save(tmp_path / "t")
    for place in (tmp_path, tmp_path / "t/notes.txt"):
        with pytest.raises(InputError, match="is not a tagger"):
            tagger.save(place)
    assert (tmp_path / "t/notes.txt").read_text() == "mine"
    assert [path.name for path in tmp_path.iterdir()] == ["t"]


def test_saving_again_keeps_modes_and_finishes_what_a_killed_run_began(tagger, tmp_path):
    tagger.save(folder := tmp_path / "t")
    (folder / "notes.txt").write_text("mine")
    (folder / "weights.safetensors").chmod(0o600)
    folder.chmod(0o750)
    shutil.copytree(folder, tmp_path / ".t.0123abcd.partial")
    folder.rename(tmp_path / ".t.previous")
    tagger.save(folder)
    modes = [path.stat().st_mode & 0o777 for path in (folder, folder / "weights.safetensors")]
    assert (modes, (folder / "notes.txt").read_text()) == ([0o750, 0o600], "mine")
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("metal.json", json.dumps({"format": 99, "kind": "tagger"}), "upgrade MetaL"),
        ("metal.json", "{", "damaged"),
        ("metal.json", "[" * 200_000, "damaged"),
        ("weights.safetensors", "cut", "damaged"),
        ("config.yaml", "network: {width: 7}", "damaged"),
    ],
    ids=range(5),
)
def test_a_newer_or_damaged_folder_is_refused(tagger, tmp_path, name, content, cause):
    tagger.save(tmp_path)
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        metal.load(tmp_path)


def test_code_within_a_folder_is_never_run(tagger, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tagger.save("theirs")
    (tmp_path / "theirs/code.py").write_text("raise SystemExit")
    config = tmp_path / "theirs/config.yaml"
    config.write_text(config.read_text().replace("name: prototypical", "name: theirs.code:A"))
    with pytest.raises(InputError, match="never run"):
        metal.load("theirs")


def test_zeroed_weights_are_refused(tagger, tmp_path):
    tagger.save(tmp_path)
    with (tmp_path / "weights.safetensors").open("r+b") as file:
        file.seek(-20_000, 2)
        file.write(bytes(4096))
    with pytest.raises(InputError, match="checksum"):
        metal.load(tmp_path)


def test_a_lack_of_memory_is_not_called_damage(tagger_folder, monkeypatch):
    monkeypatch.setattr("metal.storage.extractors.new_learner", lambda *_: torch.empty(2**50))
    with pytest.raises(RuntimeError, match="allocate"):
        metal.load(tagger_folder)


def test_a_folder_holds_no_path_of_this_machine_and_its_own_copy_of_a_local_encoder(
    model, demo, tmp_path
):
    encoder = tmp_path / "encoder"
    model.vectors.source._transformer.save_pretrained(encoder)
    model.vectors.source._tokenizer.save_pretrained(encoder)
    (encoder / "train.jsonl").write_text(f"{tmp_path}")
    settings = [f"words.encoder={encoder}", "train.steps=2", "wandb.mode=disabled"]
    metal.train(demo.recipe, settings, out=tmp_path / "model")
    tagger = metal.load(tmp_path / "model").adapt(demo.pool[:8])
    tagger.save(tmp_path / "tagger")
    expected = tagger.tag(demo.test)
    saved = [one for name in ("model", "tagger") for one in (tmp_path / name).rglob("*.*")]
    for place in (tmp_path, demo.folder):
        assert [one for one in saved if str(place).encode() in one.read_bytes()] == []
    for name in ("encoder", "model"):
        shutil.rmtree(tmp_path / name)
    assert metal.load((tmp_path / "tagger").rename(tmp_path / "moved")).tag(demo.test) == expected


def test_a_types_name_stays_text_in_the_card(model, tmp_path):
    names = ["a` <img src=x> ``![b](c)", "d\n\n# e \x1b[2J"]
    model.adapt(types=names).save(tmp_path)
    page = MarkdownIt().render((tmp_path / "README.md").read_text())
    assert "<code>a` &lt;img src=x&gt; ``![b](c)</code>" in page
    assert ("<img" in page, page.count("<h1>"), "\x1b" in page) == (False, 1, False)
