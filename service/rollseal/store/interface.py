"""Read keys; write several atomically if some keys still hold what was expected."""

import os
from collections.abc import Sequence
from itertools import chain
from typing import Protocol

from msgspec import Struct

from rollseal.errors import StoreUnavailableError
from rollseal.store.lane import Lane
from rollseal.store.outage import Breaker

Key = tuple[str, str]  # a group, and a name in it

_BALLAST_BYTES = 65_536


class Change(Struct, frozen=True, array_like=True):
    """What one write does to one group. The value b"" means absent, in `put` and in `expect`.

    A group expires whole, `keep_for` seconds after the last change that gave a time. A change
    that gives none cannot start a group.
    """

    group: str
    put: dict[str, bytes] = {}
    expect: dict[str, bytes] = {}
    keep_for: int = 0
    delete: bool = False


Write = Sequence[Change]


class Backend(Protocol):
    """Both calls raise StoreUnavailableError, and each is made by one caller at a time."""

    def fetch(self, keys: Sequence[Key]) -> list[bytes | None]:
        """The keys' values at one instant."""

    def commit(self, writes: Sequence[Write]) -> list[bool]:
        """Applies each write whose expectations hold, in order, exactly once, and durably."""


class Store:
    """Callers that arrive together share one trip to the back end; each waits for its own part."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        fetching = Breaker(self._fetch_each)
        self._reads = Lane(fetching)
        self._writes = Lane(Breaker(backend.commit, also=fetching))
        self._has_refused = False

    def read(self, keys: Sequence[Key]) -> list[bytes | None]:
        return self._reads.submit(keys)

    def write(self, changes: Write) -> bool:
        """False, with nothing changed, if an expectation did not hold.

        After StoreUnavailableError the write may have been applied, but never in part.
        """
        try:
            return self._writes.submit(changes)
        except StoreUnavailableError:
            self._has_refused = True
            raise

    def require_writable(self) -> None:
        # A full disk can have room left for a small write, so after a refusal try a large one.
        probe = os.urandom(_BALLAST_BYTES if self._has_refused else 8)
        self.write([Change("probe", {"probe": probe}, keep_for=1)])
        self._has_refused = False

    def _fetch_each(self, reads: Sequence[Sequence[Key]]) -> list[list[bytes | None]]:
        # A table's waiting readers all ask for the same keys.
        keys = list(dict.fromkeys(chain.from_iterable(reads)))
        values = dict(zip(keys, self._backend.fetch(keys), strict=True))
        return [[values[key] for key in read] for read in reads]
