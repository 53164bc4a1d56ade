"""A roll as it is stored: where its record lives, and what a reader is shown of it."""

import re

from msgspec import Struct

from rollseal.errors import NotFoundError
from rollseal.ledger.rolls.answers import (
    CharacterRoll,
    CompensationRoll,
    DiceRoll,
    HiddenRoll,
    Roll,
    ShownRoll,
)
from rollseal.ledger.tables.seats import Seat, table_key
from rollseal.ledger.tokens import new_id
from rollseal.receipts.claims import CharacterClaims, Claims, CompensationClaims, RollClaims
from rollseal.receipts.jws import RECEIPTS
from rollseal.store import Key, Store
from rollseal.store.snapshot import Snapshot, read_snapshot

# A table's roll is stored in the table's group, so its id says which table, and where.
_TABLE_ROLL_ID = re.compile(r"([0-9a-f]{32})-([1-9][0-9]{0,14})-[0-9a-f]{32}")
_ANSWERS = {
    RollClaims: DiceRoll,
    CharacterClaims: CharacterRoll,
    CompensationClaims: CompensationRoll,
}
_SHARED_FIELDS = {
    claims: [name for name in claims.__struct_fields__ if name in answer.__struct_fields__]
    for claims, answer in _ANSWERS.items()
}


class Record(Struct, frozen=True, omit_defaults=True):
    """A roll has a `stub` for as long as it is hidden."""

    id: str
    receipt: str
    owner_hash: str | None = None
    stub: str | None = None
    superseded_by: str | None = None
    final: bool = False

    def claims(self) -> Claims:
        return RECEIPTS.trusted(self.receipt)

    def stub_for(self, seat: Seat | None) -> str | None:
        """The stub, if that is all that this reader may see."""
        return None if seat and seat.is_game_master else self.stub


def new_table_roll_id(table_id: str, sequence: int) -> str:
    return f"{table_id}-{sequence}-{new_id()}"


def table_of(roll_id: str) -> str | None:
    match = _TABLE_ROLL_ID.fullmatch(roll_id)
    return match[1] if match else None


def sequence_of(table_roll_id: str) -> int:
    return int(table_roll_id.split("-")[1])


def entry_key(table_id: str, sequence: int) -> Key:
    return table_key(table_id, f"roll:{sequence}")


def record_key(roll_id: str) -> Key:
    table_id = table_of(roll_id)
    return entry_key(table_id, sequence_of(roll_id)) if table_id else (f"roll:{roll_id}", "roll")


def find_record(store: Store, roll_id: str) -> Snapshot[Record]:
    record = read_snapshot(store, record_key(roll_id), Record)
    if record is None or record.value.id != roll_id:
        raise NotFoundError("No roll has this id. It may have expired; its receipt still verifies.")
    return record


def show(record: Record, seat: Seat | None) -> ShownRoll:
    if stub := record.stub_for(seat):
        return HiddenRoll(sequence_of(record.id), stub)
    return answer_for(record, record.claims())


def answer_for(record: Record, claims: Claims, **only_once: object) -> Roll:
    kind = type(claims)
    answer: Roll = _ANSWERS[kind](
        id=record.id,
        created=claims.iat,
        receipt=record.receipt,
        superseded_by=record.superseded_by,
        hidden=record.stub is not None,
        sequence=claims.table and claims.table.sequence,
        **{name: getattr(claims, name) for name in _SHARED_FIELDS[kind]},
        **only_once,
    )
    return answer
