"""The store in one SQLite file, which all workers share."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rollseal.store.interface import Change, Key, Write
from rollseal.store.outage import Complaints
from rollseal.store.sqlite_file import connect, off_loop, unless_busy
from rollseal.store.sqlite_sweeper import start_sweeping

_LOCK_WAIT_SECONDS = 2
_LOCK_POLL_SECONDS = 0.001

_READ = """
SELECT CAST(value AS BLOB) FROM groups JOIN entries ON group_id = groups.id
WHERE groups.name = ? AND entries.name = ? AND expires > ?
"""
# A group that has expired or been deleted loses its name at once, and its entries by sweeps.
_CLOSE_GROUP = "UPDATE groups SET name = NULL, expires = 0 WHERE name = ? AND (? OR expires <= ?)"
_RENEW_GROUP = "UPDATE groups SET expires = ? WHERE name = ?"
_OPEN_GROUP = """
INSERT INTO groups (expires, name) VALUES (?, ?)
ON CONFLICT (name) DO UPDATE SET expires = excluded.expires
"""
_PUT = """
INSERT INTO entries SELECT id, ?, ? FROM groups WHERE name = ?
ON CONFLICT (group_id, name) DO UPDATE SET value = excluded.value
"""


class SqliteBackend:
    def __init__(self, path: Path) -> None:
        self._reader = connect(path, _LOCK_WAIT_SECONDS)
        self._writer = connect(path, lock_wait=0)
        self._complaints = Complaints()
        start_sweeping(path)

    def fetch(self, keys: Sequence[Key]) -> list[bytes | None]:
        with self._failing_as_unavailable(self._reader):
            self._reader.execute("BEGIN")
            now = time.time()
            return [_value(self._reader, key, now) for key in keys]

    def commit(self, writes: Sequence[Write]) -> list[bool]:
        with self._failing_as_unavailable(self._writer):
            self._take_the_lock()
            now = time.time()
            outcomes = [self._apply_if_expected(write, now) for write in writes]
            off_loop(self._writer, "COMMIT")
            return outcomes

    def _take_the_lock(self) -> None:
        """SQLite's own wait backs off, so under load the worker that has waited longest starves."""
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while time.monotonic() < deadline:
            with unless_busy():
                self._writer.execute("BEGIN IMMEDIATE")
                return
            time.sleep(_LOCK_POLL_SECONDS)
        self._writer.execute("BEGIN IMMEDIATE")

    def _apply_if_expected(self, write: Write, now: float) -> bool:
        for change in write:
            for name, expected in change.expect.items():
                if (_value(self._writer, (change.group, name), now) or b"") != expected:
                    return False
        for change in write:
            self._apply(change, now)
        return True

    def _apply(self, change: Change, now: float) -> None:
        execute = self._writer.execute
        execute(_CLOSE_GROUP, (change.group, change.delete, now))
        if change.delete:
            return
        if change.keep_for:
            statement = _OPEN_GROUP if change.put else _RENEW_GROUP
            execute(statement, (now + change.keep_for, change.group))
        for name, value in change.put.items():
            execute(_PUT, (name, value, change.group))

    @contextmanager
    def _failing_as_unavailable(self, connection: sqlite3.Connection) -> Iterator[None]:
        """Also ends whatever transaction is left open."""
        try:
            try:
                yield
            finally:
                connection.rollback()
        except sqlite3.Error as error:
            raise self._complaints.unavailable(f"SQLite failed: {error}") from None


def _value(connection: sqlite3.Connection, key: Key, now: float) -> bytes | None:
    rows = connection.execute(_READ, (*key, now)).fetchall()
    return rows[0][0] or None if rows else None
