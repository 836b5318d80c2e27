"""An annotation project's labels and types on disk, and the changes that people make to them."""

import logging
import threading
from collections.abc import Iterable
from dataclasses import replace
from uuid import uuid4

from episodes.errors import InputError
from episodes.files import StrPath
from episodes.ontology import Ontology, Types, describe_roles
from episodes.reading import Texts
from episodes.support import read_support
from episodes.text.records import UNCHECKED, Record, Records
from metal import bundled
from metal.annotate.importing import imported, of_kind, with_known_roles
from metal.annotate.snapshot import Answer, Outcome
from metal.annotate.store import Store
from metal.model import Model
from metal.storage import folders
from metal.tagger import Tagger

log = logging.getLogger(__name__)


class StoredProject:
    def __init__(
        self,
        folder: StrPath,
        described: Ontology,
        model: StrPath | None,
        device: str,
        *,
        is_labelling: bool,
    ) -> None:
        """Unless it `is_labelling`, the project must exist, and keeps its own model."""
        chosen = None if model is None else Model.load(model, device)
        self.store = Store(folder, create=is_labelling)
        if chosen and is_labelling and (labelled := self.store.snapshot().labelled):
            kind = "entities" if chosen.events else "events"
            if all(one.is_by_events != bool(chosen.events) for one in labelled):
                raise InputError(
                    f"{folder} is a project of {kind}, and {model} is no model of them; "
                    "name another project, or leave the model out"
                )
        self.store.add_types(described)
        if model is not None and is_labelling:
            found = folders.find(model).resolve()
            is_bundled = found.parent == bundled.FOLDER.resolve()
            saved = {"bundled": found.name} if is_bundled else folders.lasting(model)
            self.store.put_note("model", saved)
        self._model, self._device, self._one_writer = chosen, device, threading.Lock()

    @property
    def model(self) -> Model:
        if self._model is None:
            saved = self.store.note("model") or {"bundled": bundled.DEFAULT.name}
            folder = bundled.FOLDER / saved["bundled"] if isinstance(saved, dict) else saved
            self._model = Model.load(folder, self._device)
        return self._model

    @property
    def is_of_events(self) -> bool:
        return self.model.events is not None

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
        records = read_support(labelled, self.is_of_events, self.store.snapshot().described)
        with self._one_writer:
            answers, needed = imported(records, self.store.snapshot(), self.is_of_events)
            added = self.store.add_answers(answers, needed)
        if undone := len(answers) - added:
            log.warning("Left out of the import: %d records whose import was undone", undone)
        self._changed()
        return added

    def labelled(self) -> Records:
        snapshot = self.store.snapshot()
        entities = snapshot.described.entities.names
        return Records(one.with_entities_apart(entities) for one in snapshot.labelled)

    def tagger(self) -> Tagger:
        snapshot = self.store.snapshot()
        return self.model.adapt(snapshot.labelled, snapshot.described)

    def _changed(self) -> None:
        """Called after each change to the store."""
