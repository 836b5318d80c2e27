"""Packed taggers, and the places that a tagger goes: the light install, HTTP, spaCy and the hub."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import httpx
import pytest
import spacy
from playwright.sync_api import expect

import metal
from episodes import InputError
from metal.deploy import server
from metal.deploy.batching import Batcher

ROOT = Path(__file__).parents[2]
LIGHT = ROOT / ".venv/light"
ODD = ["", " ", "a", "😀\ud83d 中文 </s> " + "x" * 3000, "Take 20 mg of omeprazole.\n" * 60]
pytestmark = pytest.mark.skipif(not find_spec("onnxruntime"), reason="it has no build for 3.15")


@pytest.fixture(scope="module")
def source(demo):
    return metal.load("en-small").adapt(demo.pool[:16], tuned=False).with_thresholds({"dose": 0.4})


@pytest.fixture(scope="module")
def packed(source, tmp_path_factory):
    source.pack(folder := tmp_path_factory.mktemp("packed"))
    return folder


@contextmanager
def serving(program, *arguments, **environment):
    line = [*program, "serve", *arguments, "--port=0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, env=os.environ | environment) as process:
        try:
            port = re.search(rb":(\d+)/", process.stdout.readline())[1].decode()
            with httpx.Client(
                base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120
            ) as own:
                yield own
        finally:
            process.kill()


@pytest.fixture(scope="module")
def client(packed):
    """The README's path, from the light install."""
    assert LIGHT.is_dir(), "run `make test`, which builds the light install"
    with serving([LIGHT / "bin/metal"], packed) as own:
        yield own


def test_a_packed_tagger_finds_what_its_source_does(source, packed, demo):
    tagger, texts = metal.load(packed), [*(one.text for one in demo.test), *ODD]
    assert (tagger.types, tagger.thresholds) == (source.types, source.thresholds)
    found = tagger.tag(texts)
    assert tagger.evaluate(source.tag(texts)).f1 > 98
    assert [tagger.tag([one])[0] for one in texts[:8]] == found[:8]
    for mine, theirs in zip(found[0].spans, source.tag(texts[0])[0].spans, strict=True):
        assert mine.score == pytest.approx(theirs.score, abs=0.02)
    assert tagger.evaluate(demo.pool[:3]).overlap[-1]["sentences"] == 3
    assert not any(str(ROOT).encode() in one.read_bytes() for one in packed.iterdir())


def test_threads_change_no_result(packed, demo, monkeypatch):
    tagger, found = metal.load(packed), []
    for count in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", count)
        found.append(tagger.tag(demo.test))
    assert found[0] == found[1]


@pytest.mark.slow
def test_a_pruned_tagger_is_smaller_and_finds_much_the_same(source, packed, demo, tmp_path):
    pool = [f"{one.text} {other.text}" for one in demo.pool for other in demo.pool[:8]]
    with pytest.raises(InputError, match="needs a pool of 8,000 words"):
        source.pack(tmp_path, demo.pool)
    source.pack(tmp_path, pool)
    for name in ("encoder.onnx", "spans.onnx"):
        assert (tmp_path / name).stat().st_size < 0.85 * (packed / name).stat().st_size
    assert metal.load(tmp_path).evaluate(source.tag(demo.test)).f1 > 90


def test_what_cannot_be_done_with_one_is_refused(packed, demo, cli, tmp_path):
    pool = demo.folder / "pool.jsonl"
    assert "runs in 8 bits" in cli("tag", packed, pool, "--exact", status=2).err
    assert "is a packed tagger" in cli("distill", packed, pool, "--out=a", status=2).err
    assert "must not replace" in cli("adapt", pool, "--out", packed, status=2).err
    shutil.copytree(packed, "cut")
    Path("cut/spans.onnx").write_bytes(b"\0")
    assert "spans.onnx does not match" in cli("tag", "cut", pool, status=2).err


def test_the_light_install_is_light_and_says_what_it_lacks(packed, demo, tmp_path):
    files = [one for one in LIGHT.rglob("*") if one.is_file() and not one.is_symlink()]
    assert sum(one.stat().st_size for one in files) < 300e6
    assert not {"torch", "transformers"} & {
        one.parent.name for one in files if one.parent.parent.name == "site-packages"
    }

    def light(*arguments):
        line = [LIGHT / "bin/metal", *arguments]
        return subprocess.run(line, capture_output=True, text=True, cwd=tmp_path)

    test = demo.folder / "test.jsonl"
    assert json.loads(light("evaluate", packed, "--data", test, "--json").stdout)["f1"] > 85
    assert light("tag", packed, test, "--out=mentions.xlsx").returncode == 0
    assert light("--version").stdout.startswith("0.")
    refused = light("adapt", test, "--out=tagger")
    assert refused.returncode == 2 and "complete install" in refused.stderr


def test_the_server_answers_as_tag_does(client, packed, demo):
    texts = [*(one.text for one in demo.test), *ODD]
    expected = [[(s.start, s.label) for s in one.spans] for one in metal.load(packed).tag(texts)]

    def ask(text):
        body, kind = json.dumps({"texts": [text, text]}), {"Content-Type": "application/json"}
        one, again = client.post("/tag", content=body, headers=kind).json()["records"]
        assert one["text"] == again["text"] == text
        return [(span["start"], span["label"]) for span in one["spans"]]

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(ask, texts)) == expected
    assert client.post("/tag", json={"texts": []}).json() == {"records": []}
    assert client.get("/health").json() == {"status": "ok"}


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        ({"text": "a"}, {}, 400),
        ({"texts": "a"}, {}, 400),
        ({"texts": [1]}, {}, 400),
        ({"texts": [""] * (server.MOST_TEXTS + 1)}, {}, 413),
        ({"texts": ["a" * (server.MOST_CHARACTERS + 1)]}, {}, 413),
        ({"texts": ["a"]}, {"Origin": "http://other.example"}, 403),
        ({"texts": ["a"]}, {"Host": "other.example"}, 403),
    ],
    ids=range(7),
)
def test_the_server_refuses_with_a_cause(client, body, headers, status):
    reply = client.post("/tag", json=body, headers=headers)
    assert (reply.status_code, list(reply.json())) == (status, ["error"])


def test_beyond_loopback_the_server_needs_its_token(packed):
    token, body = "a-token-of-some-length", {"texts": ["a"]}
    with serving(
        [sys.executable, "-m", "metal"], packed, "--host=0.0.0.0", METAL_TOKEN=token
    ) as own:
        assert own.post("/tag", json=body).status_code == 401
        assert own.post("/tag", json=body, headers={"Authorization": f"Bearer {token}"}).is_success
        assert own.get("/health").is_success


def test_the_servers_page_describes_and_tries_the_api(client, page):
    page.goto(str(client.base_url.join("/docs")))
    expect(page.locator("main")).to_contain_text("POST /tag")
    page.click("button")
    expect(page.locator("output")).to_contain_text('"label": "drug"', timeout=60_000)


def test_waiting_requests_share_a_batch_and_a_failure_ends_only_its_own():
    batches, may_finish = [], threading.Event()

    def tag(texts):
        batches.append(texts)
        may_finish.wait()
        return [1 / len(one) for one in texts]

    async def requests():
        batcher = Batcher(tag)
        first = asyncio.create_task(batcher.tag([""]))
        while not batches:
            await asyncio.sleep(0)
        others = asyncio.gather(batcher.tag(["a", "bb"]), batcher.tag(["cccc"]))
        await asyncio.sleep(0)
        may_finish.set()
        with pytest.raises(ZeroDivisionError):
            await first
        return await others

    with ThreadPoolExecutor() as apart:  # from the browser's event loop
        assert apart.submit(asyncio.run, requests()).result() == [[1, 0.5], [0.25]]
    assert batches == [[""], ["a", "bb", "cccc"]]


def test_the_spacy_component_keeps_earlier_entities(packed, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "amount", "pattern": "5 mg"}])
    nlp.add_pipe("metal", config={"tagger": str(packed)})
    nlp.to_disk(tmp_path)
    one, empty, other = spacy.load(tmp_path).pipe(["Take 20 mg of omeprazole.", "", "Take 5 mg."])
    assert [(s.text, s.label_) for s in one.ents] == [("20 mg", "dose"), ("omeprazole", "drug")]
    assert len(one.spans["sc"].attrs["scores"]) == 2 and not empty.ents
    assert (other.ents[0].label_, other.spans["sc"][0].label_) == ("amount", "dose")


def test_a_zip_of_any_tagger_opens(packed, tagger_folder, demo, cli):
    test = demo.folder / "test.jsonl"
    for folder, within in ((packed, "."), (tagger_folder, tagger_folder.name)):
        root = folder if within == "." else folder.parent
        archive = shutil.make_archive(folder.name, "zip", root, within)
        assert cli("tag", archive, test).out == cli("tag", folder, test).out
    assert (
        "is also an input" in cli("tag", archive, test, "--out", archive, "--to=csv", status=2).err
    )
    assert "no .zip that can be read" in cli("tag", test, test, status=2).err
    with pytest.raises(InputError, match="and has 0"):
        metal.load(shutil.make_archive("other", "zip", demo.folder))


def test_a_tagger_loads_from_the_hubs_cache(packed, tmp_path):
    place, commit = tmp_path / "models--owner--name", "0" * 40
    shutil.copytree(packed, place / "snapshots" / commit)
    (place / "refs").mkdir()
    (place / "refs/main").write_text(commit)
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    line = [sys.executable, "-m", "metal", "tag", "hf:owner/name", "-", "--redact", "--to=text"]
    out = subprocess.check_output(line, input=b"Take 20 mg of omeprazole.", env=environment)
    assert out == b"Take [dose] of [drug].\n"
    with pytest.raises(InputError, match="cannot load a model or a tagger from hf:"):
        metal.load("hf:sentence-transformers/all-MiniLM-L6-v2")
