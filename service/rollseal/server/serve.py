"""Runs the app under gunicorn, on gevent workers."""

import errno
import gc
import logging
import os
import resource
import shutil
import socket
import sys
import tempfile
import time
from contextlib import suppress

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from rollseal.api.logs import JsonHandler
from rollseal.config import Settings
from rollseal.errors import SettingsError
from rollseal.server.startup import prepare
from rollseal.server.worker import JsonLogger, Worker

_CONNECTIONS = 4000
_IDLE_SECONDS = 5  # also the deadline for a request's headers
_GRACE_SECONDS = 15
_OBJECTS_A_COLLECTION = 20_000  # enough for a batch to come and go between two
_BACKLOG = 2048
_PORT_WAIT_SECONDS = 3  # the workers of a master that was killed hold its port a moment longer
_MEMORY_FOLDER = "/dev/shm"


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, options: dict[str, object]) -> None:
        self._settings, self._options = settings, options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        # Only now, in a worker that gevent has patched, so that the app's locks cooperate.
        from rollseal.app import create_app

        try:
            app = create_app(self._settings)
        except SettingsError as error:  # the key file has been damaged since the start
            logging.error(error.detail)
            sys.exit(Arbiter.WORKER_BOOT_ERROR)  # stops the whole server
        gc.freeze()  # spares later collections the walk over all that start-up made
        gc.set_threshold(_OBJECTS_A_COLLECTION)
        return app


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    logging.basicConfig(level=logging.INFO, handlers=[JsonHandler()])
    _allow_open_files(2 * _CONNECTIONS)
    listener = _listen(host, port)
    prepare(settings)
    scratch, master = _make_scratch_folder(), os.getpid()
    os.environ["PROMETHEUS_MULTIPROC_DIR"] = scratch  # read when prometheus_client is imported
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": workers,
        "worker_class": Worker,
        "worker_connections": _CONNECTIONS,
        "worker_tmp_dir": scratch,
        "keepalive": _IDLE_SECONDS,
        "graceful_timeout": _GRACE_SECONDS,
        "logger_class": JsonLogger,
        "control_socket_disable": True,
        "sendfile": False,  # it would overtake the headers that the worker holds back
        # gunicorn takes no header on trust from anyone, so it need not ask who the peer is.
        "secure_scheme_headers": {},
        "forwarder_headers": "",
        "forwarded_allow_ips": "*",
    }
    try:
        _Server(settings, options).run()
    finally:
        if os.getpid() == master:  # workers leave through here too
            shutil.rmtree(scratch, ignore_errors=True)


def _listen(host: str, port: int) -> socket.socket:
    is_v6 = ":" in host
    deadline = time.monotonic() + _PORT_WAIT_SECONDS
    while True:
        try:
            return socket.create_server(
                (host.strip("[]"), port),
                family=socket.AF_INET6 if is_v6 else socket.AF_INET,
                backlog=_BACKLOG,
                dualstack_ipv6=is_v6 and socket.has_dualstack_ipv6(),
            )
        except (OSError, TypeError) as error:  # TypeError: a host that is no name at all
            if getattr(error, "errno", None) != errno.EADDRINUSE or time.monotonic() > deadline:
                cause = getattr(error, "strerror", str(error)).partition(" (while")[0]
                raise SettingsError(
                    f"Cannot listen on {host}, port {port} ({cause}). Change --host or --port."
                ) from None
        time.sleep(0.1)


def _make_scratch_folder() -> str:
    """In memory where possible: on a full disk, a write to the metrics' mapped files is fatal."""
    in_memory = "TMPDIR" not in os.environ and os.access(_MEMORY_FOLDER, os.W_OK)
    try:
        return tempfile.mkdtemp(prefix="rollseal-", dir=_MEMORY_FOLDER if in_memory else None)
    except OSError:
        raise SettingsError("No temporary folder can be written. Set TMPDIR to one.") from None


def _allow_open_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        if 0 <= soft < wanted:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(wanted, hard) if hard > 0 else wanted, hard)
            )
