"""A log line and a metric for each request, recorded once the answers in hand have gone out."""

from datetime import UTC, datetime

import gevent
from gevent import monkey
from msgspec import Struct

from rollseal.api import logs, metrics

_LINES_A_WRITE = 12  # a pipe keeps a write whole only up to 4 KB


class _Line(Struct, kw_only=True, gc=False):
    time: datetime
    level: str = "info"
    message: str = "request"
    request_id: str
    route: str
    status: int
    ms: float


class RequestLog:
    def __init__(self) -> None:
        self._waiting: list[tuple[str, str, int, float]] = []
        # Without gevent, as under Flask's test client, there is no loop to come back to them.
        self._most_waiting = _LINES_A_WRITE if monkey.is_module_patched("socket") else 1

    def add(self, request_id: str, route: str, status: int, seconds: float) -> None:
        self._waiting.append((request_id, route, status, seconds))
        if len(self._waiting) == self._most_waiting:
            self._record()
        elif len(self._waiting) == 1:
            gevent.get_hub().loop.run_callback(self._record)

    def _record(self) -> None:
        now, waiting, self._waiting = datetime.now(UTC), self._waiting, []
        lines = [
            _Line(time=now, request_id=id, route=route, status=status, ms=round(seconds * 1000, 2))
            for id, route, status, seconds in waiting
        ]
        logs.write(lines)
        metrics.record([request[1:] for request in waiting])
