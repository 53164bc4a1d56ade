"""A Redis Cluster. Each write is one script, and those for one shard share a trip and a WAIT."""

import itertools
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import redis
from redis.cluster import ClusterNode
from redis.crc import key_slot
from redis.exceptions import (
    AskError,
    MovedError,
    NoScriptError,
    SlotNotCoveredError,
    TryAgainError,
)

from rollseal.errors import StoreUnavailableError
from rollseal.store.batcher import Batcher
from rollseal.store.interface import Query, Write, tag_of
from rollseal.store.outage import Complaints
from rollseal.store.redis_checks import cause_of
from rollseal.store.redis_scripts import SENDER, Command, Scripts, key_of
from rollseal.store.redis_shard import Errand, Shard
from rollseal.store.redis_topology import Topology

_REMEMBER_SECONDS = 60
_PATIENCE_SECONDS = 5  # for a slot that is moving
_LONGEST_PAUSE_SECONDS = 0.1

Trips = Callable[[Shard], Batcher[Errand, Any]]


class _Call:
    """A script on its way to its slot."""

    __slots__ = ("asked", "command", "reply", "slot")
    reply: Any

    def __init__(self, slot: int, command: Command) -> None:
        self.slot, self.command = slot, command
        self.asked: ClusterNode | None = None


class ClusteredRedis:
    name = "Redis Cluster"
    scripts = Scripts(with_old_keys=False)

    def __init__(
        self, seed: redis.ConnectionPool, replicas: int | None, complaints: Complaints
    ) -> None:
        self._topology = Topology(seed)
        self._replicas = replicas
        self._complaints = complaints
        self._shards: dict[str, Shard] = {}
        self._adding = threading.Lock()
        self._sender, self._writes = os.urandom(8).hex(), itertools.count()

    @property
    def replicas(self) -> int:
        return int(self._topology.has_replicas) if self._replicas is None else self._replicas

    def fetch(self, queries: Sequence[Query]) -> Sequence[bytes | None]:
        by_slot = defaultdict(list)
        for query in queries:
            by_slot[_slot_of(query[0])].append(query)
        calls = [_Call(slot, self.scripts.fetch(asked)) for slot, asked in by_slot.items()]
        self._complete(calls, lambda shard: shard.fetch)
        values: dict[Query, bytes] = {}
        for call in calls:
            values.update(zip(by_slot[call.slot], call.reply, strict=True))
        return [values[query] or None for query in queries]

    def commit(self, writes: Sequence[Write]) -> Sequence[int]:
        calls = list(map(self._call_for, writes))
        self._complete(calls, lambda shard: shard.commit)
        return [call.reply[0] for call in calls]

    def primaries(self) -> dict[str, redis.Redis]:
        return {node.name: self._topology.client_of(node) for node in self._topology.primaries()}

    def shard_of(self, group: str) -> str:
        return str(self._owner(_slot_of(group)).name)

    def close(self) -> None:
        self._topology.close()
        for shard in self._shards.values():
            shard.close()

    def _call_for(self, write: Write) -> _Call:
        """Each write is its own sender, in its own slot, and so is known wherever that slot goes.

        As that key is new, a slot that is moving refuses the script whole, before it starts.
        """
        tag = tag_of(write[0].group) if write else "0000"
        sender = key_of(f"{SENDER}:{tag}{self._sender}{next(self._writes):x}")
        command = self.scripts.commit([write], sender, 1, _REMEMBER_SECONDS)
        return _Call(key_slot(sender.encode()), command)

    def _complete(self, calls: list[_Call], trips_of: Trips) -> None:
        """The caller waits out a moving slot by itself, and the shard's trips go on."""
        began = time.monotonic()
        for tries in itertools.count():
            self._send(calls, trips_of)
            if not (calls := [call for call in calls if self._must_repeat(call)]):
                return
            if time.monotonic() - began > _PATIENCE_SECONDS:
                raise self._complaints.unavailable("Redis failed: a slot is taking long to move")
            time.sleep(min(tries**2 / 1000, _LONGEST_PAUSE_SECONDS))

    def _send(self, calls: list[_Call], trips_of: Trips) -> None:
        by_shard = defaultdict(list)
        for call in calls:
            by_shard[self._shard(call.asked or self._owner(call.slot))].append(call)
        under_way = [
            trips_of(shard).submit([(call.command, call.asked is not None) for call in its_calls])
            for shard, its_calls in by_shard.items()
        ]
        for its_calls, pending in zip(by_shard.values(), under_way, strict=True):
            try:
                for call, reply in zip(its_calls, pending.wait(), strict=True):
                    call.reply = reply
            except StoreUnavailableError:
                self._topology.doubt(self._owner(its_calls[0].slot).name)
                raise

    def _must_repeat(self, call: _Call) -> bool:
        reply, call.asked = call.reply, None
        if not isinstance(reply, redis.ResponseError):
            return False
        if isinstance(reply, AskError):
            node = self._topology.follow(reply)
            call.asked = None if isinstance(reply, MovedError) else node
        elif not isinstance(reply, TryAgainError | NoScriptError):
            self._topology.doubt()
            raise self._complaints.unavailable(f"Redis failed: {cause_of(reply)}")
        return True

    def _owner(self, slot: int) -> ClusterNode:
        try:
            return self._topology.owner(slot)
        except SlotNotCoveredError:
            self._topology.doubt()
            raise self._complaints.unavailable("Redis failed: no node serves a slot") from None

    def _shard(self, node: ClusterNode) -> Shard:
        if node.name not in self._shards:
            with self._adding:
                if node.name not in self._shards:
                    shard = Shard(node, self._topology, lambda: self.replicas, self._complaints)
                    self._shards[node.name] = shard
        return self._shards[node.name]


def _slot_of(group: str) -> int:
    return int(key_slot(key_of(group).encode()))
