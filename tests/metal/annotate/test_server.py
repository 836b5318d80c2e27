import asyncio
import mimetypes
import subprocess
import sys
import threading
from functools import partial
from http.client import HTTPException
from itertools import count
from random import Random
from urllib.parse import urlsplit

import httpx
import pytest
from starlette.responses import Response
from starlette.testclient import TestClient

import metal
from metal.annotate.server import application
from metal.web.access import Guard


def answer(number):
    record = {"text": f"Take pill {number}", "spans": [[5, 9, "1"]]}
    return {"request": f"r{number}", "record": record, "types": [1, 2, 3]}


def test_no_acknowledged_answer_is_lost_to_a_kill(serve, demo, tmp_path):
    server, random = serve(demo.folder / "pool.jsonl"), Random(0)
    acknowledged, numbers = [], count()

    def send(name, enough, target):
        for number in numbers:
            try:
                assert server.call(f"answers?labeller={name}", answer(number))[0] == 200
            except OSError, HTTPException:
                break
            acknowledged.append((f"Take pill {number}", name))
            if len(acknowledged) >= target:
                enough.set()
        enough.set()

    for kill in range(20):
        if kill:
            server.start()
        enough, target = threading.Event(), len(acknowledged) + random.randint(2, 8)
        senders = [threading.Thread(target=send, args=(name, enough, target)) for name in "AB"]
        for sender in senders:
            sender.start()
        enough.wait()
        server.kill()
        for sender in senders:
            sender.join()
        labelled = metal.Project(tmp_path / "project").labelled()
        assert set(acknowledged) <= {(one.text, *one.fields["labelled_by"]) for one in labelled}
        assert len(acknowledged) >= target


def test_requests_save_once_and_only_from_the_page_itself(serve, demo):
    server = serve(demo.folder / "pool.jsonl")
    corrected = {**answer(1), "request": "again", "record": {"text": "Take pill 1", "spans": []}}
    for body in (answer(1), corrected, answer(1)):
        assert server.call("answers", body, Origin=server.address.rstrip("/"))[0] == 200
    assert server.call("answers", answer(2), Origin="http://example.org")[0] == 403
    assert server.call("answers", answer(2), Host=f"example.org:{server.port}")[0] == 403
    assert server.call("answers", {**answer(2), "record": {"text": "", "spans": 1}})[0] == 400
    assert server.call("answers", {})[0] == 400
    [saved] = server.call("history")[1]["rows"]
    assert (saved["request"], saved["record"]["spans"]) == ("again", [])


@pytest.mark.parametrize(
    ("token", "headers", "status"),
    [
        (None, {"host": "localhost:1"}, 200),
        (None, {"host": "localhost.example.org:1"}, 403),
        (None, {"host": "["}, 403),
        (None, {"host": "localhost:1", "origin": "http://localhost:2"}, 403),
        (None, {"host": "localhost:1", "origin": "null"}, 403),
        (None, {"host": "localhost:1", "sec-fetch-site": "same-site"}, 403),
        (None, {"host": "localhost:1", "content-length": "50000001"}, 413),
        ("secret", {"host": "laptop:1"}, 401),
        ("secret", {"host": "laptop:1", "authorization": "Bearer wrong"}, 401),
        ("secret", {"host": "laptop:1", "authorization": "Bearer secret"}, 200),
    ],
)
def test_who_is_let_in(token, headers, status):
    sent = []

    async def send(message):
        sent.append(message)

    pairs = [(name.encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "http", "path": "/api/status", "headers": pairs}
    asyncio.run(Guard(Response(), "127.0.0.1", token, "/api/")(scope, None, send))
    assert sent[0]["status"] == status


def test_an_address_beyond_loopback_needs_the_printed_token(tmp_path):
    command = [sys.executable, "-m", "metal", "annotate", "--host=0.0.0.0", "--port=0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            get = partial(httpx.get, f"http://127.0.0.1:{address.port}/api/status", trust_env=False)
            assert get(timeout=60).status_code == 401
            allowed = get(headers={"Authorization": address.fragment.replace("token=", "Bearer ")})
            assert allowed.json()["needs"] == ["pool", "types"]
        finally:
            server.terminate()
    assert server.returncode == 143
    assert (tmp_path / "metal-project").is_dir()


def test_scripts_are_served_as_scripts_whatever_the_system_says(start):
    mimetypes.add_type("text/plain", ".js")  # as Windows's registry often does
    reply = TestClient(application(start())).get("/views/sheet.js")
    assert reply.headers["content-type"].startswith("text/javascript")
