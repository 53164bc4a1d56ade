"""One primary of a cluster. It has trips of its own, so its troubles hold up no other shard."""

from collections.abc import Callable, Sequence
from functools import cache
from hashlib import sha1
from typing import Any

import redis
from redis.cluster import ClusterNode
from redis.exceptions import TryAgainError

from rollseal.store.outage import Complaints, unavailable
from rollseal.store.redis_link import Link
from rollseal.store.redis_replicas import shortfall, wait_for
from rollseal.store.redis_scripts import Command
from rollseal.store.redis_topology import Topology
from rollseal.store.trips import shared_trips

Errand = tuple[Command, bool]  # a script for one slot, and whether an ASK sent it here


class Shard:
    """`fetch` and `commit` give each errand its script's reply, or the error that it met."""

    def __init__(
        self,
        node: ClusterNode,
        topology: Topology,
        replicas: Callable[[], int],
        complaints: Complaints,
    ) -> None:
        self._node, self._topology = node, topology
        self._pool = pool = topology.client_of(node).connection_pool
        self._replicas = replicas
        self._complaints = complaints
        self._reader, self._writer = (Link(pool, complaints, (redis.ResponseError,)) for _ in "rw")
        self.fetch, self.commit = shared_trips(self._fetch, self._commit)

    def close(self) -> None:
        self._reader.close()
        self._writer.close()

    def _fetch(self, errands: Sequence[Errand]) -> Sequence[Any]:
        return self._run(self._reader, errands, ("PING",))[:-1]

    def _commit(self, errands: Sequence[Errand]) -> Sequence[Any]:
        needed = self._replicas()
        *replies, confirmed = self._run(self._writer, errands, wait_for(needed, self._pool))
        if isinstance(confirmed, redis.ResponseError):
            # It has just become a replica. The new primary knows which of these it has applied.
            again = TryAgainError()
            return [each if isinstance(each, redis.ResponseError) else again for each in replies]
        if doubt := shortfall(confirmed, needed):
            raise self._complaints.unavailable(f"Redis failed: {doubt}")
        return replies

    def _run(self, link: Link, errands: Sequence[Errand], last: Command) -> list[Any]:
        if not errands and self._node not in self._topology.primaries():
            raise unavailable()  # ends the wait for a hung node that has been replaced
        commands: list[Command] = []
        for command, was_asked in errands:
            # They all run one script, so only the first carries its text.
            script = ("EVALSHA", _digest(command[1]), *command[2:]) if commands else command
            commands += [("ASKING",), script] if was_asked else [script]
        commands.append(last)
        replies = zip(commands, link.send(*commands), strict=True)
        return [reply for command, reply in replies if command[0] != "ASKING"]


@cache
def _digest(script: bytes) -> str:
    return sha1(script, usedforsecurity=False).hexdigest()
