"""Long jobs share a worker with its other callers."""

import threading
import time

_TURN_SECONDS = 0.005
_turn_ends = 0.0
_queue = threading.Lock()


def give_way() -> None:
    """Call between the steps of a long job. Under gevent, a sleep runs whoever else is ready."""
    global _turn_ends
    if time.monotonic() > _turn_ends:
        time.sleep(1e-6)  # a sleep of 0 would not look at the sockets
        _turn_ends = time.monotonic() + _TURN_SECONDS


def queue_up() -> None:
    """For short jobs that become ready all together: they give way as one long job would."""
    with _queue:
        give_way()
