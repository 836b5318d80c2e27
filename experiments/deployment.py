"""Packed taggers against an int8 BERT-base on ONNX Runtime, and a server under load. Linux only."""

import argparse
import asyncio
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean, median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

import httpx
from baselines import IntegerClassifier
from common import RUNS, header, row
from distillation import split, tagger
from field_suite import DOMAINS, domain
from measuring import call, command, prose, write_prose

import metal

PEER_WORDS, TURNS = 3000, 3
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
    """A shared machine's pace drifts, so the peer is timed just before and after each run."""
    taggers, out = {size: packed(size) for size in WORDS}, folder / "out.jsonl"
    peers, line = _peers(folder), write_prose(folder / "line.txt", 1)

    def paces() -> list[float]:
        return [PEER_WORDS / call(one).seconds for one in peers]

    runs: dict[str, list[Sequence[float]]] = {size: [] for size in WORDS}
    after = paces()
    for size in [*WORDS] * TURNS:
        text = write_prose(folder / "text.txt", WORDS[size])
        start, cost = (command("tag", taggers[size], one, "--out", out) for one in (line, text))
        before, after, pace = after, paces(), WORDS[size] / cost.seconds
        ratios = (pace / fmean(pair) for pair in zip(before, after, strict=True))
        runs[size].append((pace, *ratios, cost.megabytes, start.seconds))
    titles = ("times the peer", "times the peer with a thread to a batch")
    header("", "words", "words a second", *titles, "peak MB", "seconds for one line")
    for size, own in runs.items():
        row(size, f"{WORDS[size]:,}", *map(_with_range, zip(*own, strict=True)))


def _peers(folder: Path) -> list[Callable[[], object]]:
    """Return the peer as it is usually run, and with a thread to a batch, at their best sizes."""
    lines = write_prose(folder / "peer.txt", PEER_WORDS).read_text("utf-8").splitlines()
    peer, best = IntegerClassifier(RUNS / "bert-int8.onnx"), list[Callable[[], object]]()
    for apart in (False, True):
        peer.tag(lines[:16], 8, apart)
        runs = (partial(peer.tag, lines, size, apart) for size in (4, 8, 16, 32))
        best.append(min(runs, key=lambda one: call(one).seconds))
    return best


def _with_range(values: Sequence[float]) -> str:
    digits = 0 if min(values) > 100 else 2
    return "{:,.{d}f} ({:,.{d}f} to {:,.{d}f})".format(
        median(values), min(values), max(values), d=digits
    )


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
