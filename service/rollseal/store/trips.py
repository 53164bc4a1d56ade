"""The trips to one server: one for reads and one for writes at a time, each shared by callers."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import gevent

from rollseal.store.batcher import Answer, Ask, Batcher
from rollseal.store.outage import Breaker

Read = TypeVar("Read")
Value = TypeVar("Value")

_LINGER_SECONDS = 0.002


def shared_trips(
    fetch: Callable[[Sequence[Read]], Sequence[Value]],
    commit: Callable[[Sequence[Ask]], Sequence[Answer]],
) -> tuple[Batcher[Read, Value], Batcher[Ask, Answer]]:
    def fetch_each_once(reads: Sequence[Read]) -> Sequence[Value]:
        # A table's waiting readers all ask for the same keys.
        distinct = list(dict.fromkeys(reads))
        values = dict(zip(distinct, fetch(distinct), strict=True))
        return [values[read] for read in reads]

    fetching = Breaker(fetch_each_once)
    return Batcher(fetching), Batcher(Breaker(commit, also=fetching), _until_idle)


def _until_idle() -> None:
    """Requests that the worker has in hand get to join the commit. A busy one is never idle."""
    with gevent.Timeout(_LINGER_SECONDS, False):
        gevent.idle()
