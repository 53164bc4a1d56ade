"""Whether the store takes writes, and how full it is. Asking often costs the store no more."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from rollseal.errors import StoreUnavailableError
from rollseal.store.batcher import Batcher
from rollseal.store.interface import Backend, Change, Room
from rollseal.store.outage import unavailable

_FRESH_SECONDS = 1
_PROBE_PAUSE_SECONDS = 0.05
_BALLAST_BYTES = 65_536
_NEARLY_ALL = 0.9
_UNMEASURED_SHARE = 0.002
_ROOM_WAIT_SECONDS = 0.05
_FIRST_ROOM_WAIT_SECONDS = 2


class WriteProbe:
    """Each probe syncs a disk, so one that passed stands for a second, or until a refusal."""

    def __init__(self, backend: Backend, room: Callable[[], Room]) -> None:
        self._backend = backend
        self._room = room
        self._shared = Batcher(self._probe_for)
        self._has_refused = False
        self._passes_until = self._pauses_until = 0.0

    def note_refusal(self) -> None:
        self._has_refused, self._passes_until = True, 0

    def require_writable(self) -> None:
        self._shared([None])

    def _probe_for(self, callers: Sequence[None]) -> Sequence[None]:
        if time.monotonic() > self._passes_until:
            time.sleep(max(self._pauses_until - time.monotonic(), 0))
            self._pauses_until = time.monotonic() + _PROBE_PAUSE_SECONDS
            # A full store can have room left for a small write, so in doubt try a large one.
            is_in_doubt = self._has_refused or (room := self._room()).used > room.size * _NEARLY_ALL
            probe = {"": os.urandom(_BALLAST_BYTES if is_in_doubt else 8)}
            tags = self._backend.shard_tags()
            self._backend.commit([[Change(f"probe:{tag}", probe, keep_for=1)] for tag in tags])
            self._has_refused, self._passes_until = False, time.monotonic() + _FRESH_SECONDS
        return callers


class RoomGauge:
    """Measures once a second, or sooner when writes could fill the store faster than that shows.

    If measuring is slow or fails, the last figure stands.
    """

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._room: Room | None = None
        self._fresh_until = 0.0
        self._unmeasured = 0
        self._measured = threading.Event()

    def room(self, adding: int = 0) -> Room:
        is_outrun = self._room and self._unmeasured > self._room.size * _UNMEASURED_SHARE
        self._unmeasured += adding
        if time.monotonic() > self._fresh_until or (is_outrun and self._measured.is_set()):
            self._fresh_until, self._measured = float("inf"), threading.Event()
            self._unmeasured = adding
            threading.Thread(target=self._measure, args=[self._measured], daemon=True).start()
            self._measured.wait(_ROOM_WAIT_SECONDS)
        if self._room is None:
            self._measured.wait(_FIRST_ROOM_WAIT_SECONDS)
        if self._room is None:
            raise unavailable()
        return self._room

    def _measure(self, measured: threading.Event) -> None:
        try:
            with suppress(StoreUnavailableError):
                self._room = self._backend.room()
        finally:
            self._fresh_until = time.monotonic() + _FRESH_SECONDS if self._room else 0
            measured.set()
