"""Who is calling: their credentials, their allowance, and their retry."""

import ipaddress
import re
from wsgiref.types import WSGIEnvironment

from msgspec import Struct

from rollseal.errors import ForbiddenError, InvalidRequestError, TokenMissingError
from rollseal.ledger.ledger import Caller, Ledger
from rollseal.ledger.retries import Retry
from rollseal.load.rate_limit import Charges, RateLimit
from rollseal.receipts.encoding import sha256_hex

IDEMPOTENCY_KEY = re.compile(r"[!-~]{20,200}")
_LEAST_VARIETY = 5


class Service(Struct, frozen=True):
    """What the routes are wired to."""

    ledger: Ledger
    rate_limit: RateLimit | None
    api_key_hashes: frozenset[str]
    trusted_proxies: int


class Call:
    __slots__ = ("_api_key", "_environ", "_service", "caller", "ledger")

    def __init__(self, service: Service, environ: WSGIEnvironment) -> None:
        self._service = service
        self._environ = environ
        self.ledger = service.ledger
        sent = environ.get("HTTP_X_API_KEY")
        known = sent and sha256_hex(sent) in service.api_key_hashes
        self._api_key: str | None = sent if known else None
        charges = Charges(service.rate_limit, self.who()) if service.rate_limit else None
        self.caller = Caller(_bearer_token(environ.get("HTTP_AUTHORIZATION")), charges=charges)

    def charge(self, cost: int = 1) -> None:
        if self.caller.charges:
            self.caller.charges.charge(cost)

    def who(self) -> str:
        return f"key {self._api_key}" if self._api_key else self._address()

    def require_api_key(self) -> None:
        """For calls that store something new, where no table's or ticket's secret vouches."""
        if self._api_key or not self._service.api_key_hashes:
            return
        if self._environ.get("HTTP_X_API_KEY"):
            raise ForbiddenError("This X-API-Key is not one of the service's.", field="X-API-Key")
        raise TokenMissingError("This service needs an API key in X-API-Key.", field="X-API-Key")

    def honour_idempotency_key(self, body: object, answer_shape: object) -> None:
        key = self._environ.get("HTTP_IDEMPOTENCY_KEY")
        if key is None:
            return
        key = key.strip('"')
        if not IDEMPOTENCY_KEY.fullmatch(key) or len(set(key)) < _LEAST_VARIETY:
            raise InvalidRequestError(
                "Idempotency-Key must be unguessable, as it unlocks the first answer: "
                "send a random UUID, or any 20 to 200 random ASCII characters.",
                field="Idempotency-Key",
            )
        token = self.caller.token
        retry = Retry((key, self._api_key, token), (self._environ["PATH_INFO"], body), answer_shape)
        self.caller = Caller(token, retry, self.caller.charges)

    def _address(self) -> str:
        address: str = self._environ.get("REMOTE_ADDR", "")
        if proxies := self._service.trusted_proxies:
            address = _forwarded_for(self._environ, proxies) or address
        return _network_of(address) if ":" in address else address


def _bearer_token(authorization: str | None) -> str | None:
    if authorization is None:
        return None
    scheme, _, token = authorization.partition(" ")
    return token.strip() or None if scheme.lower() == "bearer" else None


def _forwarded_for(environ: WSGIEnvironment, proxies: int) -> str | None:
    """Each trusted proxy appends one address; any before those are the caller's own claim."""
    hops: list[str] = environ.get("HTTP_X_FORWARDED_FOR", "").split(",")
    return hops[-proxies].strip() if len(hops) >= proxies else None


def _network_of(address: str) -> str:
    """One IPv6 subscriber holds a whole /64. Some proxies add a port, which is no part of it."""
    host = address[1:].partition("]")[0] if address.startswith("[") else address
    try:
        parsed = ipaddress.IPv6Address(host)
    except ValueError:
        return address.partition(":")[0]
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())
