"""Progress on standard error: a bar in a terminal, a line now and then in a log."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 60
_listener: ContextVar[Callable[[int], None] | None] = ContextVar("listener", default=None)


@cache
def console() -> Console:
    """That of standard error. A command that has nothing to say does not wait for rich."""
    from rich.console import Console

    return Console(stderr=True)


def listen(listener: Callable[[int], None]) -> None:
    """In this thread, show no progress and call `listener`, which may wait or raise."""
    _listener.set(listener)


@contextmanager
def progress_bar(title: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with each amount of work done."""
    if listener := _listener.get():
        yield listener
        return
    if sys.stderr and sys.stderr.isatty():
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console(), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=total)
            yield lambda amount: bar.advance(task, amount)
        return

    done, reported = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, reported
        done += amount
        if time.monotonic() - reported > _SECONDS_BETWEEN_LINES:
            reported = time.monotonic()
            log.info("%s: %s%s", title, f"{done:,}", f" of {total:,}" if total else "")

    yield advance
