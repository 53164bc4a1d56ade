"""The store on one Redis primary. A group is a hash."""

import os
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any

import msgspec
import redis

from rollseal.store.interface import Key, Write
from rollseal.store.outage import Complaints
from rollseal.store.redis_checks import cause_of
from rollseal.store.redis_replicas import Command, Replicas

_PREFIX = "rollseal:1:"
_COMMIT = files(__package__).joinpath("commit.lua").read_bytes()
_FETCH = b"""
local values = {}
for index, key in ipairs(cmsgpack.unpack(ARGV[2])) do
  values[index] = redis.call("HGET", ARGV[1] .. key[1], key[2])
end
return values
"""


def _as_lua_reads(writes: Sequence[Write]) -> bytes:
    """Redis's cmsgpack knows no binary type, so bytes go as raw strings."""

    def raw(values: dict[str, bytes]) -> dict[str, msgspec.Raw]:
        return {
            name: msgspec.Raw(b"\xdb" + len(value).to_bytes(4) + value)
            for name, value in values.items()
        }

    return msgspec.msgpack.encode(
        [[(c.group, raw(c.put), raw(c.expect), c.keep_for, c.delete) for c in w] for w in writes]
    )


class RedisBackend:
    def __init__(self, pool: redis.ConnectionPool, replicas: int = 0) -> None:
        self._pool = pool
        self._replicas = Replicas(pool, replicas) if replicas else None
        self._sender = f"{_PREFIX}sender:{os.urandom(16).hex()}"
        self._commits = 0
        self._complaints = Complaints()

    def fetch(self, keys: Sequence[Key]) -> list[bytes | None]:
        _, [values] = self._send(("EVAL", _FETCH, 0, _PREFIX, msgspec.msgpack.encode(keys)))
        return [value or None for value in values]

    def commit(self, writes: Sequence[Write]) -> list[bool]:
        self._commits += 1
        packed = _as_lua_reads(writes)
        commit = ("EVAL", _COMMIT, 1, self._sender, self._commits, _PREFIX, packed)
        if self._replicas is None:
            _, [outcomes] = self._send(commit)
        else:
            used, [keeping_up, outcomes, confirmed] = self._send(*self._replicas.around(commit))
            if doubt := self._replicas.doubt(used, keeping_up, confirmed):
                self._pool.disconnect(inuse_connections=False)  # a new connection asks Sentinel
                raise self._complaints.unavailable(f"Redis failed: {doubt}")
        return [outcome == "1" for outcome in outcomes.decode()]

    def _send(self, *commands: Command) -> tuple[object, list[Any]]:
        """The connection that was used, and the replies."""
        # A dropped connection or a lost reply gets one more try; commit.lua makes that safe.
        with suppress(redis.RedisError):
            return self._exchange(commands)
        try:
            return self._exchange(commands)
        except redis.RedisError as error:
            raise self._complaints.unavailable(f"Redis failed: {cause_of(error)}") from None

    def _exchange(self, commands: Sequence[Command]) -> tuple[object, list[Any]]:
        connection = self._pool.get_connection()
        try:
            connection.send_packed_command(connection.pack_commands(commands))
            return connection, [connection.read_response() for _ in commands]
        except BaseException:
            connection.disconnect()  # replies may be unread
            raise
        finally:
            self._pool.release(connection)
