"""Who may follow a character up, and when. It has one follow-up: compensation, or scrapping."""

from msgspec import Struct

from rollseal.errors import (
    ConflictError,
    ForbiddenError,
    InvalidRequestError,
    NotFoundError,
    TokenMissingError,
)
from rollseal.ledger.ledger import Ledger
from rollseal.ledger.rolls.records import Record, find_record, record_key, table_of
from rollseal.ledger.tables.rolling import Roller
from rollseal.ledger.tokens import matches
from rollseal.receipts.claims import CharacterClaims, CompensationClaims
from rollseal.receipts.names import owner_name
from rollseal.store.snapshot import Snapshot


class StoredCharacter(Struct, frozen=True):
    record: Snapshot[Record]
    claims: CharacterClaims

    @property
    def is_hidden(self) -> bool:
        return self.record.value.packed_stub is not None

    def require_owner(self, owner_token: str | None, roller: Roller | None) -> None:
        """At a table, the seat does for the token."""
        owner_hash = (self.record.value.owner_hash or b"").hex()
        if owner_token is None and roller is None:
            raise TokenMissingError(
                "Send the owner_token that came with the character.", field="owner_token"
            )
        if owner_token is not None and not matches(owner_token, owner_hash):
            raise ForbiddenError("This is not the character's owner_token.", field="owner_token")
        if roller and owner_name(self.claims.table) != roller.owner.value.name:
            advice = " Send their id as `for`." if roller.seat.is_game_master else ""
            raise ForbiddenError(f"This character belongs to another member of the table.{advice}")

    def require_open(self) -> None:
        record = self.record.value
        if record.superseded_by:
            raise ConflictError(
                f"This character has had its one follow-up, the roll {record.superseded_by}."
            )
        if record.final:
            raise ConflictError("The game master has made this character final.")


def table_of_parent(parent_id: str, named: str | None) -> str | None:
    record_key(parent_id)  # refuses what is no roll's id
    table = table_of(parent_id)
    if named not in (None, table):
        raise InvalidRequestError(
            "table: a follow-up stays where its character was rolled. Leave it out.", field="table"
        )
    return table


def find_character(ledger: Ledger, character_id: str, roller: Roller | None) -> StoredCharacter:
    record = find_record(ledger.store, character_id)
    if record.value.hidden_from(roller.seat if roller else None):
        raise ForbiddenError("This roll is hidden from you, so you cannot follow it up.")
    claims = record.value.claims()
    if isinstance(claims, CompensationClaims):
        raise ConflictError("This is a character's compensation, which has no follow-up.")
    if not isinstance(claims, CharacterClaims):
        raise not_a_character()
    return StoredCharacter(record, claims)


def not_a_character() -> NotFoundError:
    return NotFoundError("This is the id of a roll of dice, not of a character.")
