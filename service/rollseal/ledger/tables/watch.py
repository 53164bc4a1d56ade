"""Waiting for a key to change. One poll a worker serves all its waiting readers."""

import threading
import time
from weakref import WeakValueDictionary

from rollseal.store import Key, Store

_POLL_SECONDS = 0.03


class Watch:
    def __init__(self, store: Store) -> None:
        self._store = store
        # An entry goes when the last reader that waits on it does.
        self._changes: WeakValueDictionary[tuple[Key, bytes], threading.Event] = (
            WeakValueDictionary()
        )
        self._wanted = threading.Event()
        self._closed = False
        threading.Thread(target=self._run, daemon=True).start()

    def wait(self, key: Key, seen: bytes, seconds: float) -> bool:
        """True once `key` may no longer hold `seen`; false once the wait is over."""
        if self._closed or seconds <= 0:
            return False
        change = self._changes.setdefault((key, seen), threading.Event())
        self._wanted.set()
        return change.wait(seconds)

    def close(self) -> None:
        """Sends every reader away, so that a worker that is stopping need not wait for them."""
        self._closed = True

    def _run(self) -> None:
        while self._wanted.wait():
            self._wanted.clear()
            while self._changes:
                time.sleep(_POLL_SECONDS)
                self._poll()

    def _poll(self) -> None:
        watched = dict(self._changes)
        # Where the store is out, the readers find that out for themselves.
        values = self._store.read_what_can_be([key for key, _ in watched])
        for ((key, seen), change), value in zip(watched.items(), values, strict=True):
            if value != seen or self._closed:
                self._changes.pop((key, seen), None)
                change.set()
