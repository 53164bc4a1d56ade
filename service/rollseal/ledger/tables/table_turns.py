"""Writers at one table take turns across workers, so that none loses every race."""

import time
from collections.abc import Callable
from typing import TypeVar

from rollseal.errors import RollsealError
from rollseal.ledger.tokens import new_id
from rollseal.store import Change, Store

A = TypeVar("A")

_PATIENCE_SECONDS = 0.05
_CLAIM_SECONDS = 1  # how long a worker that dies with the claim holds its table up
_CLAIMANT = "claimant"


def in_turn(
    store: Store, table: str, draft: Callable[[], tuple[A, list[Change]]]
) -> Callable[[], tuple[A, list[Change]]]:
    """`draft`, which claims the table's next write once it has lost races for a while.

    Otherwise a large roll would always lose to another worker's stream of small ones.
    """
    group, impatient_from = f"turn:{table}", time.monotonic() + _PATIENCE_SECONDS
    claimant = b""

    def drafted() -> tuple[A, list[Change]]:
        nonlocal claimant
        if time.monotonic() > impatient_from:
            claimant = claimant or new_id().encode()
            store.write([Change(group, {_CLAIMANT: claimant}, {_CLAIMANT: b""}, _CLAIM_SECONDS)])
        # This holds only while the claim is ours, or no one's if we have made none.
        end_turn = Change(group, expect={_CLAIMANT: claimant}, delete=True)
        try:
            answer, changes = draft()
        except RollsealError:
            if claimant:
                store.write([end_turn])
            raise
        return answer, [*changes, end_turn]

    return drafted
