import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import metal
from episodes import InputError, Record
from episodes.ontology import describe
from metal.annotate.language_model import LanguageModel


@pytest.fixture
def endpoint(demo):
    """It answers with the demo's labels, unless `reply` gives a status or a text of its own."""
    gold = {one.text: one.spans for one in demo.pool}
    own = SimpleNamespace(paid=[], headers=[], reply=lambda body: None)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            own.headers.append(self.headers)
            text, given = body["messages"][-1]["content"], own.reply(body)
            found = [{"text": one.text, "type": one.label} for one in gold.get(text, ())]
            content = given if isinstance(given, str) else json.dumps({"mentions": found})
            status = given if isinstance(given, int) else 200
            own.paid += [text] * (status == 200)
            self.send_response(status if self.path == "/v1/chat/completions" else 404)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        own.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield own
        server.shutdown()


@pytest.fixture
def label(cli, endpoint, demo, train):
    def run(*options, status=0):
        fixed = (f"--llm={endpoint.address}", "--llm-model=tiny", f"--model={train()}")
        pool, types = demo.folder / "pool.jsonl", "--types=drug,dose,symptom"
        return cli("label", pool, types, *fixed, *options, status=status)

    return run


def asked(endpoint, text, reply, types="drug,dose", events=False):
    endpoint.reply = reply if callable(reply) else lambda _: reply
    with closing(LanguageModel(endpoint.address, "tiny", describe(types), events)) as model:
        return model.label(Record(text)), model.dropped


def test_it_keeps_to_its_budget_retries_and_resumes_without_paying_twice(label, endpoint, demo):
    endpoint.reply = lambda _: (
        429 if len(endpoint.headers) == 2 else (len(endpoint.paid) > 3 and 503) or None
    )
    assert "goes on from them" in label("--out=l.jsonl", "--words=120", status=2).err
    assert len(metal.read("l.jsonl")) == 4
    endpoint.reply = lambda _: None
    for _ in range(2):
        label("--out=l.jsonl", "--words=120")
    labelled, gold = metal.read("l.jsonl"), {one.text: one.spans for one in demo.pool}
    assert [one.text for one in labelled] == endpoint.paid == list(dict.fromkeys(endpoint.paid))
    assert 80 < sum(len(one.text.split()) for one in labelled) <= 120
    assert all(one.spans == gold[one.text] for one in labelled)
    assert {(*one.fields["labelled_by"], one.fields["model_labelled"]) for one in labelled} == {
        ("model:tiny", True)
    }


def test_in_a_project_its_labels_wait_for_review_the_most_doubtful_first(label, endpoint, demo):
    def reply(body):
        if len(endpoint.paid) == 5:
            words = body["messages"][-1]["content"].split()
            return json.dumps([{"text": word, "type": "dose"} for word in words[::2]])
        return None

    endpoint.reply = reply
    label("--project=project", "--words=300")
    with metal.Project("project", demo.pool, labeller="Ann") as project:
        items = project.review()
        assert [one.reason for one in items] == ["model-labelled"] * len(endpoint.paid)
        assert items[0].record.text == endpoint.paid[5]
        assert project.status()["curve"] == []
        project.answer(project.draft(items[0].record), [])
        assert len(project.review()) == len(items) - 1
        fields = project.labelled()[-1].fields
        assert (fields["reviewed_by"], "model_labelled" in fields) == ("Ann", False)
    label("--project=project", "--words=300")
    assert len(endpoint.paid) == len(items)


def test_imported_labels_of_a_model_wait_for_review_too(label, start):
    label("--out=l.jsonl", "--words=30")
    (project := start()).add_labels(metal.read("l.jsonl"))
    assert {(one.reason, *one.answers) for one in project.review()} == {
        ("model-labelled", "model:tiny")
    }


def test_mentions_are_aligned_to_whole_words_or_dropped(endpoint):
    given = [("ASPIRIN", "Drug"), ("20mg", "dose"), ("spir", "drug"), ("gin", "drug")]
    given += [("Take", "verb"), ("阿司匹林", "drug")]
    mentions = [*({"text": text, "type": name} for text, name in given), 7]
    reply = f"<think>[?]</think>Here:\n```json\n{json.dumps({'mentions': mentions})}\n```"
    record, dropped = asked(endpoint, "Take aspirin 20  mg. 服用阿司匹林片, or aspirin.", reply)
    assert [one.text for one in record.spans] == ["aspirin", "20  mg", "阿司匹林", "aspirin"]
    assert dropped == 4


def test_events_get_their_nearest_arguments(endpoint):
    arguments = [{"text": "Al", "role": "who"}, {"text": "Cy", "role": "who"}]
    reply = json.dumps([{"text": "left", "type": "Go", "arguments": arguments}])
    record, dropped = asked(endpoint, "Al ate, and Al left.", reply, {"Go": ["who"]}, True)
    assert ([one.start for one in record.events[0].arguments], dropped) == ([12], 1)


def test_a_server_that_refuses_a_schema_is_asked_without(endpoint):
    record, _ = asked(endpoint, "No.", lambda body: 400 if "response_format" in body else "[]")
    assert record.spans == ()


def test_replies_with_no_list_stop_the_run_and_are_not_paid_for_again(label, endpoint):
    endpoint.reply = lambda _: "I cannot."
    assert "held no list" in label("--out=l.jsonl", status=2).err
    endpoint.reply = lambda _: None
    label("--out=l.jsonl", "--words=80")
    assert 3 < len(endpoint.paid) == len(set(endpoint.paid))


def test_text_and_keys_go_nowhere_else(endpoint, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "secret")
    for name in ("HTTP_PROXY", "ALL_PROXY"):  # as a proxy, the endpoint would answer 404
        monkeypatch.setenv(name, endpoint.address)
    monkeypatch.setenv("NO_PROXY", "")
    monkeypatch.setenv("no_proxy", "")
    assert asked(endpoint, "No.", "[]")[0].spans == ()
    with pytest.raises(InputError, match="failed"):
        asked(endpoint, "No.", 307)
    assert len(endpoint.headers) == 2
    assert "secret" not in str(endpoint.headers[0])
