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
from typing import Any

import httpx
from baselines import IntegerClassifier
from common import RUNS, header, row
from distillation import split, tagger
from field_suite import DOMAINS, domain
from measuring import call, command, prose, write_prose

import metal

PEER_WORDS = 6000
WORDS = {"teacher": 40_000, "pruned": 40_000, "small": 150_000, "tiny": 1_000_000}
CLIENTS, SECONDS = (1, 16), 6


def packed(name: str) -> Path:
    if not (folder := RUNS / f"packed,{name}").exists():
        size, pool = ("teacher", split("few-nerd")[2]) if name == "pruned" else (name, None)
        metal.Tagger.load(tagger("few-nerd", size), "cpu").pack(folder, pool)
    return folder


def scoring(folder: Path) -> None:
    """F1 before packing, in float32, and after. The field suite's taggers have 1,000 words."""
    header("", "float32", "packed", "packed and pruned")
    test, teacher = (
        split("few-nerd")[0],
        metal.Tagger.load(tagger("few-nerd", "teacher"), exact=True),
    )
    own: tuple[Any, ...] = (
        teacher,
        *map(metal.PackedTagger.load, map(packed, ("teacher", "pruned"))),
    )
    row("Few-NERD", *(one.evaluate(test).f1 for one in own))
    for name in DOMAINS:
        task = domain(name, "test")
        exact = metal.Model.load("en", "cpu", exact=True).adapt(task.support(1000, 0), task.types)
        exact.pack(folder / name, task.pool)
        row(
            name,
            exact.evaluate(task.held).f1,
            "",
            metal.PackedTagger.load(folder / name).evaluate(task.held).f1,
        )


def tagging(folder: Path) -> None:
    taggers, out = {size: packed(size) for size in WORDS}, folder / "out.jsonl"
    lines = write_prose(folder / "peer.txt", PEER_WORDS).read_text("utf-8").splitlines()
    peer, paces = IntegerClassifier(RUNS / "bert-int8.onnx"), []
    ratios = ("times the peer", "times the peer with a thread to a batch")
    header("", "words", "words a second", *ratios, "peak MB", "seconds for one line")
    for apart, title in enumerate(("the peer", "the peer with a thread to a batch")):
        peer.tag(lines[:16], 8, bool(apart))
        seconds = {
            n: call(partial(peer.tag, lines, n, bool(apart))).seconds for n in (4, 8, 16, 32)
        }
        best = min(seconds, key=seconds.__getitem__)
        paces.append(PEER_WORDS / seconds[best])
        row(f"{title}, in batches of {best}", f"{PEER_WORDS:,}", f"{paces[-1]:,.0f}", *[""] * 4)
    line = write_prose(folder / "line.txt", 1)
    for size, own in taggers.items():
        start = median(command("tag", own, line, "--out", out).seconds for _ in range(3))
        cost = command("tag", own, write_prose(folder / "text.txt", WORDS[size]), "--out", out)
        speed = WORDS[size] / cost.seconds
        cells = (*(f"{speed / one:.2f}" for one in paces), f"{cost.megabytes:,.0f}", f"{start:.2f}")
        row(size, f"{WORDS[size]:,}", f"{speed:,.0f}", *cells)


def serving(_: Path) -> None:
    """Each client sends a sentence, and the next as soon as it has the answer."""
    header("", "clients", "requests a second", "median, ms", "99th percentile, ms")
    for size in ("teacher", "small", "tiny"):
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
    parts = {one.__name__: one for one in (scoring, tagging, serving)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    with TemporaryDirectory() as folder:
        for name in parser.parse_args().parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
