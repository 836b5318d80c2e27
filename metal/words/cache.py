"""Frozen word features on disk, so that a sentence goes through an encoder once.

SQLite's transactions are what make it safe against a kill and against several writers.
"""

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from episodes.errors import InputError

_DEFAULT_GIGABYTES = "10"
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS features (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, id INTEGER NOT NULL, used REAL NOT NULL);
CREATE INDEX IF NOT EXISTS by_use ON entries (used);
"""


def cache_folder() -> Path:
    """`$METAL_CACHE`, or the platform's own place for caches."""
    return Path(os.environ.get("METAL_CACHE") or user_cache_path("metal-tagger")).expanduser()


def feature_key(encoder: str, words: Sequence[str]) -> bytes:
    """`encoder` must name everything but the text that the features depend on."""
    return hashlib.blake2b(repr((encoder, tuple(words))).encode(), digest_size=16).digest()


class FeatureCache:
    """Bytes by key. Past its size cap, it drops what was used longest ago."""

    def __init__(self) -> None:
        self.path = cache_folder() / "features-1.sqlite"
        gigabytes = os.environ.get("METAL_CACHE_GB") or _DEFAULT_GIGABYTES
        try:
            self.cap = int(float(gigabytes) * 1e9)
        except ValueError:
            raise InputError(f"METAL_CACHE_GB must be a number, not {gigabytes!r}") from None

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        if self.cap <= 0:
            return {}
        query = "SELECT data FROM entries JOIN features USING (id) WHERE key = ?"
        with self._transaction() as db:
            found = {key: row[0] for key in keys for row in db.execute(query, (key,))}
            now = time.time()
            db.executemany("UPDATE entries SET used = ? WHERE key = ?", ((now, k) for k in found))
        return found

    def put(self, features: Mapping[bytes, bytes]) -> None:
        if self.cap <= 0:
            return
        with self._transaction() as db:
            for key, data in features.items():
                if not db.execute("SELECT 1 FROM entries WHERE key = ?", (key,)).fetchone():
                    row = db.execute("INSERT INTO features (data) VALUES (?)", (data,)).lastrowid
                    db.execute("INSERT INTO entries VALUES (?, ?, ?)", (key, row, time.time()))
            self._evict(db)

    def clear(self) -> None:
        for suffix in ("", "-journal"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _evict(self, db: sqlite3.Connection) -> None:
        in_use = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        while db.execute(in_use).fetchone()[0] > self.cap:
            oldest = db.execute("SELECT key, id FROM entries ORDER BY used LIMIT 1").fetchone()
            if oldest is None:
                return
            db.execute("DELETE FROM entries WHERE key = ?", oldest[:1])
            db.execute("DELETE FROM features WHERE id = ?", oldest[1:])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        # Features say much about a text, so the folder is its owner's alone.
        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        try:
            with closing(sqlite3.connect(self.path, timeout=600, isolation_level=None)) as db, db:
                if not self.size or not db.execute("PRAGMA index_info(by_use)").fetchone():
                    db.executescript(_SCHEMA)
                db.execute("BEGIN IMMEDIATE")
                yield db
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"cannot use the feature cache {self.path}: {error}; "
                "run `metal cache --clear`, or set METAL_CACHE_GB=0 to do without"
            ) from error
