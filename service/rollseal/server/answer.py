"""gunicorn's response, with its headers in the same send as a small body."""

import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from gunicorn.http.wsgi import Response
from gunicorn.util import http_date

SMALL_BYTES = 32_768

_date_at = lru_cache(maxsize=1)(http_date)


class Answer(Response):  # type: ignore[misc]
    headers_sent: bool
    response_length: int | None

    def __init__(self, request: Any, client: Any, cfg: Any, send: Callable[[bytes], None]) -> None:
        super().__init__(request, client, cfg)
        self._send = send
        self._unsent_head = b""

    @property
    def ends_by_closing(self) -> bool:
        """Over HTTP/1.0, nothing else marks the end of a streamed answer."""
        return self.response_length is None and not self.chunked and not self._omits_body

    def process_headers(self, headers: list[tuple[str, str]]) -> None:
        """`head_of` checks them all at once, which takes a tenth of the time."""
        self.headers = list(headers)
        for name, value in headers:
            if name.lower() == "content-length":
                self.response_length = int(value)

    def send_headers(self) -> None:
        if not self.headers_sent:
            if self.should_close():
                self.headers.append(("Connection", "close"))
            elif self.req.version == (1, 0):
                self.headers.append(("Connection", "keep-alive"))
            if self.chunked:
                self.headers.append(("Transfer-Encoding", "chunked"))
            self._unsent_head = head_of(self.status, self.headers)
            self.headers_sent = True

    def _emit_body(self, data: bytes) -> None:
        if self.chunked:
            data = b"%X\r\n%s\r\n" % (len(data), data)
        head, self._unsent_head = self._unsent_head, b""
        if len(data) > SMALL_BYTES:  # not worth a copy
            self._send(head)
            head = b""
        self._send(head + data)

    def close(self) -> None:
        self.send_headers()
        if self.chunked or self._unsent_head:
            self._emit_body(b"")


def head_of(status: str, headers: list[tuple[str, str]]) -> bytes:
    lines = "\r\n".join(map(": ".join, headers))
    if not lines.count("\r") == lines.count("\n") == len(headers) - 1:
        raise ValueError("A header holds a line break")
    date = _date_at(int(time.time()))
    return f"HTTP/1.1 {status}\r\nDate: {date}\r\n{lines}\r\n\r\n".encode("latin-1")
