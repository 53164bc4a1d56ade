"""Which address a request is from, believing only the operator's own proxies."""

from functools import lru_cache
from ipaddress import IPv4Network, IPv6Network, ip_address
from socket import AF_INET, AF_INET6, inet_pton
from wsgiref.types import WSGIEnvironment

from msgspec import Struct

Networks = tuple[IPv4Network | IPv6Network, ...]

_IPV4_IN_IPV6 = bytes(10) + b"\xff\xff"
_SUBSCRIBER_BYTES = 8  # an IPv6 machine picks its own address in a /64
_SITE_BYTES = 6  # and a home or an office can be given a /48


class Proxies(Struct, frozen=True, cache_hash=True):
    """Only a peer in `networks` is believed. Each proxy appends one address to X-Forwarded-For.

    With a `count` there are that many proxies. With none, the chain goes on through `networks`.
    Whatever comes before is the caller's own claim.
    """

    networks: Networks
    count: int | None = None

    def caller_of(self, environ: WSGIEnvironment) -> str:
        """The caller's address, or its /64, in hex."""
        # A Unix socket gives no address, and its peer is on this machine.
        caller = _packed(environ.get("REMOTE_ADDR") or "127.0.0.1") or b""
        real = environ.get("HTTP_X_REAL_IP")
        forwarded = environ.get("HTTP_X_FORWARDED_FOR") or real
        if forwarded and caller and _is_proxy(caller, self):
            caller = self._forwarded(forwarded.split(","), real) or caller
        return caller[:_SUBSCRIBER_BYTES].hex()

    def _forwarded(self, hops: list[str], real: str | None) -> bytes | None:
        if self.count is not None and self.count != 1:
            return _packed(hops[-self.count]) if 0 < self.count <= len(hops) else None
        for hop in reversed(hops):
            caller = _packed(hop)
            if self.count or not caller or not _is_proxy(caller, self):
                break
        # An nginx that sets only X-Real-IP passes on the caller's own X-Forwarded-For, and other
        # proxies do the reverse. So where the two disagree, either may be forged.
        if real and _packed(real) not in (caller, _packed(hops[-1])):
            return None
        return caller


def site_of(caller: str) -> str | None:
    """The /48 of an IPv6 caller."""
    return caller[: 2 * _SITE_BYTES] if len(caller) == 2 * _SUBSCRIBER_BYTES else None


@lru_cache(maxsize=1024)
def _is_proxy(address: bytes, proxies: Proxies) -> bool:
    parsed = ip_address(address)
    return any(parsed in network for network in proxies.networks)


def _packed(text: str) -> bytes | None:
    """Some proxies add a port, and a link-local address has a zone. Neither is part of it."""
    host = text.strip()
    try:
        if host.count(":") < 2:
            return inet_pton(AF_INET, host.partition(":")[0])
        host = host.removeprefix("[").partition("]")[0].partition("%")[0]
        return inet_pton(AF_INET6, host).removeprefix(_IPV4_IN_IPV6)
    except (OSError, ValueError):
        return None
