"""What every use case works with, and the one way that they write."""

import random
import threading
import time
from collections.abc import Callable
from typing import Protocol, TypeVar

from msgspec import Struct

from rollseal.errors import RollsealError, StoreUnavailableError
from rollseal.ledger.retries import Retry
from rollseal.ledger.tables.table_turns import in_turn
from rollseal.ledger.tables.watch import Watch
from rollseal.load.rate_limit import Charges
from rollseal.receipts.claims import Receipt, Signed
from rollseal.receipts.jws import Signer
from rollseal.receipts.public_keys import PublicKeys, Purpose
from rollseal.store import Change, Store

A = TypeVar("A")
Draft = tuple[A, list[Change]]  # an answer, and what must be stored before anyone sees it

_RACE_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 0.01


class Keys(Protocol):
    def signer(self, purpose: Purpose) -> Signer: ...
    def public(self) -> PublicKeys: ...


class Caller(Struct, frozen=True):
    """`token` is a table's token, if one was sent."""

    token: str | None = None
    retry: Retry | None = None
    charges: Charges | None = None


class Ledger:
    def __init__(self, store: Store, keys: Keys, issuer: str, keep_for: int) -> None:
        self.store = store
        self.keys = keys
        self.issuer = issuer
        self.keep_for = keep_for
        self.watch = Watch(store)
        self._turns = [threading.Lock() for _ in range(256)]

    def sign(self, claims: Signed) -> str:
        seeded = isinstance(claims, Receipt) and claims.origin == "caller"
        return self.keys.signer("seeded" if seeded else "genuine").sign(claims)

    def commit(self, caller: Caller, draft: Callable[[], Draft[A]], table: str | None = None) -> A:
        """Stores a draft and gives its answer. A draft that loses a race is made again."""
        if table is None:
            return self._commit(caller, draft)
        # This worker's writers to one table take turns, which leaves only workers to race.
        with self._turns[hash(table) % len(self._turns)]:
            return self._commit(caller, in_turn(self.store, table, draft))

    def _commit(self, caller: Caller, draft: Callable[[], Draft[A]]) -> A:
        retry, charges, deadline = caller.retry, caller.charges, time.monotonic() + _RACE_SECONDS
        first: A
        while time.monotonic() < deadline:
            try:
                answer, changes = draft()
            except RollsealError:
                # What stands in the way may be this very request's first try.
                if retry and (first := retry.first_answer(self.store)):
                    self.store.write(())  # waits until replicas hold that answer too
                    return first
                raise
            if retry:
                changes.append(retry.remember(answer))
            if charges:
                charges.owe_for(changes)
            if self.store.write(changes):
                return answer
            if charges:
                charges.owe_for(())
            if retry and (first := retry.first_answer(self.store)):
                return first
            time.sleep(random.uniform(0, _LONGEST_PAUSE_SECONDS))
        raise StoreUnavailableError("Too many callers are writing here at once. Try again.")
