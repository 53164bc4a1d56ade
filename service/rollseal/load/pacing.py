"""Long jobs share a worker with its other callers, by running in turns of a few milliseconds."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

Step = TypeVar("Step")

_TURN_SECONDS = 0.005
_turn_ends = 0.0
_short_jobs = threading.Lock()
_long_jobs = threading.Lock()  # each can take tens of megabytes


def give_way() -> None:
    """Call between the steps of a long job. Under gevent, a sleep runs whoever else is ready."""
    global _turn_ends
    if time.monotonic() > _turn_ends:
        time.sleep(1e-6)  # a sleep of 0 would not look at the sockets
        _turn_ends = time.monotonic() + _TURN_SECONDS


def paced(steps: Iterable[Step]) -> Iterator[Step]:
    """Gives way between them, and so never for a lone one."""
    for index, step in enumerate(steps):
        if index:
            give_way()
        yield step


def queue_up() -> None:
    """For short jobs that become ready all together: they give way as one long job would."""
    with _short_jobs:
        give_way()


@contextmanager
def long_job(charge: Callable[[], None]) -> Iterator[Callable[[], None]]:
    """Gives what the job calls after each turn. Each further turn is charged as a request.

    Jobs run one at a time from their second turn, so one that needs no second waits for none.
    """
    with ExitStack() as held:
        join_the_queue = cache(lambda: held.enter_context(_long_jobs))

        def pause() -> None:
            charge()
            join_the_queue()
            give_way()

        yield pause
