"""The headers that every answer gets: for safety, for CORS, and the request's id."""

import os
import re
from wsgiref.types import WSGIEnvironment

Headers = list[tuple[str, str]]

_REQUEST_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
# A route that sets one of these itself, such as the page, keeps its own.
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
    own = dict(headers)
    common = [header for header in _DEFAULTS if header[0] not in own]
    common.append(("X-Request-Id", request_id))
    if origin := environ.get("HTTP_ORIGIN"):
        common += _cors_headers(origin, environ["REQUEST_METHOD"], cors_origins)
    return headers + common


def _cors_headers(origin: str, method: str, cors_origins: frozenset[str]) -> Headers:
    headers = [("Vary", "Origin")]
    allowed = "*" if "*" in cors_origins else origin
    if allowed in cors_origins:
        headers += [("Access-Control-Allow-Origin", allowed), _EXPOSED]
        headers += _PREFLIGHT if method == "OPTIONS" else ()
    return headers
