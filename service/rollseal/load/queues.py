"""Costly requests wait in queues, so that no caller fills a worker or crowds others out."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from weakref import WeakValueDictionary

import gevent
from gevent.lock import BoundedSemaphore

from rollseal.errors import RateLimitedError

_AT_ONCE_A_CALLER = 2
_LARGE_BODIES_AT_ONCE = 8  # each can take ten megabytes once it is parsed
_WAIT_SECONDS = 15  # less than a body has to arrive in, which includes this wait

# What a worker makes at once, whoever asks.
BATCHES = BoundedSemaphore(2)  # each can take tens of megabytes
LARGE_PAGES = BoundedSemaphore(4)  # of a table's log; each takes megabytes


class Queues:
    """A queue for each caller's batches, odds and large bodies, and one for all large bodies."""

    def __init__(self) -> None:
        self._by_caller: WeakValueDictionary[str, BoundedSemaphore] = WeakValueDictionary()
        self._large_bodies = BoundedSemaphore(_LARGE_BODIES_AT_ONCE)

    @contextmanager
    def admit(self, caller: str, *, has_large_body: bool) -> Iterator[None]:
        refusal = RateLimitedError(
            "Too many batches, odds and large bodies are waiting here. Send fewer at once."
        )
        own_queue = self._by_caller.setdefault(caller, BoundedSemaphore(_AT_ONCE_A_CALLER))
        with ExitStack() as held:
            with gevent.Timeout(_WAIT_SECONDS, refusal):
                held.enter_context(own_queue)
                if has_large_body:
                    held.enter_context(self._large_bodies)
            yield
