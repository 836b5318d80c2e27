"""Records in, and what was found in them out, in order and in flat memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from episodes.text.records import Record, to_characters
from episodes.text.sentences import Span
from episodes.text.windows import Cutting, Window, windows
from metal.runtime.batching import by_words

Part = tuple[Record, Window]


def found_in(
    records: Iterable[Record],
    cutting: Cutting,
    predict: Callable[[Sequence[Part]], Iterable[Sequence[Span]]],
    batch_words: int,
    labels: bool = False,
) -> Iterator[tuple[Record, list[Span]]]:
    """Yield each record with its spans in characters. `predict` gives each window's, in units."""

    def windows_then_end() -> Iterator[tuple[Record, Window | None]]:
        """Marking each record's end lets batches cross records and still keep their order."""
        for record in records:
            own = windows(record, cutting, labels=labels, overlap=not labels)
            yield from ((record, window) for window in own)
            yield record, None

    found: list[Span] = []
    for items in by_words(windows_then_end(), _size, batch_words):
        parts = [(record, window) for record, window in items if window]
        predicted = iter(predict(parts) if parts else ())
        for record, window in items:
            if window:
                own = (span for span in next(predicted) if span.start in window.core)
                found += to_characters(own, window.extents)
            else:
                yield record, found
                found = []


def _size(item: tuple[Record, Window | None]) -> int:
    return len(item[1].extents) if item[1] else 1
