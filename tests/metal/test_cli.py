import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest

import metal
from episodes import read, write


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_demo_runs_the_whole_loop(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    shown = cli("demo", "--out=kept").out
    scores = [float(line.split()[-1]) for line in shown.splitlines() if line.startswith("F1")]
    assert scores[-1] > max(scores[0] + 20, 70)
    assert "](drug)" in shown
    assert rows(cli("tag", "kept/tagger", "kept/test.jsonl").out)[0]["spans"]


def test_select_label_adapt_tag_and_evaluate(cli, train, demo):
    pool, labelled, types = demo.folder / "pool.jsonl", [], "--types=drug,dose,symptom"
    for _ in range(2):
        known = ["--labelled=labelled.conll"] if labelled else []
        cli("select", pool, "--model", train(), types, *known, "--count=6", "--out=picks.jsonl")
        picks = rows(Path("picks.jsonl").read_text())
        assert all(pick.keys() == {"text", "record", "offset"} for pick in picks)
        labelled += [demo.pool[pick["record"]] for pick in picks]
        write(labelled, "labelled.conll")
    assert len({record.text for record in labelled}) == 12
    cli("adapt", "labelled.conll", "--model", train(), "--out=tagger")
    Path("notes.txt").write_text("Give 20 mg of ibuprofen.\n\nNothing to add.\n")
    first, second = rows(cli("tag", "tagger", "notes.txt").out)
    assert {"start": 14, "end": 23, "label": "drug", "text": "ibuprofen"}.items() < first["spans"][
        -1
    ].items()
    assert second == {"text": "Nothing to add.", "spans": []}
    assert (
        json.loads(cli("evaluate", "tagger", "--data", demo.folder / "test.jsonl", "--json").out)[
            "f1"
        ]
        > 55
    )


def test_episodes_are_scored_as_their_predictions_say(cli, train, demo):
    from seqeval.metrics import f1_score

    shape = ["--ways=2", "--shots=2", "--count=5", "--open", "--types=DRUG,symptom"]
    cli("episodes", demo.folder / "pool.jsonl", *shape, "--out=e.jsonl")
    result = json.loads(
        cli("evaluate", train(), "--episodes=e.jsonl", "--predictions=p", "--json").out
    )
    gold = [
        tags for episode in rows(Path("e.jsonl").read_text()) for tags in episode["query"]["label"]
    ]
    predicted = [tags for episode in rows(Path("p").read_text()) for tags in episode]
    assert result["f1"] == pytest.approx(100 * f1_score(gold, predicted))
    assert result["f1_interval"][0] < result["f1"] < result["f1_interval"][1]
    assert f"F1 {result['f1']:.1f}" in cli("evaluate", train(), "--episodes=e.jsonl").out


def test_an_ontologys_descriptions_tell_types_with_empty_names_apart(cli, demo):
    Path("o.yaml").write_text(
        "type a: a medicine or drug\ntype b: {description: a symptom or illness}\n"
    )
    gold = [one.relabelled({"drug": "type a", "symptom": "type b"}) for one in demo.test]
    cli("adapt", "--ontology=o.yaml", "--out=described")
    cli("adapt", "--types=type a,type b", "--out=named")
    described, named = (metal.load(name).evaluate(gold).f1 for name in ("described", "named"))
    assert described > named + 15


def test_stats(cli, demo):
    summary = json.loads(cli("stats", demo.folder / "test.jsonl", "--json").out)
    assert (summary["records"], summary["types"]["dose"]) == (34, {"spans": 10, "sentences": 10})
    assert summary["tasks"][0] == {"shots": 1, "closed_ways": 3, "open_ways": 3, "too_rare": []}
    assert "dose" in summary["tasks"][2]["too_rare"]
    assert "34 records" in cli("stats", demo.folder / "test.jsonl").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("convert missing.txt --out out", "no such file"),
        ("convert bad.jsonl --out out", "bad.jsonl, line 2: not valid JSON"),
        ("convert POOL --out .", "is a folder"),
        ("convert POOL --out bad.jsonl/out", "bad.jsonl"),
        ("convert POOL --to xml --out out", "xml"),
        ("convert POOL --encoding nope --out out", "no encoding named"),
        ("convert bad.jsonl --out bad.jsonl", "also an input"),
        ("convert . --out bad.jsonl", "also an input"),
        ("convert . --out new/out", "is inside ."),
        ("convert POOL --out out.docx", "cannot write .docx"),
        ("convert POOL --offsets utf16", "did you mean 'utf-16'"),
        ("tag TAGGER POOL --out TAGGER/metal.json", "is inside"),
        ("distill TAGGER POOL --out TAGGER/student", "is inside"),
        ("adapt POOL --model MODEL --out MODEL/tagger", "is inside"),
        ("select POOL --model MODEL --types a --labelled . --out out", "is inside"),
        ("tag TAGGER bad.jsonl --out out", "line 2"),
        ("tag MODEL POOL --out out", "metal adapt"),
        ("tag . POOL", "not a model or a tagger"),
        ("tag TAGGER POOL --device tpu9 --out out", "no device"),
        ("select POOL --model TAGGER --types a --out out", "needs a model"),
        ("select POOL --model MODEL --out out", "no types"),
        ("select POOL --types a --out out --model enn", "bundled models are"),
        ("select POOL --model MODEL --types a --strategy blad --out out", "did you mean 'bald'"),
        ("select POOL --model MODEL --types a --count 1 --words 9 --out out", "not both"),
        ("adapt bad.jsonl --model MODEL --out out", "line 2"),
        ("adapt --model MODEL --ontology nope.yaml --out out", "nope.yaml"),
        ("adapt POOL --model MODEL --out MODEL", "holds a model"),
        ("episodes POOL --ways 4 --shots 1 --count 1 --out out", "from 3 types"),
        ("episodes POOL --ways 0 --shots 1 --count 1 --out out", "--ways"),
        ("evaluate MODEL", "either --episodes"),
        ("evaluate MODEL --episodes POOL --predictions out", "line 1: not an episode"),
        ("train few-nrd --out out", "did you mean 'few-nerd'"),
        ("train RECIPE words.layers=9 --out out", "has 6"),
        ("train RECIPE episodes.ways=99 --out out", "from 18 types"),
        ("train bad.jsonl --out out", "not valid YAML"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(cli, train, tagger_folder, demo, arguments, cause):
    Path("bad.jsonl").write_text('{"text": "fine"}\n{"text":')
    names = {
        "MODEL": train(),
        "TAGGER": tagger_folder,
        "POOL": demo.folder / "pool.jsonl",
        "RECIPE": demo.recipe,
    }
    words = (re.sub("^[A-Z]+", lambda one: str(names[one[0]]), word) for word in arguments.split())
    shown = cli(*words, status=2)
    assert shown.err.splitlines()[-1].startswith("Error: ")
    assert cause in shown.err.splitlines()[-1]
    assert not shown.out
    assert [path.name for path in Path().iterdir()] == ["bad.jsonl"]


def test_standard_input_and_no_torch_for_data_commands(tmp_path):
    script = """
import sys
from metal.cli import run
run(["convert", "-", "--out", "a.jsonl"])
run(["stats", "a.jsonl"])
run(["episodes", "a.jsonl", "--ways=1", "--shots=1", "--count=1", "--out=e.jsonl"])
run(["--help"])
assert "torch" not in sys.modules
"""
    text = "in O\n杭州 B-city\n\nGraz B-city\n".encode()
    subprocess.run([sys.executable, "-c", script], input=text, cwd=tmp_path, check=True)
    assert [record.text for record in read(tmp_path / "a.jsonl")] == ["in 杭州", "Graz"]
    assert (tmp_path / "e.jsonl").exists()


def test_a_terminal_gets_highlights(demo):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "metal", "convert", demo.folder / "test.jsonl"]
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    with subprocess.Popen(command, stdout=terminal, env=environment) as process:
        shown = b""
        while b"(drug)" not in shown:
            shown += os.read(screen, 1000)
        process.kill()
    os.close(screen)
    os.close(terminal)
    assert b"\x1b[1;36m[250 mg]" in shown
