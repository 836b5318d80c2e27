"""Records in, and what was found in them out, in order and in flat memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from episodes.text.records import Record, to_characters
from episodes.text.sentences import Span
from episodes.text.windows import Cutting, Window, windows
from metal.runtime.batching import by_words
from metal.runtime.threads import overlapped

Part = tuple[Record, Window]
_Item = tuple[Record, Window | None]


def found_in(
    records: Iterable[Record],
    cutting: Cutting,
    predict: Callable[[Sequence[Part]], Iterable[Sequence[Span]]],
    batch_words: int,
    labels: bool = False,
    at_once: int = 0,
) -> Iterator[tuple[Record, list[Span]]]:
    """Yield each record with its spans in characters. `predict` gives each window's, in units.

    It works on `at_once` batches in other threads, while this one cuts text and makes records.
    """

    def windows_then_end() -> Iterator[_Item]:
        """Marking each record's end lets batches cross records and still keep their order."""
        for record in records:
            own = windows(record, cutting, labels=labels, overlap=not labels)
            yield from ((record, window) for window in own)
            yield record, None

    def with_spans(items: list[_Item]) -> tuple[list[_Item], Iterator[Sequence[Span]]]:
        parts = [(record, window) for record, window in items if window]
        return items, iter(predict(parts) if parts else ())

    found: list[Span] = []
    batches = by_words(windows_then_end(), _size, batch_words)
    for items, predicted in overlapped(with_spans, batches, at_once):
        for record, window in items:
            if window:
                own = (span for span in next(predicted) if span.start in window.core)
                found += to_characters(own, window.extents)
            else:
                yield record, found
                found = []


def _size(item: _Item) -> int:
    return len(item[1].extents) if item[1] else 1
