"""An annotation project: its labels on disk and, once started on a pool, the labelling loop."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from episodes.errors import InputError
from episodes.files import StrPath
from episodes.ontology import Ontology, Types, describe, describe_roles
from episodes.reading import Text, Texts, as_records
from episodes.support import read_support
from episodes.text.events import Given
from episodes.text.records import UNCHECKED, Record, Records
from episodes.text.sentences import Span
from metal import bundled
from metal.annotate.drafts import Draft, plain
from metal.annotate.importing import imported, of_kind, with_known_roles
from metal.annotate.pool import OpenPool
from metal.annotate.snapshot import Answer, Outcome, Snapshot
from metal.annotate.store import Store
from metal.annotate.workers import Adaptation, Workers
from metal.model import Model
from metal.storage import folders
from metal.tagger import Tagger

log = logging.getLogger(__name__)

_LONGEST_DRAFT = 20_000
_POLL_SECONDS = 0.01


class Project:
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
        chosen = None if model is None else Model.load(model, device)
        self.store = Store(folder, create=pool is not None)
        if chosen and pool is not None and (labelled := self.labelled()):
            kind = "entities" if chosen.events else "events"
            if all(one.is_by_events != bool(chosen.events) for one in labelled):
                raise InputError(
                    f"{folder} is a project of {kind}, and {model} is no model of them; "
                    "name another project, or leave the model out"
                )
        self.store.add_types(described)
        if model is not None and pool is not None:
            found = folders.find(model).resolve()
            is_bundled = found.parent == bundled.FOLDER.resolve()
            self.store.put_note("model", {"bundled": found.name} if is_bundled else str(found))
        self._model, self._device, self._records = chosen, device, records
        self._workers: Workers | None = None
        self._one_writer = threading.Lock()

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
    def model(self) -> Model:
        if self._model is None:
            saved = self.store.note("model") or {"bundled": bundled.DEFAULT.name}
            folder = bundled.FOLDER / saved["bundled"] if isinstance(saved, dict) else Path(saved)
            self._model = Model.load(folder, self._device)
        return self._model

    @cached_property
    def _pool(self) -> OpenPool:
        return OpenPool(self._records, self.model.config.text)

    @property
    def is_of_events(self) -> bool:
        return self.model.events is not None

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
        [record] = as_records(text, events=self.is_of_events)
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
        return next(tagger.stream([text], given=Given.TYPES))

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

    def save(
        self,
        record: Record,
        request: str | None = None,
        shown: Iterable[int] | None = None,
        seen: str | None = None,
    ) -> Outcome:
        """One with no spans is a skip. The same `request` is saved only once.

        With `shown`, the numbers of the types that were looked for, labels are such numbers too.
        `seen` is the `answer` of its draft. Imported labels give way only once they have been seen.
        """
        record, request = of_kind(record, self.is_of_events), request or uuid4().hex
        with self._one_writer:
            snapshot = self.store.snapshot()
            saved = snapshot.labels_of(record.text)
            is_unseen = saved is not None and saved.request not in (seen, request)
            if saved and (record.labels is None or (is_unseen and saved.is_imported)):
                return Outcome.KEPT
            if shown is not None:
                types, ids = snapshot.types, set(shown)
                fields = {**record.fields, UNCHECKED: [t.name for t in types if t.id not in ids]}
                record = replace(record, fields=fields).relabelled(
                    {str(t.id): t.name for t in types}
                )
            [record], needed = with_known_roles([record], snapshot.described)
            # Only the types of its events, since another tab may be renaming the rest.
            used = {one.label: "" for one in record.events or ()}
            self.store.add_answers([Answer(request, record)], Ontology(used, needed.roles))
        self._changed()
        return Outcome.REPLACED if is_unseen else Outcome.SAVED

    def undo(self, request: str | None = None) -> Record | None:
        """Take back an answer, by default the latest, and return it."""
        answers = reversed(list(self.store.snapshot().answers.values()))
        if answer := next((one for one in answers if request in (None, one.request)), None):
            self.store.undo(answer.request)
            self._changed()
        return answer.record if answer else None

    def add_type(self, name: str, description: str = "", roles: Types = ()) -> None:
        """Earlier answers say nothing about it until they are opened and accepted again."""
        self.store.put_type(None, name, description, describe_roles(roles))
        self._changed()

    def change_type(
        self,
        old: str,
        name: str | None = None,
        description: str | None = None,
        roles: Types | None = None,
    ) -> None:
        found = next((one for one in self.store.snapshot().types if one.name == old), None)
        if found is None:
            raise InputError(f"the project has no type {old!r}")
        name = found.name if name is None else name
        given = found.roles if roles is None else describe_roles(roles)
        events = (event for one in self.labelled() for event in one.events or ())
        used = {one.label for event in events if event.label == old for one in event.arguments}
        if used - given.keys():
            raise InputError(f"answers use the role {min(used - given.keys())!r}, so it must stay")
        kept = {role: text or found.roles.get(role, "") for role, text in given.items()}
        description = found.description if description is None else description
        self.store.put_type(found.id, name, description, kept)
        self._changed()

    def add_labels(self, labelled: Texts) -> int:
        """Import the records that have no labels here yet, and return how many those were.

        They count only for the types that occur in them, and those that are new are added.
        If the import fails, the project is as it was.
        """
        records = read_support(labelled, self.is_of_events)
        with self._one_writer:
            answers, needed = imported(records, self.store.snapshot(), self.is_of_events)
            added = self.store.add_answers(answers, needed)
        if undone := len(answers) - added:
            log.warning("Left out of the import: %d records whose import was undone", undone)
        self._changed()
        return added

    def search(self, words: str) -> Records:
        """Sentences of the pool that hold this text, letter case and spacing aside."""
        return self._pool.search(words)

    def labelled(self) -> Records:
        return Records(self.store.snapshot().labelled)

    def tagger(self) -> Tagger:
        snapshot = self.store.snapshot()
        return self.model.adapt(snapshot.labelled, snapshot.described)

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
