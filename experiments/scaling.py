"""The scaling table of docs/results.md: time and peak memory of commands as the input grows."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import metal
from metal.demo import FOLDER

LAST = "She was given paracetamol"


def prose(words: int, separator: str) -> str:
    """The demo's sentences, each with a number of its own, so that none is a repeat."""
    sentences, parts, random = cycle(metal.read(FOLDER / "pool.jsonl")), [], Random(0)
    while words > 0:
        parts.append(f"{next(sentences).text[:-1]} in case {random.randrange(10**6)}")
        words -= len(parts[-1].split())
    return separator.join([*parts, LAST])


def endless(words: int) -> str:
    return prose(words, " ").replace(",", "").replace(".", "")


CASES: dict[str, tuple[str, int, Callable[[int], str]]] = {
    "tag, one line": ("tag", 200_000, lambda words: prose(words, ". ")),
    "tag, one sentence": ("tag", 5_000, endless),
    "tag, a sentence a line": ("tag", 30_000, lambda words: prose(words, ".\n")),
    "convert, a sentence a line": ("convert", 2_000_000, lambda words: prose(words, ".\n")),
}


def measure(*arguments: str | Path) -> tuple[float, float]:
    """Seconds and peak megabytes of one command, start-up included."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "metal", *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"metal {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tagger", help="the tagger that `metal demo --out` saves")
    tagger = parser.parse_args().tagger
    print("| input | words | seconds | peak MB |")
    with TemporaryDirectory() as folder:
        source, out = Path(folder, "in.txt"), Path(folder, "out.jsonl")
        for name, (command, size, make) in CASES.items():
            for words in (size, 10 * size):
                source.write_text(make(words), "utf-8")
                tagging = [tagger] if command == "tag" else []
                seconds, megabytes = measure(command, *tagging, source, "--out", out)
                if tagging:
                    last = json.loads(out.read_bytes().splitlines()[-1])
                    if last["spans"][-1]["end"] != len(last["text"]):
                        raise SystemExit(f"{name}: the last word was not tagged")
                print(f"| {name} | {words:,} | {seconds:.1f} | {megabytes:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
