"""The labelling loop of an annotation project: the next sentence, its draft and its answer."""

import logging
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from episodes.errors import InputError
from episodes.files import StrPath
from episodes.ontology import Ontology, Types, describe
from episodes.reading import Text, Texts, as_records
from episodes.text.events import Given
from episodes.text.records import UNCHECKED, Record, Records
from episodes.text.sentences import Span
from metal.annotate.drafts import Draft, plain
from metal.annotate.editing import StoredProject
from metal.annotate.pool import OpenPool
from metal.annotate.snapshot import Outcome, Snapshot
from metal.annotate.workers import Adaptation, Workers

log = logging.getLogger(__name__)

_LONGEST_DRAFT = 20_000
_POLL_SECONDS = 0.01


class Project(StoredProject):
    """With a `pool`, one is made or resumed for labelling. Without, it is opened to export."""

    def __init__(
        self,
        folder: StrPath,
        pool: Texts | None = None,
        types: Types | None = None,
        *,
        model: StrPath | None = None,
        device: str = "auto",
    ) -> None:
        described = Ontology({}) if types is None else describe(types)
        records = list(as_records(() if pool is None else pool, labels=False))
        if pool is not None and not any(one.text.strip() for one in records):
            raise InputError("the pool has no sentence to label")
        super().__init__(folder, described, model, device, is_labelling=pool is not None)
        self._records = records
        self._workers: Workers | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the work in the background. Every answer is on disk already."""
        if self._workers:
            self._workers.close()
            self._workers = None

    @cached_property
    def _pool(self) -> OpenPool:
        return OpenPool(self._records, self.model.config.text)

    @property
    def workers(self) -> Workers:
        """They start when first needed."""
        if self._workers is None:
            if not self._pool:
                raise InputError("give the project a pool to label")
            if not self.store.snapshot().types:
                raise InputError("no types: name some with --types, or import labels")
            self._workers = Workers(self.model, self.store, self._pool)
        return self._workers

    def next(self, *, wait: bool = True) -> Draft | None:
        """The sentence most worth labelling, drafted. None when all are done, or none is ready."""
        while True:
            workers, snapshot = self.workers, self.store.snapshot()
            is_settled, ranking = workers.is_settled, workers.ranking
            if workers.adapted and workers.adapted.snapshot is not snapshot:
                workers.notify()  # another process may have written to the store
            if ranking.snapshot and ranking.snapshot.types == snapshot.types:
                for row, one in ranking.queue:
                    is_answered = self._pool[row].sentence.key in snapshot.answers
                    if not (is_answered or snapshot.labels_of(one.record.text)):
                        return self._pool.in_context(one)
            if not wait or (is_settled and ranking.snapshot is snapshot):
                return None
            if workers.error:
                raise InputError(workers.error)
            time.sleep(_POLL_SECONDS)

    def draft(self, text: Text, *, answered: bool = True) -> Draft:
        """A text with its own spans, or if `answered` those saved for it, or else the model's."""
        entities = self.store.snapshot().described.entities.names
        [record] = as_records(text, events=self.is_of_events, entities=entities)
        if len(record.text) > _LONGEST_DRAFT:
            raise InputError(f"the text is over the limit of {_LONGEST_DRAFT:,} characters")
        snapshot, adapted = self._adapted_to_the_types()
        saved = snapshot.labels_of(record.text) if answered else None
        if saved and record.labels is None:
            record = saved.record
        if adapted is None:
            drafted = plain(record, self.model.config)
        else:
            [drafted] = self.workers.drafts([record], adapted)
        return self._pool.in_context(replace(drafted, answer=saved.request if saved else None))

    def extended(self, text: Text, *, forwards: bool = True) -> Draft:
        """A draft's record with the sentence after it or before it, for a span that crosses."""
        [record] = as_records(text, events=self.is_of_events)
        return self.draft(self._pool.extended(record, forwards))

    def with_arguments(self, text: Text) -> Record:
        """A text whose events have triggers and types, with the model's arguments for them."""
        _, adapted = self._adapted_to_the_types()
        if adapted is None or not self.is_of_events:
            raise InputError(self.workers.error or "this is no project of events")
        tagger = self.model.tagger(adapted.extractor, adapted.task.types, adapted.labelled)
        found = next(tagger.stream([text], given=Given.TYPES))
        return found.by_events(adapted.snapshot.described.entities.names)

    def answer(
        self, shown: Draft, spans: Iterable[Span | tuple[int, int, str]] | None = None
    ) -> Outcome:
        """Accept a draft, or give its sentence these spans or events, in characters."""
        record, seen = shown.record, shown.answer
        if spans is not None:
            given = tuple(one if isinstance(one, Span) else Span(*one) for one in spans)
            for_checking: Any = {"events" if record.is_by_events else "spans": given}
            record = replace(record, **for_checking)
            saved = self.store.snapshot().labels_of(record.text)
            seen = saved.request if saved else None
        [record] = as_records(replace(record, fields={**record.fields, UNCHECKED: ()}))
        if (outcome := self.save(record, seen=seen)) is Outcome.KEPT:
            log.warning("The sentence keeps its imported labels; `draft` shows them, to correct")
        return outcome

    def skip(self, shown: Draft) -> Outcome:
        """Leave a sentence out. One that has labels keeps them."""
        return self.save(shown.record.unlabelled())

    def search(self, words: str) -> Records:
        """Sentences of the pool that hold this text, letter case and spacing aside."""
        return self._pool.search(words)

    def status(self) -> dict[str, Any]:
        snapshot, workers = self.store.snapshot(), self.workers
        labelled = snapshot.labelled
        mentions = Counter(span.label for one in labelled for span in one.labels or ())
        return {
            "types": [{**vars(one), "mentions": mentions[one.name]} for one in snapshot.types],
            "labelled": len(labelled),
            "skipped": len(snapshot.answers) - len(labelled),
            "damaged": len(snapshot.damaged),
            "is_of_events": self.is_of_events,
            "pool": len(self._pool),
            "encoded": len(workers.uncertainties),
            "is_current": workers.ranking.snapshot is snapshot,
            "shortlist": len(workers.ranking.shortlist),
            "is_settled": workers.is_settled and workers.ranking.snapshot is snapshot,
            "curve": self.store.note("curve") or [],
            "error": workers.error,
        }

    def _adapted_to_the_types(self) -> tuple[Snapshot, Adaptation | None]:
        """It waits, since an empty draft would pass for the model's. None if that has failed."""
        while True:
            snapshot, adapted = self.store.snapshot(), self.workers.adapted
            if adapted and adapted.snapshot.types == snapshot.types:
                return snapshot, adapted
            if self.workers.error:
                return snapshot, None
            self.workers.notify()
            time.sleep(_POLL_SECONDS)

    def _changed(self) -> None:
        if self._workers:
            self._workers.notify()
