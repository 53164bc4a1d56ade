"""One Redis primary, reached directly or through Sentinel. A shared commit is one script."""

import os
from collections.abc import Sequence
from typing import Any

import redis

from rollseal.store.interface import Query, Write
from rollseal.store.outage import Complaints
from rollseal.store.redis_link import Link
from rollseal.store.redis_replicas import Replicas
from rollseal.store.redis_scripts import SENDER, Scripts, key_of
from rollseal.store.trips import shared_trips

_REMEMBER_SECONDS = 3600


class SingleRedis:
    name = "Redis"
    scripts = Scripts(with_old_keys=True)

    def __init__(self, pool: redis.ConnectionPool, replicas: int, complaints: Complaints) -> None:
        self.replicas = replicas
        self._client = redis.Redis(connection_pool=pool)
        self._complaints = complaints
        self._reader, self._writer = Link(pool, complaints), Link(pool, complaints)
        self._waiting = Replicas(pool, replicas) if replicas else None
        self._sender = key_of(f"{SENDER}:{os.urandom(16).hex()}")
        self._commits = 0
        self.fetch, self.commit = shared_trips(self._fetch, self._commit)

    def primaries(self) -> dict[str, redis.Redis]:
        return {"": self._client}

    def shard_of(self, group: str) -> str:
        return ""

    def close(self) -> None:
        self._client.connection_pool.disconnect()
        self._reader.close()
        self._writer.close()

    def _fetch(self, queries: Sequence[Query]) -> Sequence[bytes | None]:
        [values] = self._reader.send(self.scripts.fetch(queries))
        return [value or None for value in values]

    def _commit(self, writes: Sequence[Write]) -> Sequence[int]:
        self._commits += 1
        commit = self.scripts.commit(writes, self._sender, self._commits, _REMEMBER_SECONDS)
        outcomes: Any
        if self._waiting is None:
            [outcomes] = self._writer.send(commit)
        else:
            keeping_up, outcomes, confirmed = self._writer.send(*self._waiting.around(commit))
            if doubt := self._waiting.doubt(self._writer.address, keeping_up, confirmed):
                self._reader.must_reconnect = self._writer.must_reconnect = True
                raise self._complaints.unavailable(f"Redis failed: {doubt}")
        if self._reader.address != self._writer.address:
            self._reader.must_reconnect = True  # or it would read from a primary that was replaced
        return bytes(outcomes)
