import json
import os
import subprocess
import sys

import pytest

import metal
from episodes import InputError
from metal.encoders.cache import FeatureCache
from metal.selection import pools, selector


@pytest.fixture(scope="module")
def student(tagger, demo):
    return tagger.with_thresholds(0.25).distill(demo.pool, demo.pool[:16])


def test_a_student_learns_and_is_an_ordinary_tagger(student, tagger, demo, tmp_path):
    assert student.evaluate(demo.test).f1 > 0.6 * tagger.evaluate(demo.test).f1
    assert student.thresholds["drug"] == student.config.network.threshold != 0.25
    student.save(tmp_path)
    again = metal.load(tmp_path)
    assert again.history.agreement == student.history.agreement
    assert again.tag(demo.test) == student.tag(demo.test)
    assert [again.tag([one])[0] for one in demo.test[:5]] == again.tag(demo.test)[:5]
    assert len(again.tag(["😀\ud83d 中文 " + "x" * 5000, ""])) == 2
    assert len(again.select(demo.test, count=2)) == 2
    with pytest.raises(InputError, match="nothing to distil"):
        again.distill(demo.pool)


def test_it_needs_neither_an_encoder_nor_a_download(student, demo, tmp_path):
    student.save(tmp_path / "student")
    program = (
        "import metal, sys; [one] = metal.load(sys.argv[1]).tag(sys.argv[2]); "
        "print(len(one.spans), 'transformers' in sys.modules)"
    )
    offline = {**os.environ, "HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    line = [sys.executable, "-c", program, tmp_path / "student", demo.pool[0].text]
    found = subprocess.check_output(line, env=offline, text=True).split()
    assert found == [str(len(student.tag(demo.pool[:1])[0].spans)), "False"]


def test_the_command_ignores_the_pools_labels(cli, student, tagger, demo):
    tagger.with_thresholds(0.25).save(tagger_folder := "teacher")
    metal.write((one.unlabelled() for one in demo.pool), "pool.jsonl")
    metal.write(demo.pool[:16], "true.jsonl")
    given = (tagger_folder, "pool.jsonl", "--labelled=true.jsonl")
    assert json.loads(cli("distill", *given, "--out=S", "--json").out) == student.history.agreement
    assert metal.load("S").tag(demo.test) == student.tag(demo.test)
    assert "is the teacher" in cli("distill", *given, "--out", tagger_folder, status=2).err


def test_only_a_shortlist_of_a_large_pool_is_encoded(model, demo, monkeypatch, tmp_path):
    for module in (pools, selector):
        monkeypatch.setattr(module, "LARGE", 50)
    monkeypatch.setattr(selector, "_SAMPLE", 30)
    monkeypatch.setenv("METAL_CACHE", str(tmp_path))
    pool = [{"id": at, "text": f"In room {at} {demo.pool[at % 40].text}"} for at in range(2000)]
    picks = model.select(pool, demo.types, demo.pool[:8], count=5)
    assert [pool[one.fields["record"]]["id"] for one in picks] == [
        one.fields["id"] for one in picks
    ]
    assert len({one.text for one in picks}) == 5
    assert FeatureCache().size < 0.1 * sum(len(one["text"].split()) for one in pool) * 2304
    assert len(model.select(pool, demo.types, count=100, strategy="random")) == 100
