"""The labelling loop of an annotation project: the next sentence, its draft and its answer."""

import logging
import re
import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from io import BytesIO
from typing import Any, Self
from uuid import uuid4

from episodes.errors import InputError, check_choice
from episodes.files import StrPath
from episodes.formats.options import ReadOptions
from episodes.ontology import Ontology, Types, describe
from episodes.reading import Text, Texts, as_records, stream_file
from episodes.text.events import Given
from episodes.text.records import UNCHECKED, Record, Records
from episodes.text.sentences import Span
from episodes.text.units import Extent
from metal import bundled
from metal.annotate.drafts import Draft, plain
from metal.annotate.editing import Outcome, StoredProject
from metal.annotate.estimates import curve
from metal.annotate.pool import OpenPool
from metal.annotate.queues import Queues
from metal.annotate.search import Search
from metal.annotate.snapshot import Snapshot
from metal.annotate.workers import Adaptation, Workers
from metal.model import Model

log = logging.getLogger(__name__)

_LONGEST_DRAFT = 20_000
_POLL_SECONDS, _OVERLAP = 0.01, 0.1
_FIRST_RECORDS, _WORD = 1000, re.compile(r"\w+")


class Project(StoredProject):
    """With a `pool`, one is made or resumed for labelling. Without, it is opened to export."""

    def __init__(
        self,
        folder: StrPath,
        pool: Texts | None = None,
        types: Types | None = None,
        *,
        model: StrPath | None = None,
        labeller: str = "",
        overlap: float | None = None,
        create: bool = False,
        device: str = "auto",
    ) -> None:
        """`overlap` is the share of sentences that a second labeller gets too, and is remembered.

        With `create`, one is made even with no pool, which `start` can give it.
        """
        if overlap is not None and not 0 <= overlap <= 1:
            raise InputError(f"the overlap is a share from 0 to 1, not {overlap:g}")
        described = Ontology({}) if types is None else describe(types)
        self._records = [] if pool is None else _pool_records(pool)
        self._workers: Workers | None = None
        self._one_start = threading.RLock()
        is_labelling = create or pool is not None
        super().__init__(
            folder, described, model, device, is_labelling=is_labelling, labeller=labeller
        )
        if overlap is not None:
            self.store.put_note("overlap", overlap)
        if is_labelling and not self.store.note("id"):
            self.store.put_note("id", uuid4().hex)  # which tells a page that its project is another
        share = self.store.note("overlap")
        self.queues = Queues(_OVERLAP if share is None else share, self._plain)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the work in the background. Every answer is on disk already."""
        if self._workers:
            self._workers.close()
            self._workers = None

    @property
    def needs(self) -> list[str]:
        """What it lacks for labelling: a "pool", "types", both or neither."""
        with self._one_start:
            if not self._records and (file := self.store.pool_file()):
                self._records = _uploaded_pool(*file)
        has = {"pool": self._records, "types": self.store.snapshot().types}
        return [name for name, one in has.items() if not one]

    def start(self, name: str, content: bytes, model: str | None = None) -> None:
        """Give it a file as its pool, which it keeps. The text chooses a `model` if none has."""
        records = _uploaded_pool(name, content)
        with self._one_start:
            if "pool" not in self.needs:
                raise InputError("the project has a pool already")
            if not (model or self.store.note("model") or self.store.snapshot().texts):
                own = (word for one in records[:_FIRST_RECORDS] for word in _WORD.findall(one.text))
                model = None if bundled.suits_english(own) else "multi"
            if model:
                check_choice("model", model, bundled.names())
                self._check_fits(chosen := Model.load(bundled.FOLDER / model, self._device), model)
                self._remember(bundled.FOLDER / model)
                self._model = chosen
            self.store.put_pool_file(name, content)
            self._records = records

    @property
    def workers(self) -> Workers:
        """They start when first needed."""
        with self._one_start:
            if self._workers is None:
                if "types" in self.needs:
                    raise InputError("no types: name some with --types, or import labels")
                self._workers = Workers(self.model, self.store, self._pool)
            return self._workers

    def next(
        self, *, wait: bool = True, labeller: str | None = None, holder: str = ""
    ) -> Draft | None:
        """The sentence most worth labelling, drafted. None when all are done, or none is ready.

        It is leased to the labeller, or to one `holder` of several with that name.
        """
        name = self._named(labeller)
        while True:
            workers, snapshot = self.workers, self.store.snapshot()
            is_settled, ranking = workers.is_settled, workers.ranking
            if workers.adapted and workers.adapted.snapshot is not snapshot:
                workers.notify()  # another process may have written to the store
            is_usable = ranking.snapshot and ranking.snapshot.types == snapshot.types
            ranked = (one for _, one in ranking.queue if is_usable)
            if found := self.queues.take(name, holder or name, snapshot, ranked):
                return self._pool.in_context(found)
            if not wait or (is_settled and ranking.snapshot is snapshot):
                return None
            if workers.error:
                raise InputError(workers.error)
            time.sleep(_POLL_SECONDS)

    def draft(self, text: Text, *, answered: bool = True, labeller: str | None = None) -> Draft:
        """A text with its own spans, or if `answered` those saved for it, or else the model's."""
        entities = self.store.snapshot().described.entities.names
        [record] = as_records(text, events=self.is_of_events, entities=entities)
        if len(record.text) > _LONGEST_DRAFT:
            raise InputError(f"the text is over the limit of {_LONGEST_DRAFT:,} characters")
        snapshot, adapted = self._adapted_to_the_types()
        saved, name = snapshot.labels_of(record.text) if answered else None, self._named(labeller)
        others = {one.labeller: one.record for one in saved.standing} if saved else {}
        own = others.pop(name, None)
        if saved and record.labels is None:
            record = own or saved.in_force.record
        [drafted] = self.workers.drafts([record], adapted) if adapted else [self._plain(record)]
        seen = saved.log[-1].request if saved else None
        return self._pool.in_context(replace(drafted, answer=seen, others=others))

    def extended(self, text: Text, *, forwards: bool = True, labeller: str | None = None) -> Draft:
        """A draft's record with the sentence after it or before it, for a span that crosses."""
        [record] = as_records(text, events=self.is_of_events)
        return self.draft(self._pool.extended(record, forwards), labeller=labeller)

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
            is_own = saved and all(one.labeller == self._named(None) for one in saved.standing)
            seen = saved.log[-1].request if saved and is_own else seen
        [record] = as_records(replace(record, fields={**record.fields, UNCHECKED: ()}))
        if (outcome := self.save(record, seen=seen)) is Outcome.KEPT:
            log.warning("The sentence keeps its imported labels; `draft` shows them, to correct")
        return outcome

    def skip(self, shown: Draft) -> Outcome:
        """Leave a sentence out. One that has labels keeps them."""
        return self.save(shown.record.unlabelled())

    def search(
        self, words: str, *, by_meaning: bool = False, skip: int = 0, count: int = 30
    ) -> Records:
        """Sentences of the pool that hold this text, as whole words first, or words like it."""
        return Records(one for one, _ in self.hits(words, by_meaning, skip, count)[1])

    def hits(
        self, words: str, by_meaning: bool, skip: int, count: int
    ) -> tuple[int, list[tuple[Record, list[Extent]]]]:
        """As `search`, with the number of all hits, and what to highlight in each."""
        found = (self._search.by_meaning if by_meaning else self._search.by_letters)(words)
        records = (self._pool[row].to_record() for row in found.rows[skip : skip + count])
        return len(found.rows), [(one, found.marks(one.text)) for one in records]

    def status(self) -> dict[str, Any]:
        snapshot, workers = self.store.snapshot(), self.workers
        points, is_estimating = curve(self.store, snapshot)
        mentions, texts = snapshot.mentions, snapshot.texts.values()
        return {
            "types": [{**vars(one), "mentions": mentions[one.name]} for one in snapshot.types],
            "labelled": len(snapshot.in_force),
            "skipped": len(texts) - len(snapshot.in_force),
            "damaged": len(snapshot.damaged),
            "disputed": sum(one.is_disputed for one in texts),
            "model_labelled": len(snapshot.in_force) - len(snapshot.by_people),
            "is_of_events": self.is_of_events,
            "pool": len(self._pool),
            "encoded": workers.scan.encoded,
            "is_current": workers.ranking.snapshot is snapshot,
            "shortlist": len(workers.ranking.shortlist),
            "is_settled": workers.is_settled and workers.ranking.snapshot is snapshot,
            "curve": points,
            "is_estimating": is_estimating,
            "error": workers.error,
        }

    @cached_property
    def _pool(self) -> OpenPool:
        if "pool" in self.needs:
            raise InputError("give the project a pool to label")
        return OpenPool(self._records, self.model.config.text)

    @cached_property
    def _search(self) -> Search:
        return Search(self._pool, self.model.vectors)

    def _plain(self, record: Record) -> Draft:
        return plain(record, self.model.config)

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


def _pool_records(pool: Texts) -> list[Record]:
    records = list(as_records(pool, labels=False))
    if not any(one.text.strip() for one in records):
        raise InputError("the pool has no sentence to label")
    return records


def _uploaded_pool(name: str, content: bytes) -> list[Record]:
    return _pool_records(stream_file(BytesIO(content), name, ReadOptions(labels=False)))
