"""What callers and operators are told while the store is out."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Generic

from rollseal.errors import StoreUnavailableError
from rollseal.store.batcher import Answer, Ask

log = logging.getLogger(__name__)

_SLOW_SECONDS = 0.5
_QUIET_SECONDS = 10


def unavailable() -> StoreUnavailableError:
    return StoreUnavailableError("The store is unavailable. Try again shortly.")


class Complaints:
    """Logs why a back end failed, but not once for every request."""

    def __init__(self) -> None:
        self._last, self._quiet_until = "", 0.0

    def unavailable(self, cause: str) -> StoreUnavailableError:
        if cause != self._last or time.monotonic() > self._quiet_until:
            self._last, self._quiet_until = cause, time.monotonic() + _QUIET_SECONDS
            log.error(cause)
        return unavailable()


class Breaker(Generic[Ask, Answer]):
    """While a call is slow to fail, refuses callers at once and waits on empty calls for them."""

    def __init__(
        self,
        call: Callable[[Sequence[Ask]], Sequence[Answer]],
        also: "Breaker[Any, Any] | None" = None,
    ) -> None:
        self._call = call
        self._also = also
        self.is_tripped = False

    def __call__(self, asks: Sequence[Ask]) -> Sequence[Answer]:
        if self.is_tripped or (self._also and self._also.is_tripped):
            raise unavailable()
        began = time.monotonic()
        try:
            return self._call(asks)
        except StoreUnavailableError:
            if time.monotonic() - began > _SLOW_SECONDS:
                self.is_tripped = True
                threading.Thread(target=self._wait_it_out, daemon=True).start()
            raise

    def _wait_it_out(self) -> None:
        try:
            while self._fails_slowly():
                pass
        finally:
            self.is_tripped = False

    def _fails_slowly(self) -> bool:
        began = time.monotonic()
        with suppress(StoreUnavailableError):
            self._call([])
            return False
        return time.monotonic() - began > _SLOW_SECONDS
