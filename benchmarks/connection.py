"""A bare client, so that the time measured is the server's, and the services that it calls."""

import json
import tempfile
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

from tests.support.servers import RedisServer, Service


class Connection:
    def __init__(self, service, token=None):
        self._http = HTTPConnection("127.0.0.1", service.port)
        self._headers = {"Content-Type": "application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}"

    def ask(self, method, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        self._http.request(method, path, data, self._headers)

    def answer(self):
        response = self._http.getresponse()
        if response.status >= 400:
            raise RuntimeError(response.read())
        return response.read()

    def status_of(self, path, body):
        self.ask("POST", path, body)
        response = self._http.getresponse()
        response.read()
        return response.status

    def get(self, path):
        self.ask("GET", path)
        return self.answer()

    def post(self, path, body):
        self.ask("POST", path, body)
        return self.answer()

    def close(self):
        self._http.close()


class Table:
    """A new table, and its game master's token."""

    def __init__(self, service):
        made = json.loads(Connection(service).post("/v1/tables", {"name": "Benchmark"}))
        self.id, self.token, self.path = made["id"], made["gm_token"], f"/v1/tables/{made['id']}"


@contextmanager
def on_both_stores():
    """A service of one worker on each store, by the store's name. The first has `redis`."""
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(Path(folder, "redis")) as redis,
        Service(Path(folder, "on-redis"), redis_url=redis.url) as on_redis,
        Service(Path(folder, "on-sqlite")) as on_sqlite,
    ):
        on_redis.redis = redis.client
        yield {"Redis": on_redis, "SQLite": on_sqlite}
