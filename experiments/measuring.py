"""Time and peak memory, of a call or of a command, and text to spend them on."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from common import sentences

from episodes import Sentence

# Started from a small process, since a child's peak includes that of the parent that forked it.
_LAUNCHER = """import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_maxrss)
sys.exit(bool(status))"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def call(work: Callable[[], object]) -> Cost:
    """The memory is that of this whole process, from Linux's high-water mark."""
    Path("/proc/self/clear_refs").write_text("5")
    started = time.perf_counter()
    work()
    seconds = time.perf_counter() - started
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return Cost(seconds, int(peak) / 1024)


def command(*arguments: object) -> Cost:
    """`metal` in a process of its own, start-up included."""
    line = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "metal", *map(str, arguments)]
    started = time.perf_counter()
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"metal {arguments[0]} failed: {done.stderr[-2000:]}")
    return Cost(time.perf_counter() - started, int(done.stdout) / 1024)


@contextmanager
def empty_cache() -> Iterator[None]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, METAL_CACHE=folder):
        yield


@cache
def corpus() -> list[Sentence]:
    """Wikipedia sentences with Few-NERD's test types, in a fixed random order."""
    everything = sentences("few-nerd/inter/test.txt")
    return Random(1).sample(everything, len(everything))


def prose() -> Iterator[tuple[str, ...]]:
    """The corpus, and then without end the first half of one sentence and the second of another."""
    random, known = Random(0), [one.words for one in corpus()]
    yield from known
    while True:
        one, other = random.sample(known, 2)
        yield one[: len(one) // 2] + other[len(other) // 2 :]


def write_prose(path: Path, words: int, separator: str = "\n") -> Path:
    with path.open("w", encoding="utf-8") as file:
        for sentence in prose():
            file.write(" ".join(sentence) + separator)
            if (words := words - len(sentence)) <= 0:
                return path
    raise AssertionError
