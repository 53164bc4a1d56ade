"""What every use case works with."""

import threading
from typing import Protocol

from msgspec import Struct

from rollseal.ledger.retries import Retry
from rollseal.ledger.tables.watch import Watch
from rollseal.ledger.tokens import new_tag
from rollseal.load.charges import Charges
from rollseal.receipts.claims import Receipt, Signed
from rollseal.receipts.jws import Signer
from rollseal.receipts.public_keys import PublicKeys, Purpose
from rollseal.store import Store

_TABLE_LOCKS = 256


class Keys(Protocol):
    def signer(self, purpose: Purpose) -> Signer: ...
    def public(self) -> PublicKeys: ...
    def reread(self) -> None: ...


class Caller(Struct, frozen=True, gc=False):
    """`token` is a table's token, if one was sent."""

    token: str | None
    charges: Charges
    retry: Retry | None = None

    def new_tag(self) -> str:
        """For something that follows from nothing. Its retry's record then needs no claim."""
        return self.retry.tag if self.retry else new_tag()


class Ledger:
    def __init__(self, store: Store, keys: Keys, issuer: str, keep_for: int) -> None:
        self.store = store
        self.keys = keys
        self.issuer = issuer
        self.keep_for = keep_for
        self.watch = Watch(store)
        self._locks = [threading.Lock() for _ in range(_TABLE_LOCKS)]

    def sign(self, claims: Signed) -> str:
        seeded = isinstance(claims, Receipt) and claims.origin == "caller"
        return self.keys.signer("seeded" if seeded else "genuine").sign(claims)

    def lock_of(self, table_id: str) -> threading.Lock:
        return self._locks[hash(table_id) % _TABLE_LOCKS]
