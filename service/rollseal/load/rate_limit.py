"""A rate limit that all workers and replicas share, with no trip to the store on most requests.

A caller's window is one counter in the store. A worker leases a share of it at a time and spends
that by itself. So the limit is never passed, and is met early only by what others hold unspent.
"""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec import Struct

from rollseal.errors import RateLimitedError, StoreUnavailableError
from rollseal.receipts.encoding import sha256_hex
from rollseal.store import Change, Store
from rollseal.store.snapshot import encode, read_snapshot

_MOST_CALLERS = 10_000
_LEASES_A_WINDOW = 100
_BYTES_A_REQUEST = 10_000


class Rate(Struct, frozen=True):
    amount: int
    seconds: int


class _Window(Struct, frozen=True):
    ends: float
    leased: int


class _Lease(Struct):
    ends: float = 0
    left: int = 0
    is_last: bool = False


class RateLimit:
    def __init__(self, store: Store, rate: Rate) -> None:
        self._store = store
        self._rate = rate
        self._leases: dict[str, _Lease] = {}
        self._turns = [threading.Lock() for _ in range(64)]

    def charge(self, caller: str, cost: int, paid: int) -> None:
        """`paid` is what the same request has been charged already."""
        if self._spend(caller, cost):
            return
        with self._turns[hash(caller) % len(self._turns)]:
            while not self._spend(caller, cost):
                lease = self._current_lease(caller)
                if lease.is_last or paid + cost > self._rate.amount:
                    raise self._refusal(lease, paid + cost)
                self._extend(caller, lease, cost)

    def owe(self, caller: str, cost: int) -> None:
        """Never refuses. The caller's next request to this worker must lease the debt too."""
        self._current_lease(caller).left -= cost

    def _spend(self, caller: str, cost: int) -> bool:
        lease = self._leases.get(caller)
        if lease is None or lease.left < cost or lease.ends <= time.time():
            return False
        lease.left -= cost
        return True

    def _current_lease(self, caller: str) -> _Lease:
        lease = self._leases.get(caller)
        if lease is None or lease.ends <= time.time():
            self._leases.pop(caller, None)
            if len(self._leases) >= _MOST_CALLERS:
                del self._leases[next(iter(self._leases))]
            lease = self._leases[caller] = _Lease(ends=time.time() + self._rate.seconds)
        return lease

    def _extend(self, caller: str, lease: _Lease, cost: int) -> None:
        amount, seconds = self._rate.amount, self._rate.seconds
        group, name = key = f"rate:{sha256_hex(caller)[:32]}", "window"
        try:
            held = read_snapshot(self._store, key, _Window)
            window = _Window(time.time() + seconds, 0)
            if held and held.value.ends > time.time():
                window = held.value
            needed, free = cost - lease.left, amount - window.leased
            if needed > free:
                # What is left may still do for a smaller request, so it is not taken.
                lease.ends, lease.is_last = window.ends, free <= 0
                raise self._refusal(lease, cost)
            share = min(max(needed, amount // _LEASES_A_WINDOW), free)
            leased = encode(_Window(window.ends, window.leased + share))
            expected = held.text if held else b""
            if self._store.write([Change(group, {name: leased}, {name: expected}, seconds + 1)]):
                lease.ends = window.ends
                lease.left += share
        except StoreUnavailableError:
            # Verifying must outlive the store: for this window, the worker counts alone.
            lease.left, lease.is_last = amount, True

    def _refusal(self, lease: _Lease, cost: int) -> RateLimitedError:
        rate, wait = self._rate, max(1, math.ceil(lease.ends - time.time()))
        advice = "Send smaller batches." if cost > rate.amount else f"Try again in {wait} s."
        return RateLimitedError(
            f"The limit is {rate.amount:,} requests in {rate.seconds:,} s, and each roll of a "
            f"batch, or each {_BYTES_A_REQUEST:,} bytes stored, counts as one. {advice}",
            retry_after=wait,
        )


class Reservation(Struct):
    used: int = 0


class Charges(Struct):
    """What one request has been charged."""

    limit: RateLimit
    caller: str
    charged: int = 0
    owed: int = 0
    key_hash: str | None = None

    @contextmanager
    def reserve(
        self, most_bytes: int, *, payer: str | None = None, is_new: bool = False
    ) -> Iterator[Reservation]:
        yield Reservation()

    def charge(self, cost: int) -> None:
        if cost > 0:
            self.limit.charge(self.caller, cost, self.charged)
            self.charged += cost

    def owe_for(self, changes: Sequence[Change]) -> None:
        """Huge rolls count by their size, or one caller could fill the store within the limit.

        This is a debt, which only later requests pay. The size depends on the dice, so a refusal
        now would let a player keep only the results that fit. A call replaces the one before.
        """
        size = sum([len(value) for change in changes for value in change.put.values()])
        owed = max(size // _BYTES_A_REQUEST - self.charged, 0)
        if owed != self.owed:
            self.limit.owe(self.caller, owed - self.owed)
            self.owed = owed
