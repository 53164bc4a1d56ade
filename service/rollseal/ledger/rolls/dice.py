"""Rolling dice and batches, and looking rolls up."""

import threading
from collections.abc import Sequence
from typing import cast

from rollseal.errors import (
    InvalidRequestError,
    TooMuchWorkError,
)
from rollseal.ledger.ledger import Caller, Draft, Ledger
from rollseal.ledger.rolls.answers import Batch, CharacterRoll, DiceRoll, Roll, ShownRoll
from rollseal.ledger.rolls.inputs import CharacterInput, DiceInput
from rollseal.ledger.rolls.records import find_record, show, table_of
from rollseal.ledger.rolls.signing import Cast, cast_from, enter, roll_order
from rollseal.ledger.tables.seats import Seat, take_seat
from rollseal.load.pacing import give_way
from rollseal.rules.orders import CharacterOrder, Order
from rollseal.store import Change

MAX_BATCH_WORK = 200_000
# A batch in the making can take tens of megabytes.
_BATCHES_AT_ONCE = threading.BoundedSemaphore(2)


def roll_dice(ledger: Ledger, caller: Caller, wish: DiceInput) -> Roll:
    order, seed = wish.order(), cast_from(wish.seed, wish.table)

    def draft() -> Draft[Roll]:
        seat = seat_at(ledger, caller, wish.table)
        claims = roll_order(ledger, order, seed, wish.context or {})
        return enter(ledger, claims, seat, bool(wish.hidden))

    return ledger.commit(caller, draft, wish.table)


def roll_batch(
    ledger: Ledger, caller: Caller, wishes: Sequence[DiceInput | CharacterInput]
) -> Batch:
    def draft() -> Draft[Batch]:
        rolls: list[Roll] = []
        changes: list[Change] = []
        for wish, order in zip(wishes, _orders(wishes), strict=True):
            roll, its_changes = _loose(ledger, order, cast_from(wish.seed), wish)
            rolls.append(roll)
            changes += its_changes
            give_way()
        return Batch(cast("tuple[DiceRoll | CharacterRoll, ...]", tuple(rolls))), changes

    with _BATCHES_AT_ONCE:
        return ledger.commit(caller, draft)


def look_up(ledger: Ledger, caller: Caller, roll_id: str) -> ShownRoll:
    seat = seat_at(ledger, caller, table_of(roll_id))
    return show(find_record(ledger.store, roll_id).value, seat)


def seat_at(ledger: Ledger, caller: Caller, table: str | None) -> Seat | None:
    return None if table is None else take_seat(ledger.store, table, caller.token)


def _orders(wishes: Sequence[DiceInput | CharacterInput]) -> list[Order]:
    orders: list[Order] = []
    work = 0
    for index, wish in enumerate(wishes):
        try:
            orders.append(wish.order())
        except InvalidRequestError as error:
            raise error.within(f"requests[{index}]") from None
        work += orders[-1].work
        if work > MAX_BATCH_WORK:
            raise TooMuchWorkError(
                f"A batch may take {MAX_BATCH_WORK:,} dice in all, and this one passes that at "
                f"requests[{index}]. Split it.",
                field="requests",
            )
        give_way()
    return orders


def _loose(
    ledger: Ledger, order: Order, seed: Cast, wish: DiceInput | CharacterInput
) -> Draft[Roll]:
    claims = roll_order(ledger, order, seed, wish.context or {})
    if isinstance(order, CharacterOrder):
        return enter(ledger, claims, reading=order.reading)
    return enter(ledger, claims)
