"""Debian's nginx on loopback, in front of a service."""

import re
import socket
from contextlib import suppress
from pathlib import Path

from tests.support.client import Client
from tests.support.programs import require
from tests.support.servers import Process

SHIPPED = Path(__file__).parents[2] / "deploy" / "nginx.conf"
_DEFAULTS = "server { listen 80; location / { proxy_pass http://127.0.0.1:8000; } }"
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


class Nginx(Process):
    """With the shipped configuration less its TLS, or else with nginx's defaults.

    `extra` holds further directives for the `http` block.
    """

    def __init__(self, folder, upstream_port, *, shipped=True, extra=""):
        program = require("nginx")
        super().__init__(folder)
        self.url = f"http://127.0.0.1:{self.port}"
        self.api = Client(self.url)
        site = SHIPPED.read_text() if shipped else _DEFAULTS
        site = re.sub(r"listen \[.*|ssl_.*", "", site)
        site = re.sub(r"listen [^;]*", f"listen 127.0.0.1:{self.port}", site)
        site = site.replace("127.0.0.1:8000", f"127.0.0.1:{upstream_port}")
        paths = "".join(f"{kind}_temp_path {self.folder}/{kind};\n" for kind in _TEMPORARY)
        configuration = self.folder / f"{self.port}.conf"
        configuration.write_text(
            f"daemon off; master_process off; pid {self.port}.pid; events {{}}\n"
            f"http {{ access_log off; {paths} {extra}\n{site}\n}}"
        )
        self.command = [program, "-p", self.folder, "-c", configuration, "-e", "stderr"]

    def answers(self):
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False
