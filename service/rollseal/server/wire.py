"""Reading requests and sending answers, so that no connection takes a worker's time or memory."""

import socket
from contextlib import suppress
from typing import Any

from gunicorn.http.message import Request
from gunicorn.http.unreader import SocketUnreader

_MOST_HEAD_BYTES = 16_384
_BYTES_A_TURN = 8192
_SMALL_ANSWER_BYTES = 32_768
_MOST_UNSENT_BYTES = 64_000_000
_STREAM_BYTES = 4_000_000  # what a streamed answer keeps in hand for its next pieces


class Reader(SocketUnreader):  # type: ignore[misc]
    """gevent switches only when a socket is empty, which a quick sender's never is."""

    read_this_turn = 0

    def chunk(self, size_hint: int | None = None) -> bytes:
        if self.read_this_turn >= _BYTES_A_TURN:
            self.read_this_turn = 0
            _give_way()
        data: bytes = super().chunk(size_hint)
        self.read_this_turn += len(data)
        return data


class BoundedRequest(Request):  # type: ignore[misc]
    """gunicorn would take 800 KB of headers, and scan them all again after each read."""

    def parse(self, reader: Reader) -> Any:
        reader.read_this_turn = 0
        self.max_buffer_headers = _MOST_HEAD_BYTES
        if reader.buf.tell():  # it came right behind the request before it
            _give_way()
        return super().parse(reader)


def _give_way() -> None:
    # Imported here, as its lock must not be made before gevent has patched the worker.
    from rollseal.load.pacing import give_way

    give_way()


class Outbox:
    """The large answers on their way out. Past its size, the longest stalled are cut off."""

    def __init__(self) -> None:
        self._sizes: dict[socket.socket, int] = {}  # in the order that they last moved

    def send(self, client: socket.socket, data: bytes, size: int) -> None:
        self._make_room(size)
        unsent = memoryview(data)
        try:
            while unsent:
                self._sizes.pop(client, None)
                self._sizes[client] = size
                unsent = unsent[client.send(unsent) :]
        finally:
            self._sizes.pop(client, None)

    def _make_room(self, size: int) -> None:
        while self._sizes and sum(self._sizes.values()) + size > _MOST_UNSENT_BYTES:
            stalled = next(iter(self._sizes))
            del self._sizes[stalled]
            with suppress(OSError):
                stalled.shutdown(socket.SHUT_RDWR)  # its send fails, and lets go of the answer


class Sender:
    """A socket for one answer. It holds the headers back to share a send with a small body."""

    __slots__ = ("_client", "_headers", "_outbox", "held")

    def __init__(self, client: socket.socket, outbox: Outbox) -> None:
        self._client, self._outbox = client, outbox
        self._headers = self.held = b""

    def sendall(self, data: bytes) -> None:
        if not self._headers:
            self._headers = self.held = data
            return
        held, self.held = self.held, b""
        if len(data) <= _SMALL_ANSWER_BYTES:
            self._client.sendall(held + data)
            return
        self._client.sendall(held)
        is_streamed = b"\r\nContent-Length:" not in self._headers
        self._outbox.send(self._client, data, len(data) + is_streamed * _STREAM_BYTES)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)
