"""Batches shared among the cores, a thread to each. ONNX Runtime releases Python's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import current_thread

_NAME = "metal-batch"


def free_cores() -> int:
    """Return how many the process may use, counted as torch does, or 1 within `in_threads`."""
    if current_thread().name.startswith(_NAME):
        return 1
    given = os.environ.get("OMP_NUM_THREADS", "")
    return (int(given) if given.isdecimal() else 0) or os.process_cpu_count() or 1


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """As `map`."""
    items = list(items)
    if (count := min(free_cores(), len(items))) < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(count, _NAME) as pool:
        yield from pool.map(work, items)


def share(total: int, most: int) -> int:
    """Return a size of batch, up to `most`, with which `total` keeps each core at work."""
    return min(most, -(-total // free_cores()))
