"""Erases expired and deleted groups from the SQLite file, a few rows at a time."""

import sqlite3
import threading
import time
from contextlib import suppress
from pathlib import Path

from rollseal.store.sqlite_file import WriteLock, connect, off_loop, unless_busy

_ROUND_SECONDS = 2
_PAUSE_SECONDS = 0.01  # lets writers take the lock
_LOCK_WAIT_SECONDS = 0.1
_ROWS = 200

_EXPIRED = "SELECT id FROM groups WHERE expires <= :now ORDER BY expires, id LIMIT :rows"
# First, so that a write that began just before the expiry cannot renew what is partly erased.
_CLOSE_GROUPS = f"UPDATE groups SET name = NULL, expires = 0 WHERE id IN ({_EXPIRED})"
_CLOSED = "SELECT id FROM groups WHERE expires = 0 ORDER BY id LIMIT :rows"
_ERASE_ENTRIES = f"""
DELETE FROM entries WHERE rowid IN
(SELECT rowid FROM entries WHERE group_id IN ({_CLOSED}) LIMIT :rows)
"""
_ERASE_GROUPS = f"""
DELETE FROM groups WHERE id IN ({_CLOSED})
AND NOT EXISTS (SELECT 1 FROM entries WHERE group_id = groups.id)
"""


class Sweeper:
    def __init__(self, path: Path) -> None:
        self._lock = WriteLock(path)
        self._connection = connect(path, _LOCK_WAIT_SECONDS)
        self._connection.execute("PRAGMA synchronous = NORMAL")  # a power cut costs one more sweep
        self._log_holds_erased_rows = True  # an earlier worker may have died before emptying it
        self._is_stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def finish(self) -> None:
        """Sweeps once more, and stops."""
        self._is_stopping.set()
        self._thread.join()
        self._connection.close()
        self._lock.close()

    def _run(self) -> None:
        is_last_round = False
        while not is_last_round:
            is_last_round = self._is_stopping.wait(_ROUND_SECONDS)
            with suppress(sqlite3.Error):  # a full disk gets another try next round
                self._sweep()

    def _sweep(self) -> None:
        while self._connection.execute(_EXPIRED, {"now": time.time(), "rows": 1}).fetchall():
            self._log_holds_erased_rows = True
            for statement in (_CLOSE_GROUPS, _ERASE_ENTRIES, _ERASE_GROUPS):
                with unless_busy(), self._lock.held(_LOCK_WAIT_SECONDS):
                    off_loop(self._connection, statement, {"now": time.time(), "rows": _ROWS})
            time.sleep(_PAUSE_SECONDS)
        if self._log_holds_erased_rows:
            with self._lock.held(_LOCK_WAIT_SECONDS):
                [(was_busy, *_)] = off_loop(self._connection, "PRAGMA wal_checkpoint(TRUNCATE)")
            self._log_holds_erased_rows = bool(was_busy)
