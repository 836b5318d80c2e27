"""A project's types and answers, in SQLite. A write has reached the disk when it returns.

Answers are a log that only grows. Each holds its own text, so no change to the pool can move it.
"""

import json
import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from episodes import limits
from episodes.errors import InputError
from episodes.files import StrPath, create_private
from episodes.ontology import Entities, Ontology
from episodes.parsing import depth_after, parse_json
from episodes.text.events import as_list, from_list, parts
from episodes.text.records import UNCHECKED, Record
from episodes.text.sentences import Span, text_key
from episodes.text.units import well_formed
from metal.annotate.snapshot import Answer, Snapshot, Type

log = logging.getLogger(__name__)

SCHEMA_VERSION = 1
FILE = "project.sqlite"
_ENTITIES = "entities"
"""The note that has, by a type's id, the fields of `Type` that have no column."""
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS types (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    first_name TEXT NOT NULL,
    roles TEXT NOT NULL DEFAULT '{{}}'  -- JSON: a description for each
);
CREATE TABLE IF NOT EXISTS answers (
    id INTEGER PRIMARY KEY,
    request TEXT NOT NULL UNIQUE,
    record TEXT NOT NULL,   -- JSON: text, extents, fields, and whether its labels are events
    spans TEXT NOT NULL,    -- JSON: [start, end, type id] for each, or null for a skip;
                            -- an event also has a list of [start, end, role]
    checked TEXT NOT NULL,  -- JSON: the ids of the types that the labeller looked for
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT NOT NULL);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


class Store:
    def __init__(self, folder: StrPath, *, create: bool) -> None:
        self.path = Path(folder, FILE)
        if not self.path.exists() and not create:
            raise InputError(f"{folder} is not a project, which `metal annotate` makes")
        create_private(self.path)  # labels are the user's own text
        with self._connection() as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > SCHEMA_VERSION:
                raise InputError(f"{folder} has format {version}; upgrade MetaL to open it")
            if not version:
                db.executescript(_SCHEMA)
        self._one_reader = threading.Lock()
        self._latest: tuple[Any, Snapshot] | None = None
        self._parsed: dict[int, tuple[str, Answer] | None] = {}

    def snapshot(self) -> Snapshot:
        """The same object for as long as nothing changes."""
        with self._one_reader:
            return self._snapshot()

    def _snapshot(self) -> Snapshot:
        with self._transaction("BEGIN") as db:
            types = _types(db)
            mark = types, db.execute("SELECT count(*), total(undone) FROM answers").fetchone()
            latest = self._latest
            if latest and latest[0] == mark:
                return latest[1]
            db.text_factory = bytes  # so that one row's bad bytes do not fail the query
            query = "SELECT id, request, record, spans, checked FROM answers WHERE NOT undone"
            rows = db.execute(f"{query} ORDER BY id").fetchall()
        known = self._parsed if latest and latest[1].types == types else {}
        parsed = {
            id: known[id] if id in known else self._parse(types, id, row) for id, *row in rows
        }
        answers: dict[str, Answer] = {}
        for key, answer in filter(None, parsed.values()):
            answers.pop(key, None)
            answers[key] = answer
        snapshot = Snapshot(types, answers, [id for id, one in parsed.items() if one is None])
        self._parsed, self._latest = parsed, (mark, snapshot)
        return snapshot

    def _parse(self, types: Sequence[Type], id: int, row: list[bytes]) -> tuple[str, Answer] | None:
        try:
            return _answer(types, *(column.decode() for column in row))
        except ValueError, LookupError, TypeError, AttributeError:
            log.warning("%s: answer %d is damaged, so it is left out", self.path, id)
            return None

    def add_types(self, described: Ontology) -> None:
        """Those that it has, or had before a renaming, only gain what they lack."""
        with self._transaction() as db:
            renamed = db.execute("SELECT first_name, id FROM types").fetchall()
            _add_types(db, described, aliases := {name.casefold(): id for name, id in renamed})
            if described.entities.names:
                _add_entities(db, described.entities, aliases)

    def put_type(
        self, id: int | None, name: str, description: str, roles: Mapping[str, str]
    ) -> None:
        """Rename and describe a type, or with no `id`, add one."""
        with self._transaction() as db:
            _put_type(db, id, name, description, roles)

    def add_answers(self, answers: Iterable[Answer], needed: Ontology) -> int:
        """Save all of them and the types and roles that they need, or nothing.

        Return how many were new. One whose request is there already is not saved again.
        """
        added = 0
        with self._transaction() as db:
            _add_types(db, needed, {})
            ids = {one.name: one.id for one in _types(db)}
            for answer in answers:
                record, spans = answer.record, answer.record.labels
                if strangers := {span.label for span in spans or ()} - ids.keys():
                    raise InputError(f"the project has no type {min(strangers)!r}")
                fields = {k: v for k, v in record.fields.items() if k != UNCHECKED}
                columns = (
                    {
                        "text": record.text,
                        "extents": record.extents,
                        "fields": fields,
                        "events": record.is_by_events,
                    },
                    None
                    if spans is None
                    else [[a, b, ids[n], *rest] for a, b, n, *rest in map(as_list, spans)],
                    [id for name, id in ids.items() if name not in record.unchecked],
                )
                cells = [json.dumps(one, default=str) for one in columns]
                depth_after(cells[0])
                added += db.execute(
                    "INSERT INTO answers (request, record, spans, checked) VALUES (?, ?, ?, ?) "
                    "ON CONFLICT (request) DO NOTHING",
                    (answer.request, *cells),
                ).rowcount
        return added

    def undo(self, request: str) -> None:
        """The sentence's answer before that one, if it has any, is in force again."""
        with self._transaction() as db:
            db.execute("UPDATE answers SET undone = 1 WHERE request = ?", (request,))

    def note(self, name: str) -> Any:
        with self._transaction("BEGIN") as db:
            return _note(db, name)

    def put_note(self, name: str, value: Any) -> None:
        with self._transaction() as db:
            _put_note(db, name, value)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=10, isolation_level=None)) as db:
                # EXTRA also syncs the folder once the journal is gone, which is the commit.
                db.execute("PRAGMA synchronous = EXTRA")
                yield db
        except sqlite3.DatabaseError as error:
            raise OSError(f"cannot use {self.path}: {error}") from error

    @contextmanager
    def _transaction(self, begin: str = "BEGIN IMMEDIATE") -> Iterator[sqlite3.Connection]:
        with self._connection() as db, db:
            db.execute(begin)
            yield db


def _types(db: sqlite3.Connection) -> list[Type]:
    rows = db.execute("SELECT id, name, description, roles FROM types ORDER BY id").fetchall()
    more = _note(db, _ENTITIES) or {}
    return [
        Type(id, name, text, json.loads(roles), **more.get(str(id), {}))
        for id, name, text, roles in rows
    ]


def _note(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
    return row and json.loads(row[0])


def _put_note(db: sqlite3.Connection, name: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))


def _add_entities(db: sqlite3.Connection, entities: Entities, aliases: Mapping[str, int]) -> None:
    ids, facts = (
        {**aliases, **{one.name.casefold(): one.id for one in _types(db)}},
        _note(db, _ENTITIES) or {},
    )

    def id_of(name: str) -> int:
        return ids[_tidy(name).casefold()]

    for name in entities.names:
        facts.setdefault(str(id_of(name)), {})["is_entity"] = True
    for name, roles in entities.fillers.items():
        own = {role: list(map(id_of, names)) for role, names in roles.items()}
        facts.setdefault(str(id_of(name)), {})["fillers"] = own
    _put_note(db, _ENTITIES, facts)


def _tidy(text: str) -> str:
    return " ".join(well_formed(text).split())


def _add_types(db: sqlite3.Connection, described: Ontology, aliases: Mapping[str, int]) -> None:
    types = {one.id: one for one in _types(db)}
    ids = {**aliases, **{one.name.casefold(): one.id for one in types.values()}}
    for name, description in described.items():
        if (own := types.get(ids.get(name.casefold(), 0))) is None:
            _put_type(db, None, name, description, described.roles[name])
            continue
        roles = {
            **own.roles,
            **{k: v for k, v in described.roles[name].items() if k not in own.roles},
        }
        if (own.description or description, roles) != (own.description, own.roles):
            _put_type(db, own.id, own.name, own.description or description, roles)


def _put_type(
    db: sqlite3.Connection, id: int | None, name: str, description: str, roles: Mapping[str, str]
) -> None:
    name, description = _tidy(name), _tidy(description)
    others = [one for one in _types(db) if one.id != id]
    if not name:
        raise InputError("a type needs a name")
    if any(one.name.casefold() == name.casefold() for one in others):
        raise InputError(f"there is already a type {name!r}")
    if len(others) >= limits.TYPES:
        raise InputError(f"a project can have at most {limits.TYPES} types")
    if id is None:
        db.execute(
            "INSERT INTO types VALUES (NULL, ?, ?, ?, ?)",
            (name, description, name, json.dumps(roles)),
        )
    elif not db.execute(
        "UPDATE types SET name = ?, description = ?, roles = ? WHERE id = ?",
        (name, description, json.dumps(roles), id),
    ).rowcount:
        raise InputError(f"the project has no type number {id}")


def _answer(types: Sequence[Type], request: str, *columns: str) -> tuple[str, Answer]:
    saved, spans, checked = map(parse_json, columns)
    extents = None if saved["extents"] is None else tuple(map(tuple, saved["extents"]))
    record = Record(saved["text"], None, extents, saved["fields"])
    if spans is not None:
        names = {one.id: one.name for one in types}
        named: list[Any] = [(start, end, names[id], *rest) for start, end, id, *rest in spans]
        labels = [from_list(one) if len(one) > 3 else Span(*one) for one in named]
        if not all(0 <= one.start < one.end <= len(record.text) for one in parts(labels)):
            raise ValueError("a span lies outside its text")
        record = record.with_labels(labels, saved["events"])
        if unchecked := [one.name for one in types if one.id not in checked]:
            record = replace(record, fields={**record.fields, UNCHECKED: unchecked})
    return text_key(record.text), Answer(request, record)
