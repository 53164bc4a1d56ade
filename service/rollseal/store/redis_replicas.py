"""Whether enough replicas hold a write for it to outlive a failover."""

import time
from contextlib import suppress

import redis
from redis.sentinel import SentinelConnectionPool

from rollseal.store.redis_scripts import Command

_WAIT_SHARE = 0.8  # of the socket's timeout, which must not run out first
_IDLE_SECONDS = 5


def wait_for(replicas: int, pool: redis.ConnectionPool) -> Command:
    return "WAIT", replicas, round(1000 * _WAIT_SHARE * pool.connection_kwargs["socket_timeout"])


def shortfall(confirmed: int, needed: int) -> str | None:
    if confirmed >= needed:
        return None
    return (
        f"{confirmed} of its replicas confirmed a write, and "
        f"ROLLSEAL_REDIS_WAIT_REPLICAS is {needed}"
    )


class Replicas:
    """At least `needed` must confirm. Under Sentinel, that alone is not enough.

    When a healthy primary is failed over, its other replicas go on confirming writes that the
    promoted one never gets. So a write waits for all that have been keeping up, and if one is
    missing, or this worker has been too idle to know, the Sentinels are asked why.
    """

    def __init__(self, pool: redis.ConnectionPool, needed: int) -> None:
        self._pool = pool
        self._needed = self._awaited = needed
        self._is_known_until = 0.0

    def around(self, commit: Command) -> tuple[Command, ...]:
        """The first WAIT returns at once, with how many replicas hold the write before this."""
        return ("WAIT", 0, 0), commit, wait_for(self._awaited, self._pool)

    def doubt(self, primary: object, keeping_up: int, confirmed: int) -> str | None:
        """Why a write made on `primary` could yet be lost."""
        if too_few := shortfall(confirmed, self._needed):
            return too_few
        if isinstance(self._pool, SentinelConnectionPool):
            is_short = confirmed < self._awaited
            is_unsure = is_short or time.monotonic() > self._is_known_until
            if is_unsure and _is_being_replaced(self._pool, primary):
                return "Sentinel is moving the primary"
            self._awaited = confirmed if is_short else max(confirmed, keeping_up)
            self._is_known_until = time.monotonic() + _IDLE_SECONDS
        return None


def _is_being_replaced(pool: SentinelConnectionPool, primary: object) -> bool:
    """Asks them all, since at first only the Sentinel that leads a failover knows of it."""
    views = []
    for sentinel in tuple(pool.sentinel_manager.sentinels):
        with suppress(redis.RedisError):
            views.append(sentinel.sentinel_master(pool.service_name))
    newest = max((view["config-epoch"] for view in views), default=0)
    return any(
        "failover_in_progress" in view["flags"] or (view["ip"], view["port"]) != primary
        for view in views
        if view["config-epoch"] == newest
    )
