"""Packed taggers against an int8 BERT-base on ONNX Runtime, and a server under load. Linux only."""

import argparse
import asyncio
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import httpx
from baselines import IntegerClassifier
from common import RUNS, header, row
from distillation import tagger
from measuring import call, command, prose, write_prose

import metal

PEER_WORDS, WORDS = 6000, {"teacher": 40_000, "small": 150_000, "tiny": 1_000_000}
CLIENTS, SECONDS = (1, 16), 6


def packed(size: str) -> Path:
    if not (folder := RUNS / f"packed,{size}").exists():
        metal.Tagger.load(tagger("few-nerd", size), "cpu").pack(folder)
    return folder


def tagging(folder: Path) -> None:
    taggers, out = {size: packed(size) for size in WORDS}, folder / "out.jsonl"
    lines = write_prose(folder / "peer.txt", PEER_WORDS).read_text("utf-8").splitlines()
    peer = IntegerClassifier(RUNS / "bert-int8.onnx")
    peer.tag(lines[:16])
    seconds = {size: call(partial(peer.tag, lines, size)).seconds for size in (4, 8, 16, 32)}
    pace = PEER_WORDS / min(seconds.values())
    header("", "words", "words a second", "times the peer", "peak MB", "seconds for one line")
    best = min(seconds, key=seconds.__getitem__)
    row(f"the peer, in batches of {best}", f"{PEER_WORDS:,}", f"{pace:,.0f}", 1, "", "")
    line = write_prose(folder / "line.txt", 1)
    for size, own in taggers.items():
        start = median(command("tag", own, line, "--out", out).seconds for _ in range(3))
        cost = command("tag", own, write_prose(folder / "text.txt", WORDS[size]), "--out", out)
        speed = WORDS[size] / cost.seconds
        cells = (f"{speed:,.0f}", f"{speed / pace:.2f}", f"{cost.megabytes:,.0f}", f"{start:.2f}")
        row(size, f"{WORDS[size]:,}", *cells)


def serving(_: Path) -> None:
    """Each client sends a sentence, and the next as soon as it has the answer."""
    header("", "clients", "requests a second", "median, ms", "99th percentile, ms")
    for size in WORDS:
        line = [sys.executable, "-m", "metal", "serve", str(packed(size)), "--port=0"]
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
            address = next(server.stdout or iter([""])).strip()
            for clients in CLIENTS:
                times = asyncio.run(_load(address, clients, map(" ".join, prose())))
                slowest = quantiles(times, n=100, method="inclusive")[-1]
                row(size, clients, len(times) / SECONDS, 1000 * median(times), 1000 * slowest)
            server.terminate()


async def _load(address: str, clients: int, texts: Iterator[str]) -> Sequence[float]:
    times: list[float] = []

    async def work(client: httpx.AsyncClient) -> None:
        while (started := time.perf_counter()) < end:
            (await client.post("tag", json={"texts": list(islice(texts, 1))})).raise_for_status()
            times.append(time.perf_counter() - started)

    own = [httpx.AsyncClient(base_url=address, trust_env=False) for _ in range(clients)]
    await own[0].post("tag", json={"texts": [next(texts)]})
    end = time.perf_counter() + SECONDS
    await asyncio.gather(*map(work, own))
    return times


def main() -> None:
    parts = {one.__name__: one for one in (tagging, serving)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    with TemporaryDirectory() as folder:
        for name in parser.parse_args().parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
