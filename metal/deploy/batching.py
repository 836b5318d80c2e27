"""Requests that arrive while the tagger is busy are tagged together."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from episodes.text.records import Record

# A short request then waits for little more than this, and for any one long request before it.
_CHARACTERS_PER_BATCH = 20_000


class Batcher:
    """None waits for others to come, so a request alone is as quick as it can be."""

    def __init__(self, tag: Callable[[Sequence[str]], Iterable[Record]]) -> None:
        self._tag, self.waiting_characters = tag, 0
        self._waiting: deque[tuple[Sequence[str], asyncio.Future[list[Record]]]] = deque()
        self._worker: asyncio.Task[None] | None = None

    async def tag(self, texts: Sequence[str]) -> list[Record]:
        future = asyncio.get_running_loop().create_future()
        self._waiting.append((texts, future))
        self.waiting_characters += characters(texts)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        records: list[Record] = await asyncio.shield(future)
        return records

    async def _work(self) -> None:
        while self._waiting:
            batch = [self._waiting.popleft()]
            size = characters(batch[0][0])
            while self._waiting and size + characters(self._waiting[0][0]) <= _CHARACTERS_PER_BATCH:
                batch.append(self._waiting.popleft())
                size += characters(batch[-1][0])
            self.waiting_characters -= size
            try:
                texts = [text for own, _ in batch for text in own]
                records = iter(await asyncio.to_thread(self._tag, texts))
            except Exception as error:  # each request's own handler raises it
                for _, future in batch:
                    future.set_exception(error)
                continue
            for own, future in batch:
                future.set_result(list(islice(records, len(own))))


def characters(texts: Sequence[str]) -> int:
    """An empty text takes work too."""
    return sum(map(len, texts)) + len(texts) + 1
