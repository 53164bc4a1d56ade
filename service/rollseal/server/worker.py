"""gunicorn's gevent worker, fitted to this service: its sends, its refusals and its logs."""

import logging
import socket
import time
from functools import lru_cache
from typing import Any

from gunicorn import util
from gunicorn.glogging import Logger
from gunicorn.http import parser
from gunicorn.workers.ggevent import GeventWorker

from rollseal.server.wire import BoundedRequest, Outbox, Reader, Sender

_STALLED_SECONDS = 30
_date_at = lru_cache(maxsize=1)(util.http_date)


class Worker(GeventWorker):  # type: ignore[misc]
    def init_process(self) -> None:
        util.write_error = _write_problem  # gunicorn's own is HTML, and quotes the request
        # It would work out the date, and look up a dozen settings, anew for each request.
        util.http_date = lambda: _date_at(int(time.time()))
        self.cfg.__dict__.update({name: each.get() for name, each in self.cfg.settings.items()})
        parser.SocketUnreader, parser.RequestParser.mesg_class = Reader, BoundedRequest
        self._outbox = Outbox()
        super().init_process()

    def handle_request(
        self, listener: Any, request: Any, client: socket.socket, *args: Any
    ) -> None:
        client.settimeout(_STALLED_SECONDS)  # or a caller that never reads would hold its answer
        sender = Sender(client, self._outbox)
        try:
            super().handle_request(listener, request, sender, *args)
        except OSError:  # a caller that stalled or was cut off is no error of ours
            raise StopIteration from None  # gunicorn's word for closing the connection
        finally:
            if sender.held:  # the headers of an answer with no body
                client.sendall(sender.held)

    def handle_exit(self, *args: Any) -> None:
        super().handle_exit(*args)
        if app := getattr(self, "wsgi", None):
            app.extensions["rollseal"].ledger.watch.close()


def _write_problem(client: socket.socket, status: int, reason: str, _: str) -> None:
    # Imported here, as Flask must not load before gevent has patched the worker.
    from rollseal.api.problems import refuse_protocol

    response = refuse_protocol(status)
    headers = "".join(f"{name}: {value}\r\n" for name, value in response.headers)
    head = f"HTTP/1.1 {response.status}\r\nConnection: close\r\n{headers}\r\n"
    util.write_nonblock(client, head.encode() + response.data)


class JsonLogger(Logger):  # type: ignore[misc]
    """Leaves out what gunicorn quotes of a request, which can hold a token or a roll's id."""

    def setup(self, cfg: Any) -> None:
        self.loglevel = logging.INFO
        self.error_log.propagate = True

    def access(self, *args: Any) -> None:
        """The app logs each request itself."""

    def warning(self, message: str, *args: Any, **options: Any) -> None:
        if message.startswith("Invalid request"):
            message = "A request was not valid HTTP"
        super().warning(message, *args, **options)

    def exception(self, message: str, *args: Any, **options: Any) -> None:
        if message.startswith("Error handling request"):
            message, args = "A request failed", ()
        super().exception(message, *args, **options)
