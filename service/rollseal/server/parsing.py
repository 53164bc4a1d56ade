"""gunicorn's parser, kept from taking much of a worker's time or memory."""

import socket
from typing import Any

from gunicorn.http.body import ChunkedReader, LengthReader
from gunicorn.http.message import Request
from gunicorn.http.unreader import SocketUnreader

from rollseal.api.request import WholeBody
from rollseal.load.pacing import give_way

_MOST_HEAD_BYTES = 16_384
_BYTES_BETWEEN_PAUSES = 8192


class Incoming(SocketUnreader):  # type: ignore[misc]
    """A caller's bytes. gevent switches only at an empty socket, and a quick sender's never is."""

    def __init__(self, client: socket.socket) -> None:
        super().__init__(client)
        self._since_pause = 0

    def wait_for_request(self) -> bool:
        """False if the caller has closed the connection instead."""
        self._since_pause = 0
        if self.buf.tell():  # it came right behind the request before it
            give_way()
            return True
        return bool(self.buf.write(self.chunk()))

    def chunk(self, size_hint: int | None = None) -> bytes:
        if self._since_pause >= _BYTES_BETWEEN_PAUSES:
            self._since_pause = 0
            give_way()
        data: bytes = super().chunk(size_hint)
        self._since_pause += len(data)
        return data


class BoundedRequest(Request):  # type: ignore[misc]
    body: Any

    def parse(self, incoming: Incoming) -> Any:
        # gunicorn would take 800 KB of headers, and scan them all again after each read.
        self.max_buffer_headers = _MOST_HEAD_BYTES
        return super().parse(incoming)

    def set_body_reader(self) -> None:
        super().set_body_reader()
        reader, arrived = self.body.reader, min(self.unreader.buf.tell(), WholeBody.MOST_BYTES)
        if type(reader) is LengthReader and reader.length <= arrived:
            self.body = WholeBody(self.unreader.read(reader.length))

    def is_read_to_its_end(self) -> bool:
        if type(self.body) is WholeBody:
            return True
        reader = self.body.reader
        is_pending = reader.parser if type(reader) is ChunkedReader else reader.length
        return not (is_pending or self.body.failed)
