"""Streams cut into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from operator import methodcaller
from random import Random
from typing import Protocol

# Much larger, and each tensor of features is mapped afresh from the system, which is slow.
WORDS_PER_BATCH = 3000


def by_words[Item](
    items: Iterable[Item], size: Callable[[Item], int], most: int
) -> Iterator[list[Item]]:
    """Runs of items whose sizes add up to `most` or less. A larger item goes alone."""
    batch: list[Item] = []
    total = 0
    for item in items:
        if batch and total + size(item) > most:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch


class _Words(Protocol):
    def length(self) -> int: ...


def training_batches[Item: _Words](
    shuffled: Iterable[Item], words: int, random: Random
) -> list[list[Item]]:
    """One epoch's batches, in random order, each of sentences of about the same length."""
    length = methodcaller("length")
    batches = list(by_words(sorted(shuffled, key=length), length, words))
    return random.sample(batches, len(batches))
