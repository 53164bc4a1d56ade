"""Read keys; write several atomically if some keys still hold what was expected."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from rollseal.errors import StoreUnavailableError
from rollseal.store.health import RoomGauge, WriteProbe
from rollseal.store.interface import Backend, Key, Room, Write, tag_of


class Store:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._gauge = RoomGauge(backend)
        self._probe = WriteProbe(backend, self._gauge.room)

    def read(self, keys: Sequence[Key]) -> Sequence[bytes | None]:
        return self._backend.fetch(keys)

    def read_what_can_be(self, keys: Sequence[Key]) -> list[bytes | None]:
        """Gives None for a key whose shard is out, where `read` would fail for them all."""
        by_shard = defaultdict(list)
        values: dict[Key, bytes | None] = {}
        with suppress(StoreUnavailableError):
            for key in keys:
                by_shard[self._backend.shard_of(key[0])].append(key)
        for together in by_shard.values():
            with suppress(StoreUnavailableError):
                values.update(zip(together, self.read(together), strict=True))
        return [values.get(key) for key in keys]

    def write(self, changes: Write) -> bool:
        """False, with nothing changed, if an expectation did not hold.

        After StoreUnavailableError the write may have been applied, but never in part.
        """
        if len(changes) > 1 and len({tag_of(change.group) for change in changes}) > 1:
            # On every store, so that what works on one node works on a cluster.
            raise ValueError("The groups of one write must share a tag.")
        try:
            return self._backend.commit((changes,))[0]
        except StoreUnavailableError:
            self._probe.note_refusal()
            raise

    def expiry(self, group: str) -> int | None:
        """In Unix seconds, or None if there is no such group."""
        [milliseconds] = self._backend.fetch([(group, None)])
        return int(milliseconds) // 1000 if milliseconds else None

    def room(self, adding: int = 0) -> Room:
        """As it is before the caller writes up to `adding` bytes."""
        return self._gauge.room(adding)

    def require_writable(self) -> None:
        self._probe.require_writable()
