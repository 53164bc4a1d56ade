"""A log line and a metric for each request, recorded once the answers in hand have gone out."""

from datetime import UTC, datetime

import gevent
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

    def add(self, request_id: str, route: str, status: int, seconds: float) -> None:
        if not self._waiting:
            gevent.get_hub().loop.run_callback(self._record)
        self._waiting.append((request_id, route, status, seconds))
        if len(self._waiting) == _LINES_A_WRITE:
            self._record()

    def _record(self) -> None:
        now, waiting, self._waiting = datetime.now(UTC), self._waiting, []
        lines = [
            _Line(time=now, request_id=id, route=route, status=status, ms=round(seconds * 1000, 2))
            for id, route, status, seconds in waiting
        ]
        logs.write(lines)
        metrics.record([request[1:] for request in waiting])
