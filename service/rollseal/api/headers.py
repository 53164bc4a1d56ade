"""The headers that every answer gets: for safety, for CORS, and the request's id."""

import os
import re
from wsgiref.types import WSGIEnvironment

Headers = list[tuple[str, str]]

_REQUEST_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
_DEFAULTS = (
    ("Cache-Control", "no-store"),
    ("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
)
_EXPOSED = ("Access-Control-Expose-Headers", "Location, Retry-After, X-Request-Id")
_PREFLIGHT = (
    ("Access-Control-Allow-Methods", "GET, POST, DELETE"),
    (
        "Access-Control-Allow-Headers",
        "Authorization, Content-Type, Idempotency-Key, X-API-Key, X-Request-Id",
    ),
    ("Access-Control-Max-Age", "86400"),
)


def request_id_of(environ: WSGIEnvironment) -> str:
    sent: str = environ.get("HTTP_X_REQUEST_ID", "")
    return sent if sent and _REQUEST_ID.fullmatch(sent) else os.urandom(8).hex()


def with_common_headers(
    headers: Headers, environ: WSGIEnvironment, request_id: str, cors_origins: frozenset[str]
) -> Headers:
    """A route or hook that sets one of them itself keeps its own."""
    own = {name.lower() for name, _ in headers}
    common = [*_DEFAULTS, ("X-Request-Id", request_id)]
    if origin := environ.get("HTTP_ORIGIN"):
        headers = [*headers, ("Vary", "Origin")]
        common += _cors_headers(origin, environ["REQUEST_METHOD"], cors_origins)
    return headers + [header for header in common if header[0].lower() not in own]


def _cors_headers(origin: str, method: str, cors_origins: frozenset[str]) -> Headers:
    allowed = "*" if "*" in cors_origins else origin
    if allowed not in cors_origins:
        return []
    preflight = _PREFLIGHT if method == "OPTIONS" else ()
    return [("Access-Control-Allow-Origin", allowed), _EXPOSED, *preflight]
