"""A bound on the memory that callers hold by not reading their answers."""

import socket
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

_MOST_BYTES = 64_000_000


class Outbox:
    """The large answers on their way out. Past its size, the longest stalled are cut off."""

    def __init__(self) -> None:
        self._sizes: OrderedDict[socket.socket, int] = OrderedDict()  # the longest stalled first

    @contextmanager
    def holding(self, client: socket.socket, size: int) -> Iterator[None]:
        while self._sizes and sum(self._sizes.values()) + size > _MOST_BYTES:
            stalled, _ = self._sizes.popitem(last=False)
            stalled.close()  # its send fails, and lets go of the answer
        self._sizes[client] = size
        try:
            yield
        finally:
            self._sizes.pop(client, None)

    def note_progress(self, client: socket.socket) -> None:
        if client in self._sizes:
            self._sizes.move_to_end(client)
