import json
import multiprocessing
import socket
import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from playwright.sync_api import expect

from metal.cli import run

# Each server is forked from a process that has done the slow imports once.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    ["metal.annotate.server", "transformers.models.bert.modeling_bert", "torch._dynamo"]
)


class Server:
    """`metal annotate` in a process of its own."""

    def __init__(self, *arguments):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}/"
        self.command = ["annotate", *map(str, arguments), f"--port={self.port}"]
        self.start()

    def start(self):
        self.process = FORKS.Process(target=run, args=(self.command,), daemon=True)
        self.process.start()
        while self.process.is_alive():
            try:
                return self.call("status")
            except OSError:
                time.sleep(0.05)
        raise AssertionError(f"the server ended with {self.process.exitcode}")

    def kill(self):
        self.process.kill()
        self.process.join()

    def call(self, path, body=None, **headers):
        """The status and the reply."""
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json", **headers}
        request = Request(f"http://127.0.0.1:{self.port}/api/{path}", data, headers)
        try:
            reply = build_opener(ProxyHandler({})).open(request, timeout=120)
        except HTTPError as error:
            reply = error
        with reply:
            return reply.status, json.load(reply)


@pytest.fixture
def serve(train, tmp_path):
    servers = []

    def started(pool=None, types="drug,dose,symptom", *options, model=None):
        project = ("--project", tmp_path / "project", "--model", model or train())
        servers.append(Server(*([pool, "--types", types] if pool else ()), *project, *options))
        return servers[-1]

    yield started
    for server in servers:
        server.kill()


@pytest.fixture
def start(train, demo, tmp_path):
    import metal

    def started(pool=demo.pool, types=demo.types, **options):
        return metal.Project(tmp_path / "project", pool, types, **{"model": train(), **options})

    return started


class Person:
    """Somebody at the page."""

    def __init__(self, page, address, name):
        self.page = page
        page.on("dialog", lambda question: question.accept())
        page.goto(address)
        page.get_by_label("Your name").fill(name)
        self.press("Enter")

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def sees(self, selector, text):
        expect(self[selector]).to_contain_text(text)
        expect(self["#sheet"]).to_have_attribute("aria-busy", "false")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def answers(self, key="Enter"):
        """After a look at the sentence."""
        expect(self["#sheet"]).to_have_attribute("aria-busy", "false")
        self.page.wait_for_timeout(550)
        self.press(key)

    def word(self, text):
        return self["#sentence .word"].get_by_text(text, exact=True)

    def drag(self, start, end):
        self.word(start).hover(position={"x": 2, "y": 8})
        self.page.mouse.down()
        box = self.word(end).bounding_box()
        self.page.mouse.move(box["x"] + box["width"] * 0.7, box["y"] + 8, steps=3)
        self.page.mouse.up()

    def gives(self, name):
        self.press(self.page.locator("#choices button", has_text=name).locator("kbd").inner_text())

    def finds(self, text):
        """Opens a sentence, and clears its draft."""
        self.press("/")
        self["#query"].fill(text)
        self.page.locator("#results button", has_text=text).first.click()
        self.sees("#source", "Drafted by the model")
        self.clears()

    def clears(self):
        while self["#sentence mark"].count():
            self.press("ArrowDown", "Delete")

    @property
    def marks(self):
        """Each one's words, with its type run on."""
        return self["#sentence mark"].all_text_contents()


@pytest.fixture
def visit(new_page):
    expect.set_options(timeout=60_000)

    def visited(server, name="Ann", **options):
        person = Person(new_page(**options), server.address, name)
        if not server.call("status")[1]["needs"]:
            expect(person["#sentence .word"].first).to_be_visible()
        return person

    return visited


@pytest.fixture
def saved(tmp_path):
    """Each labelled record's mentions."""
    import metal

    return lambda: [
        [(span.text, span.label) for span in one.labels]
        for one in metal.Project(tmp_path / "project").labelled()
    ]


@pytest.fixture
def pool(tmp_path):
    def written(*lines):
        (path := tmp_path / "pool.txt").write_text("\n".join(lines), "utf-8")
        return path

    return written
