import json
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest


class Server:
    """`metal annotate` in a process of its own."""

    def __init__(self, *arguments):
        self.command = [sys.executable, "-m", "metal", "annotate", *map(str, arguments)]
        self.port = 0
        self.start()

    def start(self):
        command = [*self.command, f"--port={self.port}"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        self.port = int(self.address.split(":")[2].split("/")[0])

    def kill(self):
        with self.process:
            self.process.kill()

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

    def started(pool, types="drug,dose,symptom", *options, model=None):
        project = ("--project", tmp_path / "project", "--model", model or train())
        servers.append(Server(pool, "--types", types, *project, *options))
        return servers[-1]

    yield started
    for server in servers:
        server.kill()
