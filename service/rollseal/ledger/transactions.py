"""The one way that a use case writes: charged to its caller, and once however it is retried."""

import random
import time
from collections.abc import Callable
from typing import Any, TypeVar

from rollseal.errors import NoSuchTableError, RollsealError, StoreUnavailableError
from rollseal.ledger.ledger import Caller
from rollseal.ledger.retries import Retry
from rollseal.load.allowances import Reservation
from rollseal.store import Change, Key, Store, footprint

A = TypeVar("A")

RACE_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 0.01
_RETRY_BYTES = 1000  # a claim and a record; a larger record is paid for afterwards


class _LostRaceError(Exception):
    pass


class Transaction:
    """One try at a request. All that it writes has the tag `tag`."""

    __slots__ = ("_caller", "_room", "_spare", "_store", "tag")

    def __init__(self, store: Store, caller: Caller, tag: str, spare: Key | None) -> None:
        self._store, self._caller, self._spare = store, caller, spare
        self._room: Reservation | None = None
        self.tag = tag

    def reserve(self, most_bytes: int, payer: str | None = None, *, is_new: bool = False) -> None:
        """Call this before any die is drawn, so that no refusal depends on the dice."""
        if most_bytes := most_bytes + (_RETRY_BYTES if self._caller.retry else 0):
            self._room = self._caller.charges.reserve(most_bytes, payer=payer, is_new=is_new)

    def write(self, answer: object, changes: list[Change]) -> None:
        """`answer` is what a retry gets. If an expectation fails, the use case is run again."""
        if retry := self._caller.retry:
            changes = [*changes, self._record_of(retry, answer)]
        size = footprint(changes)
        self.charge(size)  # now, as a write that fails may yet have been applied
        if not self._store.write(changes):
            self.charge(-size)
            raise _LostRaceError

    def charge(self, size: int) -> None:
        if self._room:
            self._room.used += size

    def close(self) -> None:
        if self._room:
            self._room.settle()

    def _record_of(self, retry: Retry, answer: object) -> Change:
        if self._spare:
            # The first try may have kept its record in the other place.
            if retry.first_answer(self._store, self.tag, self._spare) is not None:
                raise _LostRaceError
            if self._room is None:
                return retry.remember_at(answer, self._spare)
        if retry.tag != self.tag:
            claim = [retry.claim()]
            if self._store.write(claim):
                self.charge(footprint(claim))
            elif retry.first_answer(self._store, self.tag) is not None:
                raise _LostRaceError
        return retry.remember(answer, self.tag)


def transact(
    store: Store,
    caller: Caller,
    tag: str,
    work: Callable[[Transaction], A],
    recall: Callable[[Any], A] | None = None,
    spare: Key | None = None,
) -> A:
    """Runs `work` until its write holds. A retry gets what it remembered, through any `recall`.

    Work that must go on with no room left names a `spare` place for its retry's record.
    """
    deadline = time.monotonic() + RACE_SECONDS
    while time.monotonic() < deadline:
        transaction, refusal = Transaction(store, caller, tag, spare), None
        try:
            return work(transaction)
        except _LostRaceError:
            pass
        except NoSuchTableError:
            raise
        except RollsealError as error:
            refusal = error
        finally:
            transaction.close()
        # What stands in the way may be this very request's first try.
        if caller.retry and (first := caller.retry.first_answer(store, tag, spare)) is not None:
            answer: A = recall(first) if recall else first
            store.write([Change(f"retry:{tag}")])  # waits until replicas hold that answer too
            return answer
        if refusal:
            raise refusal
        time.sleep(random.uniform(0, _LONGEST_PAUSE_SECONDS))
    raise too_busy()


def too_busy() -> StoreUnavailableError:
    return StoreUnavailableError("Too many callers are writing here at once. Try again.")
