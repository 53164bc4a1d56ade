"""gunicorn's gevent worker, with this service's own way of keeping a connection."""

import socket
from typing import TYPE_CHECKING, Any

from gunicorn.workers.ggevent import GeventWorker

if TYPE_CHECKING:
    from rollseal.server.connections import Connections


class Worker(GeventWorker):  # type: ignore[misc]
    _connections: "Connections"

    def run(self) -> None:
        # Imported only now that gevent has patched the worker, like the app.
        from rollseal.server.connections import Connections

        self._connections = Connections(self.wsgi, self.cfg)
        super().run()

    def handle(self, listener: socket.socket, client: socket.socket, address: Any) -> None:
        self._connections.serve(client, address)

    def notify(self) -> None:
        """gunicorn calls this once a second, also while the worker is stopping."""
        super().notify()
        self._connections.close_overdue()

    def handle_exit(self, *args: Any) -> None:
        super().handle_exit(*args)
        if hasattr(self, "_connections"):
            self._connections.stop()
            self.wsgi.extensions["rollseal"].ledger.watch.close()
