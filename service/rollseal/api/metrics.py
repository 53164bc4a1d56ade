"""Prometheus metrics. Labels come from the route table, never from a request."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import prometheus_client as prometheus
from prometheus_client import values
from prometheus_client.multiprocess import MultiProcessCollector

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_SHARED_FOLDER = os.environ.get("PROMETHEUS_MULTIPROC_DIR")  # where workers sum their counts
_unrecorded_rolls = 0


class _Meters:
    def __init__(self) -> None:
        self.marker = _mark(Path(_SHARED_FOLDER)) if _SHARED_FOLDER else None
        self.registry = prometheus.CollectorRegistry()
        self.rolls = prometheus.Counter("rollseal_rolls", "Rolls answered.", registry=self.registry)
        seconds = prometheus.Histogram(
            "rollseal_request_seconds",
            "Time until a request's answer begins.",
            ("route", "status"),
            buckets=(0.005, 0.025, 0.1, 0.25, 1, 5, 30),
            registry=self.registry,
        )
        self.seconds = cache(seconds.labels)


def _mark(folder: Path) -> str:
    """Leaves a file whose loss shows that this worker's counts are lost too."""
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid not in (0, os.geteuid()):
        raise PermissionError(f"{folder} belongs to another user")
    marker = folder / f"worker_{os.getpid()}"
    marker.touch()
    return str(marker)


_opened_meters = cache(_Meters)


def _meters() -> _Meters:
    """They start again from 0 if the shared folder is cleared, as logind does at a logout."""
    marker = _opened_meters().marker
    if marker and not os.access(marker, os.F_OK):
        values.ValueClass.close_all_files()
        _opened_meters.cache_clear()
    return _opened_meters()


def count_rolls(count: int) -> None:
    global _unrecorded_rolls
    _unrecorded_rolls += count


def record(requests: Iterable[tuple[str, int, float]]) -> None:
    """Takes each request's route, status and seconds."""
    global _unrecorded_rolls
    meters = _meters()
    for route, status, seconds in requests:
        meters.seconds(route, status).observe(seconds)
    meters.rolls.inc(_unrecorded_rolls)
    _unrecorded_rolls = 0


def exposition() -> bytes:
    registry = _meters().registry
    if _SHARED_FOLDER:
        registry = prometheus.CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return prometheus.generate_latest(registry)
