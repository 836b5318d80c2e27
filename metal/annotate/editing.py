"""An annotation project's labels and types on disk, and the changes that people make to them."""

import logging
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from typing import Any
from uuid import uuid4

from episodes.errors import InputError
from episodes.files import StrPath
from episodes.ontology import Ontology, Types, describe, describe_roles
from episodes.reading import Texts
from episodes.support import read_support
from episodes.text.records import UNCHECKED, Record, Records
from metal import bundled
from metal.annotate.answers import MODEL_PREFIX, Answer, Answers, Kind
from metal.annotate.importing import imported, of_kind, with_known_roles
from metal.annotate.review import ReviewItem, agreement, doubts, review_items
from metal.annotate.snapshot import Type
from metal.annotate.store import Store
from metal.annotate.type_table import TypeTable, tidy
from metal.model import Model
from metal.storage import folders
from metal.tagger import Tagger

log = logging.getLogger(__name__)

_LONGEST_NAME = 60


class Outcome(StrEnum):
    """What an answer did to the labels that its sentence had."""

    SAVED = "saved"
    REPLACED = "replaced"
    """It had others by the same labeller, which were not on show."""
    DISPUTED = "disputed"
    """Another labeller's differ. Both are kept, for review."""
    KEPT = "kept"
    """They stay, and the answer was not saved."""


class StoredProject:
    def __init__(
        self,
        folder: StrPath,
        described: Ontology,
        model: StrPath | None,
        device: str,
        *,
        is_labelling: bool,
        labeller: str,
    ) -> None:
        """Unless it `is_labelling`, the project must exist, and keeps its own model."""
        chosen = None if model is None else Model.load(model, device)
        self.store = Store(folder, create=is_labelling)
        if chosen and is_labelling:
            self._check_fits(chosen, model)
        self._model, self._device, self._one_writer = chosen, device, threading.Lock()
        self.labeller = person(labeller)
        if is_labelling or described:
            self.add_types(described)
        if model is not None and is_labelling:
            self._remember(model)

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
        labeller: str | None = None,
    ) -> Outcome:
        """One with no spans is a skip. The same `request` is saved only once.

        With `shown`, the numbers of the types that were looked for, labels are such numbers too.
        `seen` is the `answer` of its draft. Others' labels give way only once they have been seen.
        """
        record, request = of_kind(record, self.is_of_events), request or uuid4().hex
        name = self._named(labeller)
        with self._one_writer:
            snapshot = self.store.snapshot()
            saved = snapshot.labels_of(record.text) or Answers([])
            is_seen = not saved.log or saved.log[-1].request in (seen, request)
            is_imported = saved.log and saved.in_force.kind is Kind.IMPORT
            if saved.log and (record.labels is None or (is_imported and not is_seen)):
                return Outcome.KEPT
            if shown is not None:
                record = _with_names(record, snapshot.types, set(shown))
            [record], needed = with_known_roles([record], snapshot.described)
            is_review = is_seen and any(
                one.labeller != name or one.kind is Kind.REVIEW for one in saved.standing
            )
            answer = Answer(request, record, name, Kind.REVIEW if is_review else Kind.ANSWER)
            self.add_answer(answer, needed)
        if Answers([*saved.log, answer]).is_disputed:
            return Outcome.DISPUTED
        is_own = any(one.labeller == name for one in saved.standing)
        return Outcome.REPLACED if is_own and not is_seen else Outcome.SAVED

    def add_answer(self, answer: Answer, types: Ontology) -> None:
        # Only the types of its events, since another tab may be renaming the rest.
        used = {one.label: "" for one in answer.record.events or ()}
        self.store.add_answers([answer], Ontology(used, types.roles))
        self._changed()

    def history(self, labeller: str | None = None) -> list[Answer]:
        """A labeller's answers, the latest first."""
        name, texts = self._named(labeller), self.store.snapshot().texts.values()
        own = (one for answers in texts for one in answers.log if one.labeller == name)
        return sorted(own, key=lambda one: -one.number)

    def undo(self, request: str | None = None, *, labeller: str | None = None) -> Record | None:
        """Take back one of a labeller's own answers, by default the latest, and return it."""
        answer = next(
            (one for one in self.history(labeller) if request in (None, one.request)), None
        )
        if answer:
            self.store.undo(answer.request)
            self._changed()
        return answer.record if answer else None

    def add_types(self, types: Types) -> None:
        """Those that it has, or has had, only gain what they lack and any terms and patterns."""
        with self._changing_types() as table:
            table.add(describe(types) if types else Ontology({}), by_former_names=True)

    def add_type(self, name: str, description: str = "", roles: Types = ()) -> None:
        """Earlier answers say nothing about it until they are opened and accepted again."""
        with self._changing_types() as table:
            table.put(None, name, description, describe_roles(roles))

    def change_type(
        self,
        old: str,
        name: str | None = None,
        description: str | None = None,
        roles: Types | None = None,
    ) -> None:
        texts = self.store.snapshot().texts.values()
        events = (e for answers in texts for one in answers.log for e in one.record.events or ())
        used = {one.label for event in events if event.label == old for one in event.arguments}
        with self._changing_types() as table:
            found = table.named(old)
            given = found.roles if roles is None else describe_roles(roles)
            if needed := used - given.keys():
                raise InputError(f"answers use the role {min(needed)!r}; rename or remove it first")
            kept = {role: text or found.roles.get(role, "") for role, text in given.items()}
            description = found.description if description is None else description
            table.put(found.id, found.name if name is None else name, description, kept)

    def remove_type(self, name: str, *, into: str | None = None) -> None:
        """Its labels go from all answers, or become those of the type that it is merged `into`."""
        with self._changing_types() as table:
            table.remove(name, into)

    def change_role(self, type: str, role: str, into: str | None) -> None:
        """Rename a role in all answers, or merge it `into` another, or with None, remove it."""
        with self._changing_types() as table:
            table.change_role(type, role, into)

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
        """The labels in force, with fields that say who gave them."""
        snapshot = self.store.snapshot()
        own = (one.credited() for one in snapshot.texts.values() if one.standing)
        return Records(one.with_entities_apart(snapshot.described.entities.names) for one in own)

    def review(self) -> list[ReviewItem]:
        """Disagreements, then a model's labels, the most doubtful first, then probable mistakes."""
        snapshot, known = self.store.snapshot(), self.store.note("doubts") or {}
        requests = [one.request for one in snapshot.in_force]
        waiting = {one.request for one in snapshot.in_force if one.kind is Kind.MODEL}
        if waiting - known.keys():
            found = doubts(self.model, snapshot.labelled, snapshot.described)
            self.store.put_note("doubts", known := dict(zip(requests, found, strict=True)))
        return list(review_items(snapshot, known, self.store.note("mistakes") or {}))

    def agreement(self) -> dict[str, Any]:
        """The F1 between labellers, overall and by type, on the sentences that two have done."""
        return agreement(self.store.snapshot())

    def tagger(self) -> Tagger:
        snapshot = self.store.snapshot()
        return self.model.adapt(snapshot.labelled, snapshot.described)

    def _check_fits(self, model: Model, name: StrPath | None) -> None:
        labelled, kind = self.store.snapshot().labelled, "entities" if model.events else "events"
        if labelled and all(one.is_by_events != bool(model.events) for one in labelled):
            raise InputError(
                f"{self.store.path.parent} is a project of {kind}, and {name} is no model of them; "
                "name another project, or leave the model out"
            )

    def _remember(self, model: StrPath) -> None:
        found = folders.find(model).resolve()
        is_bundled = found.parent == bundled.FOLDER.resolve()
        saved = {"bundled": found.name} if is_bundled else folders.lasting(model)
        self.store.put_note("model", saved)

    def _named(self, labeller: str | None) -> str:
        """Return the name as the project has it, letter case aside."""
        name = person(self.labeller if labeller is None else labeller)
        return self.store.snapshot().labellers.get(name.casefold(), name)

    @contextmanager
    def _changing_types(self) -> Iterator[TypeTable]:
        with self._one_writer, self.store.changing_types() as table:
            yield table
        self._changed()

    def _changed(self) -> None:
        """Called after each change to the store."""


def person(name: str) -> str:
    if len(name := tidy(name)) > _LONGEST_NAME or name.casefold().startswith(MODEL_PREFIX):
        raise InputError(f"a name has up to {_LONGEST_NAME} characters, and no {MODEL_PREFIX!r}")
    return name


def _with_names(record: Record, types: Sequence[Type], shown: set[int]) -> Record:
    names = {str(one.id): one.name for one in types}
    if any(one.label not in names for one in record.labels or ()):
        raise InputError("one of its types has been removed meanwhile; check its spans")
    fields = {**record.fields, UNCHECKED: [one.name for one in types if one.id not in shown]}
    return replace(record, fields=fields).relabelled(names)
