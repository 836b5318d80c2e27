"""A project's answers: a log, in which each holds its own text, so no pool can move it."""

import json
import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from episodes.errors import InputError
from episodes.files import StrPath
from episodes.ontology import Ontology
from episodes.parsing import depth_after, parse_json
from episodes.text.events import as_list, from_list, parts
from episodes.text.records import UNCHECKED, Record
from episodes.text.sentences import Span
from metal.annotate.answers import Answer, Kind
from metal.annotate.database import Database, author_columns, count_change, note
from metal.annotate.snapshot import Snapshot, Type
from metal.annotate.type_table import CHANGES, TypeTable

log = logging.getLogger(__name__)

_UNDOS = "undos"


class Store(Database):
    def __init__(self, folder: StrPath, *, create: bool) -> None:
        super().__init__(folder, create=create)
        self._one_reader = threading.Lock()
        self._mark: tuple[int, ...] = (-1,)
        self._version = -1
        self._latest = Snapshot([], Ontology({}))
        self._parsed: dict[int, Answer | None] = {}

    def snapshot(self) -> Snapshot:
        """The same object for as long as nothing changes."""
        with self._one_reader:
            if (version := self.data_version()) != self._version:
                self._catch_up()
                self._version = version
            return self._latest

    def _catch_up(self) -> None:
        with self.reading() as db:
            [[last]] = db.execute("SELECT ifnull(max(id), 0) FROM answers")
            if (mark := (note(db, CHANGES) or 0, note(db, _UNDOS), last)) == self._mark:
                return
            latest, known = self._latest, self._parsed
            if mark[0] != self._mark[0]:
                table, known = TypeTable(db), {}
                latest = Snapshot(table.types(), table.ontology())
            if mark[1:2] != self._mark[1:2] and known:
                undone = {id for [id] in db.execute("SELECT id FROM answers WHERE undone")}
                known = {id: one for id, one in known.items() if id not in undone}
                latest = Snapshot(latest.types, latest.described).extended(known)
            rows = _rows(db, next(reversed(known), 0))
        added = {id: self._parse(latest.types, id, row) for id, *row in rows}
        self._latest, self._parsed, self._mark = latest.extended(added), known | added, mark

    def _parse(self, types: Sequence[Type], id: int, row: list[bytes]) -> Answer | None:
        try:
            return replace(_answer(types, *(column.decode() for column in row)), number=id)
        except ValueError, LookupError, TypeError, AttributeError:
            log.warning("%s: answer %d is damaged, so it is left out", self.path, id)
            return None

    @contextmanager
    def changing_types(self) -> Iterator[TypeTable]:
        with self.writing() as db:
            yield TypeTable(db)

    def add_answers(self, answers: Iterable[Answer], needed: Ontology) -> int:
        """Save all of them and the types and roles that they need, or nothing.

        Return how many were new. One whose request is there already is not saved again.
        """
        query = """INSERT INTO answers (request, labeller, kind, record, spans, checked)
            VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (request) DO NOTHING"""
        with self.changing_types() as table:
            if needed:
                table.add(needed, by_former_names=False)
            ids = {one.name: one.id for one in table.types()}
            rows = [(a.request, a.labeller, a.kind, *_cells(a.record, ids)) for a in answers]
            return table.db.executemany(query, rows).rowcount

    def undo(self, request: str) -> None:
        with self.writing() as db:
            db.execute("UPDATE answers SET undone = 1 WHERE request = ?", (request,))
            count_change(db, _UNDOS)


def _rows(db: sqlite3.Connection, after: int) -> list[Any]:
    columns = f"id, request, {author_columns(db)}, record, spans, checked"
    db.text_factory = bytes  # so that one row's bad bytes do not fail the query
    query = f"SELECT {columns} FROM answers WHERE id > ? AND NOT undone ORDER BY id"
    return db.execute(query, (after,)).fetchall()


def _cells(record: Record, ids: dict[str, int]) -> list[str]:
    spans = record.labels
    if strangers := {span.label for span in spans or ()} - ids.keys():
        raise InputError(f"the project has no type {min(strangers)!r}")
    fields = {k: v for k, v in record.fields.items() if k != UNCHECKED}
    own = {"text": record.text, "extents": record.extents, "fields": fields}
    columns = (
        own | {"events": record.is_by_events},
        None
        if spans is None
        else [[a, b, ids[n], *rest] for a, b, n, *rest in map(as_list, spans)],
        [id for name, id in ids.items() if name not in record.unchecked],
    )
    cells = [json.dumps(one, default=str) for one in columns]
    depth_after(cells[0])
    return cells


def _answer(types: Sequence[Type], request: str, labeller: str, kind: str, *cells: str) -> Answer:
    saved, spans, checked = map(parse_json, cells)
    extents = None if saved["extents"] is None else tuple(map(tuple, saved["extents"]))
    record = Record(saved["text"], None, extents, saved["fields"])
    if not isinstance(record.text, str):
        raise TypeError("it has no text")
    if spans is not None:
        names = {one.id: one.name for one in types}
        named: list[Any] = [(start, end, names[id], *rest) for start, end, id, *rest in spans]
        labels = [from_list(one) if len(one) > 3 else Span(*one) for one in named]
        if not all(0 <= one.start < one.end <= len(record.text) for one in parts(labels)):
            raise ValueError("a span lies outside its text")
        record = record.with_labels(labels, saved["events"])
        if unchecked := [one.name for one in types if one.id not in checked]:
            record = replace(record, fields={**record.fields, UNCHECKED: unchecked})
    return Answer(request, record, labeller, Kind(kind))
