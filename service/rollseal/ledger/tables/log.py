"""Reading a table's log, waiting on it, and revealing what it hides."""

import threading
import time
from collections.abc import Iterator
from contextlib import nullcontext

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rollseal.errors import NotFoundError
from rollseal.ledger.ledger import Caller, Draft, Ledger
from rollseal.ledger.rolls.answers import Roll, ShownRoll
from rollseal.ledger.rolls.records import Record, answer_for, entry_key, show
from rollseal.ledger.tables.seats import Seat, no_such_table, take_seat
from rollseal.load.pacing import queue_up
from rollseal.store.snapshot import read_snapshot

_PAGE_BYTES = 2_000_000
_MOST_IN_ONE_READ = 250
_SMALL_PAGE_BYTES = 200_000
_LARGE_PAGES_AT_ONCE = threading.BoundedSemaphore(4)  # each takes megabytes in the making


class LogPage(Struct, frozen=True):
    """Rolls in order. The log has `length` in all, and a page of large rolls may end early.

    `reveals` counts the hidden rolls that have been revealed: when it grows, read stubs again.
    """

    rolls: tuple[ShownRoll, ...]
    length: int
    reveals: int


def read_log(
    ledger: Ledger,
    caller: Caller,
    table_id: str,
    after: int,
    limit: int,
    wait: float,
    reveals: int | None = None,
) -> LogPage:
    seat = take_seat(ledger.store, table_id, caller.token)
    if reveals is None:
        reveals = seat.head.value.reveals
    deadline, is_waiting = time.monotonic() + wait, wait > 0
    while is_waiting and seat.head.value.length <= after and seat.head.value.reveals <= reveals:
        is_waiting = ledger.watch.wait(seat.head.key, seat.head.text, deadline - time.monotonic())
        seat = take_seat(ledger.store, table_id, caller.token)  # the token may be gone by now

    count = min(limit, seat.head.value.length - after)
    is_large = count * seat.head.value.largest > _SMALL_PAGE_BYTES
    with _LARGE_PAGES_AT_ONCE if is_large else nullcontext():
        return _page(ledger, seat, after, limit, wait)


def _page(ledger: Ledger, seat: Seat, after: int, limit: int, wait: float) -> LogPage:
    rolls: list[ShownRoll] = []
    size = 0
    for record in records_of(ledger, seat, after, limit):
        if wait and not rolls:
            queue_up()  # one roll wakes all of a table's readers
        rolls.append(show(record, seat))
        size += len(record.stub_for(seat) or record.receipt)  # a hidden roll's size is secret too
        if size > _PAGE_BYTES:
            break
    return LogPage(tuple(rolls), seat.head.value.length, seat.head.value.reveals)


def records_of(ledger: Ledger, seat: Seat, after: int, limit: int) -> Iterator[Record]:
    """Up to the head that the seat saw, a bounded read at a time."""
    head = seat.head.value
    sequences = range(after + 1, min(after + limit, head.length) + 1)
    step = max(1, min(_MOST_IN_ONE_READ, _PAGE_BYTES // head.largest))
    for start in range(0, len(sequences), step):
        keys = [entry_key(seat.table_id, number) for number in sequences[start : start + step]]
        for text in ledger.store.read(keys):
            if text is None:
                raise no_such_table()
            yield msgspec.json.decode(text, type=Record)


def reveal(ledger: Ledger, caller: Caller, table_id: str, sequence: int) -> Roll:
    def draft() -> Draft[Roll]:
        seat = take_seat(ledger.store, table_id, caller.token)
        seat.require_game_master("reveal a roll")
        record = read_snapshot(ledger.store, entry_key(table_id, sequence), Record)
        if record is None:
            raise NotFoundError(f"The log ends at roll {seat.head.value.length}.")
        roll = answer_for(replace(record.value, stub=None), record.value.claims())
        if record.value.stub is None:
            return roll, []
        counted = seat.head.changed(reveals=seat.head.value.reveals + 1)
        return roll, [record.changed(stub=None), counted, seat.member.unchanged()]

    return ledger.commit(caller, draft, table_id)
