"""Connections to Redis from its URL: direct, with TLS, or through Sentinel."""

import re
import ssl
from typing import Any
from urllib.parse import SplitResult, parse_qs, unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry
from redis.sentinel import Sentinel, SentinelConnectionPool

from rollseal.errors import SettingsError

_SENTINEL_PORT = 26379
_SCHEMES = ("redis", "rediss", "redis+sentinel", "rediss+sentinel", "unix")
_TIMEOUTS = ("socket_timeout", "socket_connect_timeout")
_TLS_OPTIONS = (
    "ssl_ca_certs",
    "ssl_certfile",
    "ssl_keyfile",
    "ssl_check_hostname",
    "ssl_cert_reqs",
)
_SENTINEL_OPTIONS = ("sentinel_username", "sentinel_password")
# The back end does its own retry; redis-py's would keep a caller waiting on a hung server.
_DEFAULTS = {"retry": Retry(NoBackoff(), 0), "protocol": 2}


def connection_pool(
    url: str, password: str | None = None, timeout: float = 1
) -> redis.ConnectionPool:
    """No error quotes any part of the URL, since a mistyped password can be in any part."""
    try:
        parts = urlsplit(url)
        _check_shape(parts)
        pool = _pool(
            parts, {**_DEFAULTS, **dict.fromkeys(_TIMEOUTS, timeout), "password": password}
        )
        pool.connection_class(**pool.connection_kwargs)  # a bad option's value fails here
    except (ValueError, TypeError, redis.RedisError):
        raise SettingsError(
            "ROLLSEAL_REDIS_URL cannot be read. Expected redis://HOST:PORT/DB or "
            "redis+sentinel://HOST:PORT,HOST:PORT/NAME/DB, with rediss for TLS, and with any "
            "password percent-encoded."
        ) from None
    _check_values(pool.connection_kwargs)
    return pool


def _check_shape(parts: SplitResult) -> None:
    if parts.scheme not in _SCHEMES or parts.fragment:
        raise ValueError("not a Redis URL")
    known = ["db", "username", "password", *_TIMEOUTS]
    known += _TLS_OPTIONS if parts.scheme.startswith("rediss") else ()
    known += _SENTINEL_OPTIONS if parts.scheme.endswith("sentinel") else ()
    if not parse_qs(parts.query, keep_blank_values=True).keys() <= set(known):
        raise SettingsError(
            f"ROLLSEAL_REDIS_URL has an unknown option. {parts.scheme}:// takes {', '.join(known)}."
        )


def _check_values(options: dict[str, Any]) -> None:
    if not all(0.01 <= options[name] <= 3600 for name in _TIMEOUTS):
        raise SettingsError("ROLLSEAL_REDIS_URL: a timeout is in seconds, from 0.01 to 3600.")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        if "ssl_ca_certs" in options:
            context.load_verify_locations(options["ssl_ca_certs"])
        if "ssl_certfile" in options or "ssl_keyfile" in options:
            certificate, key = options.get("ssl_certfile", ""), options.get("ssl_keyfile")
            context.load_cert_chain(certificate, key, password="")  # or it would prompt
    except OSError as error:
        raise SettingsError(
            f"ROLLSEAL_REDIS_URL names a certificate or key that cannot be read: {error.strerror}."
        ) from None


def _pool(parts: SplitResult, defaults: dict[str, Any]) -> redis.ConnectionPool:
    if parts.scheme.endswith("sentinel"):
        return _sentinel_pool(parts, defaults)
    if parts.scheme != "unix":
        _host_of(parts)
        _check_database(parts.path.removeprefix("/"))
    url = f"{parts.scheme}://{parts.netloc}{parts.path}?{parts.query}"
    return redis.ConnectionPool.from_url(url, **defaults)


def _sentinel_pool(parts: SplitResult, defaults: dict[str, Any]) -> redis.ConnectionPool:
    login, at, hosts = parts.netloc.rpartition("@")
    name, _, database = parts.path.removeprefix("/").partition("/")
    if not name or "@" in name:
        raise ValueError("no service name")
    _check_database(database)

    options = defaults | parse_url(f"redis://{login}{at}primary/{database}?{parts.query}")
    del options["host"]
    options["ssl"] = parts.scheme.startswith("rediss")
    for_sentinels = options | {
        "db": 0,
        "username": options.pop("sentinel_username", None),
        "password": options.pop("sentinel_password", None),
    }
    addresses = [urlsplit(f"//{host.strip()}") for host in hosts.split(",")]
    sentinel = Sentinel(
        [(_host_of(address), address.port or _SENTINEL_PORT) for address in addresses],
        sentinel_kwargs=for_sentinels,
    )
    return SentinelConnectionPool(unquote(name), sentinel, **options)


def _host_of(address: SplitResult) -> str:
    """Left to itself, redis-py would take no host to mean this machine."""
    if not address.hostname or re.search(r"[\s,]", address.hostname):
        raise ValueError("no host")
    return address.hostname.encode("idna").decode()


def _check_database(text: str) -> None:
    """Left to itself, redis-py would take anything but a number to mean 0."""
    if not re.fullmatch(r"[0-9]*/?", text):
        raise ValueError("not a database's number")
