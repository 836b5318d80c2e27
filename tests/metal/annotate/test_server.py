import asyncio
import threading
from http.client import HTTPException
from itertools import count
from random import Random

import pytest
from starlette.responses import Response

import metal
from metal.web.access import Guard


def answer(number):
    record = {"text": f"Take pill {number}", "spans": [[5, 9, "1"]]}
    return {"request": f"r{number}", "record": record, "types": [1, 2, 3]}


def test_no_acknowledged_answer_is_lost_to_a_kill(serve, demo, tmp_path):
    server, random = serve(demo.folder / "pool.jsonl"), Random(0)
    acknowledged, numbers = [], count()

    def send(enough, target):
        for number in numbers:
            try:
                assert server.call("answers", answer(number))[0] == 200
            except OSError, HTTPException:
                break
            acknowledged.append(number)
            if len(acknowledged) >= target:
                enough.set()
        enough.set()

    for kill in range(3):
        if kill:
            server.start()
        enough, target = threading.Event(), len(acknowledged) + random.randint(2, 8)
        senders = [threading.Thread(target=send, args=(enough, target)) for _ in range(3)]
        for sender in senders:
            sender.start()
        enough.wait()
        server.kill()
        for sender in senders:
            sender.join()
        saved = {record.text for record in metal.Project(tmp_path / "project").labelled()}
        assert {f"Take pill {number}" for number in acknowledged} <= saved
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
    [saved] = server.call("history")[1]["answers"]
    assert (saved["request"], saved["record"]["spans"]) == ("again", [])
    server.process.terminate()
    assert server.process.wait(60) == 143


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


def test_an_address_beyond_loopback_needs_the_printed_token(serve, demo):
    server = serve(demo.folder / "pool.jsonl", "drug", "--host=0.0.0.0")
    token = server.address.partition("#token=")[2]
    assert server.call("status")[0] == 401
    assert server.call("status", Authorization=f"Bearer {token}")[1]["pool"] == 64
