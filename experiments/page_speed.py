"""How soon each of five people gets the next sentence, in a pool of 100,000. It needs no cache."""

import argparse
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from common import header, row
from measuring import corpus, empty_cache, prose

import metal
from episodes import Record

GIVEN = 100
TYPES = ("location-GPE", "person-actor", "art-music", "product-car")


def call(server: HTTPConnection, path: str, body: Any = None) -> Any:
    method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
    server.request(method, f"/api/{path}", content, {"Content-Type": "application/json"})
    return json.load(server.getresponse())


def labelling(address: str, answers: int, person: int) -> list[float]:
    """Return the seconds from each answer to the next sentence. An answer takes 2 to 6 seconds."""
    who, random, times = f"labeller={person}&tab={person}", Random(person), []
    server = HTTPConnection(address)  # kept open, as by a browser

    def next_record() -> Any:
        while not (draft := call(server, f"next?{who}")["draft"]):
            time.sleep(0.25)
        return draft["record"]

    record = next_record()
    for number in range(answers):
        for _ in range(random.randint(2, 6)):  # as the page does
            time.sleep(random.uniform(0.8, 1.2))
            call(server, "status")
            call(server, f"hold?{who}", {"text": record["text"]})
        spans = [[s["start"], s["end"], str(TYPES.index(s["label"]) + 1)] for s in record["spans"]]
        answer = {"record": {"text": record["text"], "spans": spans}, "types": [1, 2, 3, 4]}
        started = time.perf_counter()
        call(server, f"answers?{who}", {**answer, "request": f"{person}-{number}"})
        record = next_record()
        times.append(time.perf_counter() - started)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, value in {"people": 5, "pool": 100_000, "answers": 30}.items():
        parser.add_argument(f"--{name}", type=int, default=value)
    given = parser.parse_args()
    known = (Record.from_words(one.words, one.keeping(TYPES).spans) for one in corpus())
    with TemporaryDirectory() as folder, empty_cache():
        pool, labels = Path(folder, "pool.jsonl"), Path(folder, "given.jsonl")
        metal.write((Record(" ".join(one)) for one in islice(prose(), given.pool)), pool)
        metal.write(islice((one for one in known if one.spans), GIVEN), labels)
        command = [sys.executable, "-m", "metal", "annotate", str(pool), f"--labelled={labels}"]
        command += [f"--types={','.join(TYPES)}", f"--project={folder}/project", "--port=0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                address = urlsplit(next(iter(process.stdout or ())).strip()).netloc
                while call(HTTPConnection(address), "status")["shortlist"] < 100:
                    time.sleep(0.5)
                with ThreadPoolExecutor(given.people) as people:
                    each = people.map(
                        partial(labelling, address, given.answers), range(given.people)
                    )
                    times = [1000 * one for own in each for one in own]
                status = call(HTTPConnection(address), "status")
            finally:
                process.terminate()
    header("answers", "median, ms", "95th percentile, ms", "slowest, ms", "sentences encoded")
    slow = quantiles(times, n=20, method="inclusive")[-1]
    row(len(times), median(times), slow, max(times), status["encoded"])


if __name__ == "__main__":
    main()
