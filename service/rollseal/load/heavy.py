"""Heavy requests take turns, so that one caller fills neither a worker's memory nor its queues."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from weakref import WeakValueDictionary
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import gevent
from gevent.lock import BoundedSemaphore

from rollseal.errors import RateLimitedError

_SMALL_BODY_BYTES = 16_384
_LONG_JOBS = frozenset({"/v1/batch", "/v1/odds"})
_AT_ONCE_A_CALLER = 2
_LARGE_BODIES_AT_ONCE = 8  # each can take ten megabytes once it is parsed
_WAIT_SECONDS = 15  # less than a body has to arrive in, which includes this wait


class HeavyRequests:
    """A request waits as its body is read: after the rate limit, and before it holds much."""

    def __init__(self, app: WSGIApplication, caller_of: Callable[[WSGIEnvironment], str]) -> None:
        self._app = app
        self._caller_of = caller_of
        self._turns: WeakValueDictionary[str, BoundedSemaphore] = WeakValueDictionary()
        self._large_bodies = BoundedSemaphore(_LARGE_BODIES_AT_ONCE)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if (
            int(environ.get("CONTENT_LENGTH") or 0) <= _SMALL_BODY_BYTES
            and "HTTP_TRANSFER_ENCODING" not in environ
            and environ["PATH_INFO"] not in _LONG_JOBS
        ):
            return self._app(environ, start_response)
        with ExitStack() as held:
            read = environ["wsgi.input"].read
            environ["wsgi.input"] = _Body(lambda most: self._read(read, most, environ, held))
            return self._app(environ, start_response)

    def _read(
        self, read: Callable[[int], bytes], most: int, environ: WSGIEnvironment, held: ExitStack
    ) -> bytes:
        start = read(_SMALL_BODY_BYTES + 1)
        is_large = len(start) > _SMALL_BODY_BYTES
        refusal = RateLimitedError(
            "Too many batches, odds and large bodies are waiting here. Send fewer at once."
        )
        with gevent.Timeout(_WAIT_SECONDS, refusal):
            if is_large or environ["PATH_INFO"] in _LONG_JOBS:
                caller, fresh = self._caller_of(environ), BoundedSemaphore(_AT_ONCE_A_CALLER)
                held.enter_context(self._turns.setdefault(caller, fresh))
            if is_large:
                held.enter_context(self._large_bodies)
        return start + read(most - len(start))


class _Body:
    """Enough of a stream for `read_json`, which reads a body in one call."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self.read = read
