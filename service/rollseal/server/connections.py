"""A worker's open connections, and when each must go."""

import heapq
import socket
import time
from typing import Any
from wsgiref.types import WSGIApplication

from rollseal.server.connection import Connection
from rollseal.server.outbox import Outbox

_KEPT_FREE = 0.25  # of the worker's connections: idle ones are closed to leave new callers room
_IDLE_SECONDS_WHEN_STOPPING = 1  # a busy caller is told with its next answer instead


class Connections:
    def __init__(self, app: WSGIApplication, cfg: Any) -> None:
        self._app, self._cfg = app, cfg
        self._outbox = Outbox()
        self._open: set[Connection] = set()
        self._is_stopping = False

    def serve(self, client: socket.socket, address: Any) -> None:
        connection = Connection(self._app, self._cfg, self._outbox, client, address)
        connection.is_last_request = self._is_stopping
        self._open.add(connection)
        try:
            connection.serve()
        finally:
            self._open.remove(connection)

    def stop(self) -> None:
        self._is_stopping = True
        for connection in self._open:
            connection.is_last_request = True

    def close_overdue(self) -> None:
        now = time.monotonic()
        idle = {each: now - each.idle_since for each in self._open if each.idle_since is not None}
        excess = len(self._open) - int(self._cfg.worker_connections * (1 - _KEPT_FREE))
        overdue = [each for each in self._open if each.deadline < now]
        overdue += heapq.nlargest(excess, idle, key=idle.__getitem__)
        if self._is_stopping:
            overdue += [each for each in idle if idle[each] > _IDLE_SECONDS_WHEN_STOPPING]
        for connection in overdue:
            connection.close()
