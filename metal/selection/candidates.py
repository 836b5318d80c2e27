"""The sentences of a pool that are still to be labelled, and where each came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b

from episodes.reading import Texts, as_records
from episodes.text.records import Record
from episodes.text.sentences import Sentence
from episodes.text.windows import Cutting, sentence_keys, windows


@dataclass(frozen=True, slots=True)
class Candidate:
    sentence: Sentence
    record: Record
    number: int
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.record.text[self.start : self.end]

    def to_record(self) -> Record:
        """Of the pool's other fields, only those that say where it is: the rest may hold labels."""
        record = self.record
        place = {name: record.fields[name] for name in ("id", "file") if name in record.fields}
        around = record.text[: self.start] + record.text[self.end :]
        if record.extents is not None and not around.strip():
            fields = {**place, "record": self.number, "offset": 0}
            return Record(record.text, None, record.extents, fields)
        fields = {**place, "record": self.number, "offset": self.start}
        return Record(self.text, fields=fields)


def candidates(pool: Texts, known: Iterable[Record], cutting: Cutting) -> Iterator[Candidate]:
    """Yield each window once, and none of `known`, letter case and spacing aside."""
    # Digests, so that a large pool's text need not stay in memory.
    taken = {_digest(key) for record in known for key, _ in sentence_keys(record)}
    for number, record in enumerate(as_records(pool, labels=False)):
        for window in windows(record, cutting, labels=False):
            if (key := _digest(window.sentence.key)) not in taken:
                taken.add(key)
                yield Candidate(window.sentence, record, number, *window.extent)


def _digest(key: str) -> bytes:
    return blake2b(key.encode(errors="surrogatepass"), digest_size=12).digest()
