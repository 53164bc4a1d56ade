"""One caller's connection: each request in, its answer out, and a deadline for every wait."""

import logging
import math
import socket
import struct
import time
from contextlib import suppress
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from gunicorn.http.errors import LimitRequestHeaders, LimitRequestLine, ParseException

from rollseal.api import problems
from rollseal.server.answer import SMALL_BYTES, Answer, head_of
from rollseal.server.outbox import Outbox
from rollseal.server.parsing import BoundedRequest, Incoming, connection_environ

log = logging.getLogger(__name__)

HEADER_SECONDS = 5
# A proxy must be the one to close, or it sends a POST into a connection that we are closing.
# nginx keeps an idle one for 60 s, Traefik for 90, Caddy for 120, and Google's balancer for 600.
IDLE_SECONDS = 620
_STALLED_SECONDS = 30
_DISCARD_SECONDS = 30
_DISCARD_BYTES = 65_536
_STREAM_BYTES = 4_000_000  # what a streamed answer keeps in hand for its next pieces
_STATUS_OF = {LimitRequestLine: 414, LimitRequestHeaders: 431}


class Connection:
    """It keeps no timers: `Connections` closes it once `deadline` has passed."""

    def __init__(
        self, app: WSGIApplication, cfg: Any, outbox: Outbox, client: socket.socket, address: Any
    ) -> None:
        self._app, self._cfg, self._outbox = app, cfg, outbox
        self._client, self._address = client, address
        self._incoming = Incoming(client)
        self._answer: Answer | None = None
        self.deadline = time.monotonic() + HEADER_SECONDS
        self.idle_since: float | None = None
        self.is_last_request = False

    def serve(self) -> None:
        try:
            environ = connection_environ(self._cfg, self._client, self._address)
            while self._incoming.wait_for_request() and self._serve_request(environ):
                self.idle_since = time.monotonic()
                self.deadline = self.idle_since + IDLE_SECONDS
        except OSError:
            pass  # a caller that stalled or went away is no error of ours
        except Exception as error:
            if isinstance(error, ParseException) and self._answer is None:
                log.warning("A request was not valid HTTP")  # the error quotes it, tokens and all
                self._refuse(_STATUS_OF.get(type(error), 400))
            else:
                log.exception("A request failed")
                self._refuse(500)
        finally:
            self.close()

    def close(self) -> None:
        """Also ends, with an OSError, whatever read or send `serve` is waiting for."""
        self._client.close()

    def _serve_request(self, environ: WSGIEnvironment) -> bool:
        """Whether the connection can take another."""
        if self.idle_since is not None:
            self.idle_since, self.deadline = None, time.monotonic() + HEADER_SECONDS
        request = BoundedRequest(self._cfg, self._incoming, self._address)
        if request.expects_continue:
            self._send(b"HTTP/1.1 100 Continue\r\n\r\n")
        self.deadline = math.inf  # the app has its own for a body
        self._answer = answer = Answer(request, self._client, self._cfg, self._send)
        pieces = self._app(request.environ(environ), answer.start_response)
        is_read = request.is_read_to_its_end()
        if self.is_last_request or not is_read:
            answer.force_close()
        self._write(answer, pieces)
        self._answer = None
        if not is_read:
            self._discard_the_rest()
        return not answer.should_close()

    def _write(self, answer: Answer, pieces: Any) -> None:
        ends_by_closing = answer.ends_by_closing
        try:
            if ends_by_closing:
                self._reset_on_close(True)
            for piece in pieces:
                answer.write(piece)
            answer.close()
            if ends_by_closing:
                self._reset_on_close(False)
        finally:
            if hasattr(pieces, "close"):
                pieces.close()

    def _reset_on_close(self, wanted: bool) -> None:
        """A plain close would make half an answer look whole. This holds even if we are killed."""
        self._client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", wanted, 0))

    def _send(self, data: bytes) -> None:
        if len(data) <= SMALL_BYTES:
            self.deadline = time.monotonic() + _STALLED_SECONDS
            if (sent := self._client.send(data)) < len(data):
                self._client.sendall(data[sent:])
        else:
            self._send_large(data)
        self.deadline = math.inf

    def _send_large(self, data: bytes) -> None:
        is_streamed = self._answer is not None and self._answer.response_length is None
        with self._outbox.holding(self._client, len(data) + is_streamed * _STREAM_BYTES):
            unsent = memoryview(data)
            while unsent:
                self.deadline = time.monotonic() + _STALLED_SECONDS
                unsent = unsent[self._client.send(unsent) :]
                self._outbox.note_progress(self._client)

    def _refuse(self, status: int) -> None:
        if self._answer and self._answer.headers_sent:
            return
        response = problems.as_response(problems.protocol_problem(status))
        head = head_of(response.status, [*response.headers, ("Connection", "close")])
        with suppress(OSError):
            self._send(head + response.data)
            self._discard_the_rest()

    def _discard_the_rest(self) -> None:
        """Closing on unread bytes resets the connection, and the caller would lose the answer."""
        self._client.shutdown(socket.SHUT_WR)
        latest = time.monotonic() + _DISCARD_SECONDS
        while True:
            self.deadline = min(time.monotonic() + HEADER_SECONDS, latest)
            if not self._incoming.chunk(_DISCARD_BYTES):
                return
