"""Who labels which sentence: leases, and the share that goes to a second person."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from zlib import crc32

from episodes.text.records import Record
from episodes.text.sentences import text_key
from metal.annotate.answers import Kind, latest_labels
from metal.annotate.drafts import Draft
from metal.annotate.snapshot import Snapshot, Type

LEASE_SECONDS = 300


class Queues:
    """A holder is a browser's tab or a program. Leases are not saved, since holders renew them."""

    def __init__(self, overlap: float, plain: Callable[[Record], Draft]) -> None:
        self._overlap, self._plain, self._lock = overlap, plain, threading.RLock()
        self._leases: dict[str, tuple[str, float]] = {}
        self._first_drafts: dict[str, tuple[Sequence[Type], Draft]] = {}

    def take(
        self, labeller: str, holder: str, snapshot: Snapshot, ranked: Iterable[Draft]
    ) -> Draft | None:
        """Lease a sentence that waits for a second person, or else the first free one."""
        with self._lock:
            self._leases.pop(holder, None)
            held = self.held()
            for record in self._wanting_a_second(labeller, snapshot):
                if (key := text_key(record.text)) not in held:
                    self.hold(holder, record.text)
                    # A new draft would give the first answer away, which the model has learned.
                    types, first = self._first_drafts.get(key, (None, None))
                    is_usable = first and types is snapshot.types
                    return first if is_usable else self._plain(record.unlabelled())
            for draft in ranked:
                if (key := text_key(draft.record.text)) not in held and not snapshot.is_answered(
                    key
                ):
                    self.hold(holder, draft.record.text)
                    if self._is_shared(key):
                        self._first_drafts[key] = snapshot.types, draft
                    return draft
        return None

    def hold(self, holder: str, text: str) -> None:
        with self._lock:
            self._leases[holder] = text_key(text), time.monotonic() + LEASE_SECONDS

    def held(self) -> set[str]:
        """Return the keys of the sentences that somebody has."""
        with self._lock:
            now = time.monotonic()
            self._leases = {name: one for name, one in self._leases.items() if one[1] > now}
            return {key for key, _ in self._leases.values()}

    def _wanting_a_second(self, labeller: str, snapshot: Snapshot) -> Iterator[Record]:
        for key, answers in snapshot.texts.items() if labeller and self._overlap else ():
            if self._is_shared(key):
                names = {one.labeller for one in answers.log}
                is_blind = all(one.kind is Kind.ANSWER for one in answers.log)
                if is_blind and len(names) == 1 and names.isdisjoint(("", labeller)):
                    yield from (one.record for one in latest_labels(answers.log))

    def _is_shared(self, key: str) -> bool:
        return crc32(key.encode(errors="replace")) < self._overlap * 2**32
