"""What a roll costs on each kind of store, and how fast a store is copied."""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.connection import Connection
from benchmarks.load import alternate, repeated
from benchmarks.memory import processor_seconds, worker_of
from benchmarks.report import print_table
from tests.support.redis_cluster import redis_cluster
from tests.support.servers import RedisServer, Service
from tests.support.terminal import rollseal

ROLL = {"notation": "4d6kh3+2"}
COPIED = 50_000


def _stores(folder, running):
    """Each store's primaries, by its name."""

    def one(fsync):
        return [running.enter_context(RedisServer(folder / fsync, "--appendfsync", fsync))]

    return {
        "SQLite": [],
        "Redis, `appendfsync everysec`": one("everysec"),
        "Redis, `appendfsync always`": one("always"),
        "Three shards, two replicas each": running.enter_context(redis_cluster(folder)).primaries,
    }


def _settings(primaries):
    return {"redis_url": primaries[0].url} if primaries else {}


def _rolling(folder, primaries, options):
    with Service(folder, **_settings(primaries)) as service:
        spenders = [worker_of(service)], [each.process.pid for each in primaries]
        before = [sum(map(processor_seconds, pids)) for pids in spenders]
        load = {"": repeated(service, "/v1/rolls", ROLL)}
        rate = alternate(load, options.rounds, options.seconds)[""].rate
        spent = [sum(map(processor_seconds, pids)) for pids in spenders]
        metrics = service.api.send("GET", "/metrics").text.splitlines()
    rolls = sum(float(line.split()[-1]) for line in metrics if line.startswith("rollseal_rolls_t"))
    costs = (1e6 * (now - then) / rolls for now, then in zip(spent, before, strict=True))
    return f"{rate:,.0f}", *(f"{cost:.0f}" for cost in costs)


def _copying(source, primaries):
    for each in primaries:
        each.client.flushall()
    began = time.perf_counter()
    target = primaries[0].url if primaries else f"sqlite:{source}/copy.sqlite3"
    rollseal("store", "copy", "--to", target, data_dir=source)
    return f"{COPIED / (time.perf_counter() - began):,.0f}"


def main(options):
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        with Service(folder / "source") as source:
            for _ in range(COPIED // 100):
                Connection(source).post("/v1/batch", {"requests": [ROLL] * 100})
        rows = [
            (
                name,
                *_rolling(folder / f"service-{number}", primaries, options),
                _copying(source.folder, primaries),
            )
            for number, (name, primaries) in enumerate(_stores(folder, running).items())
        ]
    headings = ["Rolls a second", "Worker's µs", "Primaries' µs", "Copied in, a second"]
    print_table("One worker, by store", ["Store", *headings], rows)
