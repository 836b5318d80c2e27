"""A project's SQLite file. A write has reached the disk when its transaction ends."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from weakref import finalize

from episodes.errors import InputError
from episodes.files import StrPath, create_private

FILE = "project.sqlite"
_KIND_IN_FORMAT_1 = "CASE length(request) WHEN 64 THEN 'import' ELSE 'answer' END"
_MIGRATIONS = (
    (
        """CREATE TABLE types (
            id INTEGER PRIMARY KEY,
            name TEXT NOT NULL,
            description TEXT NOT NULL,
            first_name TEXT NOT NULL,
            roles TEXT NOT NULL DEFAULT '{}'  -- JSON: a description for each
        )""",
        """CREATE TABLE answers (
            id INTEGER PRIMARY KEY,
            request TEXT NOT NULL UNIQUE,
            record TEXT NOT NULL,   -- JSON: text, extents, fields, and whether labels are events
            spans TEXT NOT NULL,    -- JSON: [start, end, type id] for each, or null for a skip;
                                    -- an event also has a list of [start, end, role]
            checked TEXT NOT NULL,  -- JSON: the ids of the types that the labeller looked for
            undone INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ),
    (
        "ALTER TABLE answers ADD labeller TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE answers ADD kind TEXT NOT NULL DEFAULT ''",
        f"UPDATE answers SET kind = {_KIND_IN_FORMAT_1}",
        "CREATE TABLE pool (name TEXT NOT NULL, content BLOB NOT NULL)",  # a file from the page
    ),
)
FORMAT_VERSION = len(_MIGRATIONS)


class Database:
    """An older format is read as it is, and migrated with the first write."""

    def __init__(self, folder: StrPath, *, create: bool) -> None:
        self.path = Path(folder, FILE)
        if not self.path.exists() and not create:
            raise InputError(f"{folder} is not a project, which `metal annotate` makes")
        create_private(self.path)  # labels are the user's own text
        with self.reading() as db:
            if (found := _version(db)) > FORMAT_VERSION:
                raise InputError(f"{folder} has format {found}; upgrade MetaL to open it")
        if not found:
            with self.writing():
                pass
        self._watcher = sqlite3.connect(self.path, timeout=10, check_same_thread=False)
        finalize(self, self._watcher.close)

    def data_version(self) -> int:
        """Return a number that changes with each write, by any process. One thread may ask."""
        with self._explained():
            return int(self._watcher.execute("PRAGMA data_version").fetchall()[0][0])

    @contextmanager
    def reading(self, begin: str = "BEGIN") -> Iterator[sqlite3.Connection]:
        with (
            self._explained(),
            closing(sqlite3.connect(self.path, timeout=10, isolation_level=None)) as db,
        ):
            # EXTRA also syncs the folder once the journal is gone, which is the commit.
            db.execute("PRAGMA synchronous = EXTRA")
            with db:
                db.execute(begin)
                yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self.reading("BEGIN IMMEDIATE") as db:
            for statements in _MIGRATIONS[_version(db) :]:
                for statement in (*statements, f"PRAGMA user_version = {FORMAT_VERSION}"):
                    db.execute(statement)
            yield db

    def note(self, name: str) -> Any:
        with self.reading() as db:
            return note(db, name)

    def put_note(self, name: str, value: Any) -> None:
        with self.writing() as db:
            put_note(db, name, value)

    def pool_file(self) -> tuple[str, bytes] | None:
        with self.reading() as db:
            return db.execute("SELECT * FROM pool").fetchone() if _version(db) > 1 else None

    def put_pool_file(self, name: str, content: bytes) -> None:
        with self.writing() as db:
            db.execute("INSERT INTO pool VALUES (?, ?)", (name, content))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise OSError(f"cannot use {self.path}: {error}") from error


def author_columns(db: sqlite3.Connection) -> str:
    """Return the SQL for an answer's labeller and kind."""
    return "labeller, kind" if _version(db) > 1 else f"'', {_KIND_IN_FORMAT_1}"


def note(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
    return row and json.loads(row[0])


def put_note(db: sqlite3.Connection, name: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value, default=str)))


def count_change(db: sqlite3.Connection, name: str) -> None:
    """Raise the number in this note, which tells readers that their copy is out of date."""
    put_note(db, name, (note(db, name) or 0) + 1)


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
