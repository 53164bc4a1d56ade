"""Prometheus metrics. Labels come from the route table, never from a request."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import prometheus_client as prometheus
from prometheus_client import values
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from rollseal.store import Room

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


def exposition(room: Room | None) -> bytes:
    """`room` is None until the store has been reached."""
    meters, scraped = _meters(), prometheus.CollectorRegistry()
    if _SHARED_FOLDER:
        MultiProcessCollector(scraped)  # type: ignore[no-untyped-call]
    else:
        scraped.register(meters.registry)
    if room:
        scraped.register(_Fullness(room))
    return prometheus.generate_latest(scraped)


class _Fullness(Collector):
    """Read at each scrape, as it is the same for every worker."""

    def __init__(self, room: Room) -> None:
        self._room = room

    def collect(self) -> Iterable[GaugeMetricFamily]:
        yield GaugeMetricFamily("rollseal_store_used_bytes", "Room taken.", self._room.used)
        yield GaugeMetricFamily("rollseal_store_size_bytes", "Room in all.", self._room.size)
