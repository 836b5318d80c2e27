import re
from pathlib import Path

import pytest

from episodes import read, read_ontology
from metal.config import Config
from metal.config.recipes import _keys

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, languages):
    return re.findall(rf"```({languages})\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(("language", "content"), blocks("formats.md", "jsonl?|conll|csv"))
def test_each_format_example_reads(tmp_path, language, content):
    (tmp_path / "example").write_text(content, "utf-8")
    for record in read(tmp_path / "example"):
        assert record.text.startswith("Take 20 mg")
        assert record.spans is None or [span.text for span in record.spans] == ["20 mg"]


def test_the_examples_of_events_read(tmp_path):
    (_, ontology), (_, mixed), (_, records) = blocks("events.md", "yaml|jsonl")
    (tmp_path / "types").write_text(ontology)
    (tmp_path / "mixed").write_text(mixed)
    assert read_ontology(tmp_path / "mixed").entities.names == {"city", "country", "weapon"}
    (tmp_path / "records").write_text(records)
    assert list(read_ontology(tmp_path / "types").roles["Arrest"]) == ["police", "suspect"]
    assert [one.events[0].arguments[0].text for one in read(tmp_path / "records")] == ["Acme"] * 2


def test_the_python_examples_run(train, demo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("runs/demo").mkdir(parents=True)
    Path("runs/demo/model").symlink_to(train())
    for name in ("pool.jsonl", "test.jsonl"):
        Path("runs/demo", name).symlink_to(demo.folder / name)
    for page in ("python", "selection", "annotate", "teams", "events", "deployment"):
        for _, code in blocks(f"{page}.md", "python"):
            exec(code, {})
    assert "omeprazole 14 24" in capsys.readouterr().out


def test_every_config_key_is_documented():
    page = (DOCS / "training.md").read_text("utf-8")
    names = {key.rpartition(".")[2] for key in _keys(Config)}
    assert {name for name in names if not re.search(rf"\b{name}\b", page)} == set()
