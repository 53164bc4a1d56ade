"""How much each caller may store in a day, and who is refused first as the store fills."""

from msgspec import Struct

from rollseal.errors import RateLimitedError, StoreUnavailableError
from rollseal.load.meter import Lease, Meter
from rollseal.store import Store

# How full the store may be for something new. The rest is kept for tables that are running.
FULLEST_WITHOUT_KEY = 0.9
FULLEST_WITH_KEY = 0.98

_DAY_SECONDS = 86_400
_FULL_RETRY_SECONDS = 60
_KEPT_FOR_CREDIT = 0.02  # what twenty workers can spend before they tell the store


class Allowance(Struct, frozen=True):
    """So many bytes a day, or a share of the store's room."""

    size: int = 0
    share: float = 0

    def times(self, factor: int) -> "Allowance":
        return Allowance(self.size * factor, self.share * factor)


Payer = tuple[str, Allowance]  # an account, and what it is allowed


class Reservation:
    """Room for one request. Set `used` once it has written; the rest goes back at the end."""

    __slots__ = ("_most", "holds", "used")

    def __init__(self, most: int) -> None:
        self._most = most
        self.holds: list[tuple[Lease, int]] = []
        self.used = 0

    def __enter__(self) -> "Reservation":
        return self

    def __exit__(self, *_: object) -> None:
        self.settle()

    def settle(self) -> None:
        for lease, limit in self.holds:
            lease.settle(self._most, self.used, limit)


class Allowances:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._meter = Meter(store, "bytes", _DAY_SECONDS)

    def has_room(self, fullest: float = FULLEST_WITHOUT_KEY, most: int = 0) -> bool:
        room = self._store.room(adding=most)
        return room.used < min(room.size * fullest, room.size - most)

    def require_room(self, fullest: float, most: int) -> None:
        if not self.has_room(fullest, most):
            raise StoreUnavailableError(
                "The store is nearly full, so only tables that are running can roll. "
                "Its operator must make room.",
                retry_after=_FULL_RETRY_SECONDS,
            )

    def reserve(self, most: int, payers: tuple[Payer, ...]) -> Reservation:
        """Every payer must have room for `most` bytes."""
        reservation = Reservation(most)
        for account, allowance in payers:
            allowed = allowance.size or int(allowance.share * self._store.room().size)
            lease, limit = self._meter.lease(account), int(allowed * (1 - _KEPT_FOR_CREDIT))
            if not lease.hold(most, limit):
                reservation.settle()
                raise _refusal(lease, most, limit, allowed)
            reservation.holds.append((lease, limit))
        return reservation


def _refusal(lease: Lease, most: int, limit: int, allowed: int) -> RateLimitedError:
    unspent, wait = max(lease.unspent(limit), 0), lease.seconds_left()
    if most > limit:
        advice = "Send smaller batches or rolls."
    elif (held := lease.held_by_all()) and most <= unspent + held:
        advice, wait = "Rolls under way hold the rest. Send fewer at once.", 1
    else:
        advice = f"Try again in {wait:,} s."
    return RateLimitedError(
        f"This could store {most:,} bytes, and {unspent:,} are left of the day's storage "
        f"allowance of {allowed:,}. {advice}",
        retry_after=wait,
    )
