"""A pool of any size. Past a few thousand sentences, it waits on disk."""

import json
from array import array
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from random import Random
from tempfile import TemporaryFile
from weakref import finalize
from zlib import crc32

import numpy as np

from episodes.errors import InputError
from episodes.reading import Texts
from episodes.text.records import Record
from episodes.text.sentences import Sentence
from metal.config import Config
from metal.selection.candidates import Candidate, candidates

LARGE = 10_000
"""The most sentences that are all put through the encoder."""


class EmptyPoolError(InputError):
    pass


@dataclass(frozen=True, slots=True)
class Entry:
    sentence: Sentence
    record: Record


class Pool:
    def __init__(self, candidates: Iterable[Candidate]) -> None:
        self._first: list[Entry] = []
        self._rest = TemporaryFile("w+", encoding="ascii")  # noqa: SIM115
        finalize(self, self._rest.close)
        self.size, self.words, self._marks = 0, 0, array("I")
        for one in candidates:
            record = one.to_record()
            if self.size < LARGE:
                self._first.append(Entry(one.sentence, record))
            else:
                row = (
                    one.sentence.words,
                    one.sentence.gaps.decode(),
                    record.text,
                    record.extents,
                    record.fields,
                )
                self._rest.write(json.dumps(row, default=str) + "\n")
            self._marks.append(crc32(record.text.encode(errors="replace")))
            self.size += 1
            self.words += one.sentence.length()
        if not self.size:
            raise EmptyPoolError("the pool has no sentence left to label")

    def entries(self, rows: Container[int] | None = None) -> Iterator[Entry]:
        """All of them or these, in order."""
        yield from (one for row, one in enumerate(self._first) if rows is None or row in rows)
        self._rest.seek(0)
        for row, line in enumerate(self._rest, LARGE):
            if rows is None or row in rows:
                words, gaps, text, extents, fields = json.loads(line)
                extents = extents and tuple(map(tuple, extents))
                yield Entry(
                    Sentence(tuple(words), gaps=gaps.encode()), Record(text, None, extents, fields)
                )

    def sample(self, size: int, seed: int) -> set[int]:
        """By the text, so that labelling a few sentences leaves the rest of a sample as it was."""
        marks = np.frombuffer(self._marks, np.uint32) * np.uint32(Random(seed).getrandbits(32) | 1)
        return set(marks.argsort(kind="stable")[:size].tolist())

    def sample_of_words(self, words: int, seed: int) -> list[Entry]:
        """Return sentences of about so many words, in order."""
        return list(self.entries(self.sample(words * self.size // self.words + 1, seed)))


def pool_sample(pool: Texts, known: Iterable[Record], config: Config, words: int) -> list[Record]:
    """Return random sentences of about so many words, with none of `known`."""
    try:
        own = Pool(candidates(pool, known, config.text.cutting.by_sentence))
    except EmptyPoolError:
        return []
    return [one.record for one in own.sample_of_words(words, 0)]
