"""Which node of a cluster serves which slot, as redis-py's cluster client finds it."""

import threading
import time
from contextlib import suppress

import redis
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode, RedisCluster
from redis.exceptions import AskError, MovedError
from redis.retry import Retry

from rollseal.store.redis_checks import REDIS_ERRORS

_REFRESH_SECONDS = 5
_PAUSE_SECONDS = 0.25
_NODES_TO_TRY = 5
_PASSED_ON = ("host", "port", "username", "password", "protocol", "socket_", "ssl_")


class Topology:
    """Refreshed in the background, so that no caller waits on a node that it does not need."""

    def __init__(self, seed: redis.ConnectionPool) -> None:
        options = {k: v for k, v in seed.connection_kwargs.items() if k.startswith(_PASSED_ON)}
        self._seed = options["host"], options.get("port", 6379)
        # Unlike the slots' map, this lists replicas that are down or have only just joined.
        nodes = redis.Redis(connection_pool=seed).execute_command("CLUSTER NODES")
        self.has_replicas = any("slave" in node["flags"] for node in nodes.values())
        self._client = RedisCluster(
            ssl=issubclass(seed.connection_class, redis.SSLConnection),
            require_full_coverage=False,
            retry=Retry(NoBackoff(), _NODES_TO_TRY),  # scripts never go through this
            **options,
        )
        self._nodes = self._client.nodes_manager
        self._failed: str | None = None
        self._is_stale, self._is_closed = threading.Event(), False
        threading.Thread(target=self._keep_fresh, daemon=True).start()

    def owner(self, slot: int) -> ClusterNode:
        return self._nodes.get_node_from_slot(slot)

    def primaries(self) -> list[ClusterNode]:
        return list(self._client.get_primaries())

    def client_of(self, node: ClusterNode) -> redis.Redis:
        return self._client.get_redis_connection(node)

    def follow(self, redirection: AskError) -> ClusterNode:
        """The node that it names, which after MOVED is the slot's owner."""
        if isinstance(redirection, MovedError):
            self._nodes.move_slot(redirection)
            self.doubt()
        host, port = redirection.node_addr
        return self._client.get_node(host, port) or ClusterNode(host, port)

    def doubt(self, failed: str | None = None) -> None:
        self._failed = failed
        self._is_stale.set()

    def close(self) -> None:
        self._is_closed = True
        self._is_stale.set()

    def _keep_fresh(self) -> None:
        while True:
            self._is_stale.wait(_REFRESH_SECONDS)
            self._is_stale.clear()
            if self._is_closed:
                return self._client.close()
            with suppress(*REDIS_ERRORS):
                # The seed's name may be all that is left, once every node has a new address.
                self._nodes.initialize([self._seed], last_failed_node_name=self._failed)
                self.has_replicas |= bool(self._client.get_replicas())
            time.sleep(_PAUSE_SECONDS)
