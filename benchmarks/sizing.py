"""What a roll takes in each store, and a worker's memory after a million of them."""

import random
import sqlite3
import uuid
from contextlib import closing

import requests

from benchmarks.connection import Connection, on_both_stores
from benchmarks.memory import peak_megabytes, worker_of
from benchmarks.report import print_table
from tests.support.tables import GameMaster

KINDS = {
    "`1d20+5`": {"notation": "1d20+5"},
    "`4d6kh3`": {"notation": "4d6kh3"},
    "Palladium character": {"ruleset": "palladium"},
    "Utaemia character": {"ruleset": "utaemia"},
}
SAMPLE = 3000  # Redis's tables double at 4,096 keys, so they are about as full as is usual
MILLION = 1_000_000


def _stored_bytes(service):
    if hasattr(service, "redis"):
        memory = service.redis.info("memory")
        return memory["used_memory"] - memory["mem_not_counted_for_evict"]
    with closing(sqlite3.connect(service.folder / "rollseal.sqlite3")) as database:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return database.execute(query).fetchone()[0]


def _bytes_a_roll(service, body, how, count=SAMPLE):
    path = "/v1/rolls" if "notation" in body else "/v1/characters"
    caller = GameMaster(service.api) if how == "at a table" else service.api
    body = body | ({} if caller is service.api else {"table": caller.table})
    if hasattr(service, "redis") and caller is service.api:
        service.redis.flushall()
    before = _stored_bytes(service)
    with requests.Session() as http:
        http.trust_env = False
        http.headers.update({"Authorization": f"Bearer {caller.token}"} if caller.token else {})
        for _ in range(count):
            key = {"Idempotency-Key": str(uuid.uuid4())} if how == "with a key" else {}
            http.post(service.url + path, json=body, headers=key).raise_for_status()
    return f"{(_stored_bytes(service) - before) / count:,.0f}"


def print_sizes(services):
    ways = ("alone", "with a key", "at a table")
    cases = [
        (store, how) for store in services for how in ways if store == "Redis" or how == "alone"
    ]
    for store, how in cases:  # Redis sets memory aside at the first use of each command
        _bytes_a_roll(services[store], KINDS["`1d20+5`"], how, 20)
    rows = [
        (name, *(_bytes_a_roll(services[store], body, how) for store, how in cases))
        for name, body in KINDS.items()
    ]
    print_table("Bytes a stored roll", ["Roll", *map(", ".join, cases)], rows)


def _varied(chance):
    dice = f"{chance.randint(2, 12)}d{chance.randint(4, 100)}"
    if chance.random() < 0.1:
        return {"attributes": {"PS": f"{dice}+{chance.randint(0, 99)}"}}
    modifier = chance.choice(["", "kh2", "dl1", "!", "ro1"])
    return {"notation": f"{dice}{modifier}+{chance.randint(0, 9999)}", "dialect": "roll20"}


def main(options):
    with on_both_stores() as services:
        print_sizes(services)

        service, chance = services["Redis"], random.Random(1)
        http = Connection(service)
        for _ in range(MILLION // 100):
            http.post("/v1/batch", {"requests": [_varied(chance) for _ in range(100)]})
            service.redis.flushall()
        peak = peak_megabytes(worker_of(service))
        print(f"\nA worker's peak after a million varied rolls: {peak:.0f} MB")
