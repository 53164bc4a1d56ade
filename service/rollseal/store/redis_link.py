"""One held connection to one Redis, for one caller at a time."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import hiredis
import redis

from rollseal.store.outage import Complaints
from rollseal.store.redis_checks import cause_of
from rollseal.store.redis_scripts import Command

# redis-py's own packing would first encode each argument in Python, and a roll has eleven.
_pack: Callable[[Any], bytes] = hiredis.pack_command


class Link:
    """Errors of the types in `passes_on` come back as replies. Any other fails the whole trip."""

    def __init__(
        self,
        pool: redis.ConnectionPool,
        complaints: Complaints,
        passes_on: tuple[type[redis.ResponseError], ...] = (),
    ) -> None:
        self._pool = pool
        self._complaints = complaints
        self._passes_on = passes_on
        self._connection: Any = None
        self.must_reconnect = False

    @property
    def address(self) -> tuple[str, int] | None:
        """Where it last connected to, over TCP."""
        connection = self._connection
        return (connection.host, connection.port) if hasattr(connection, "port") else None

    def send(self, *commands: Command) -> list[Any]:
        # A dropped connection or a lost reply gets one more try; commit.lua makes that safe.
        with suppress(redis.RedisError):
            return self._exchange(commands)
        try:
            return self._exchange(commands)
        except redis.RedisError as error:
            raise self._complaints.unavailable(f"Redis failed: {cause_of(error)}") from None

    def close(self) -> None:
        if self._connection:
            self._connection.disconnect()

    def _exchange(self, commands: Sequence[Command]) -> list[Any]:
        if self.must_reconnect:
            self.must_reconnect = False
            self.close()
        if self._connection is None:
            self._connection = self._pool.make_connection()
        try:
            self._connection.connect()  # under Sentinel, this asks which is the primary
            self._connection.send_packed_command([b"".join(map(_pack, commands))])
            return [self._reply() for _ in commands]
        except BaseException:
            self.close()  # replies may be unread
            raise

    def _reply(self) -> Any:
        try:
            return self._connection.read_response()
        except self._passes_on as error:
            return error
