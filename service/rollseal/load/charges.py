"""What a request is charged, and to whom: requests, reads of a table's log, and stored bytes."""

from msgspec import Struct

from rollseal.errors import RateLimitedError
from rollseal.load.addresses import Proxies, site_of
from rollseal.load.allowances import (
    FULLEST_WITH_KEY,
    FULLEST_WITHOUT_KEY,
    Allowance,
    Allowances,
    Payer,
    Reservation,
)
from rollseal.load.meter import Meter
from rollseal.receipts.encoding import sha256_hex
from rollseal.store import Store

# Every roll that the rate limit lets through can wake this many readers on one address.
_READERS_A_ROLL = 300
# Rolls pace a reader who waits. Nothing paces one who is answered at once.
_UNPACED_READ = 10
# One IPv6 subscriber can hold thousands of addresses, which together get this many allowances.
_ALLOWANCES_A_SITE = 10


class LimitSettings(Struct, frozen=True, kw_only=True):
    rate_limit: tuple[int, int] | None  # so many requests in so many seconds
    daily_storage: Allowance  # for each address
    api_keys: dict[str, Allowance]
    trusted_proxies: Proxies


class Limits:
    """One worker's view of every caller's limits."""

    def __init__(self, store: Store, settings: LimitSettings) -> None:
        self.proxies = settings.trusted_proxies
        self.is_on = settings.rate_limit is not None
        self.most_requests, seconds = settings.rate_limit or (0, 0)
        self.allowances = Allowances(store)
        self.requests = Meter(store, "requests", seconds, self.allowances.has_room)
        self.reads = Meter(store, "reads", seconds, self.allowances.has_room)
        self.of_address = settings.daily_storage
        self.of_keys = {sha256_hex(key): each for key, each in settings.api_keys.items()}


class Charges(Struct, gc=False):
    """One request's charges. `account` is its API key's hash, or else its address."""

    limits: Limits
    account: str
    key_hash: str | None = None
    charged: int = 0
    is_reader: bool = False

    def charge(self, cost: int) -> None:
        limits = self.limits
        if cost <= 0 or not limits.is_on:
            return
        lease, most = limits.requests.lease(self.account), limits.most_requests
        self.charged += cost
        if self.charged > most or not lease.take(cost, most):
            wait = lease.seconds_left()
            advice = "Send smaller batches." if self.charged > most else f"Try again in {wait} s."
            raise RateLimitedError(
                f"The limit is {most:,} requests in {limits.requests.seconds:,} s, and each roll "
                f"of a batch counts as one. {advice}",
                retry_after=wait,
            )

    def charge_reader(self) -> None:
        """Following a table is counted apart, so that readers never stop its players rolling."""
        limits = self.limits
        if not limits.is_on:
            return
        lease = limits.reads.lease(self.account)
        if not lease.take(_UNPACED_READ, limits.most_requests * _READERS_A_ROLL):
            wait = lease.seconds_left()
            raise RateLimitedError(
                "Tables are being read too often from here. Ask for the rolls `after` the last "
                f"that you have, with a `wait`. Try again in {wait} s.",
                retry_after=wait,
            )
        self.is_reader = True

    def settle_read(self, rolls: int, *, has_waited: bool) -> None:
        """A page costs one for each of its rolls. This never refuses: the next read pays."""
        if self.is_reader:
            cost = max(rolls, 1 if has_waited else _UNPACED_READ)
            self.limits.reads.lease(self.account).left -= cost - _UNPACED_READ

    def reserve(
        self, most_bytes: int, *, payer: str | None = None, is_new: bool = False
    ) -> Reservation:
        """Call before any die is drawn: a refusal after that would let a player pick results.

        `payer` is the hash of the API key that made the table. `is_new` marks what no running
        table needs.
        """
        allowances = self.limits.allowances
        if is_new:
            fullest = FULLEST_WITH_KEY if self.key_hash else FULLEST_WITHOUT_KEY
            allowances.require_room(fullest, most_bytes)
        return allowances.reserve(most_bytes, self._payers(payer) if self.limits.is_on else ())

    def _payers(self, table_key: str | None) -> tuple[Payer, ...]:
        limits = self.limits
        # A table outlives its key, if the operator withdraws that. Its players then pay.
        key = table_key if table_key in limits.of_keys else self.key_hash
        if key:
            return ((key, limits.of_keys[key]),)
        own = self.account, limits.of_address
        if site := site_of(self.account):
            return own, (site, limits.of_address.times(_ALLOWANCES_A_SITE))
        return (own,)
