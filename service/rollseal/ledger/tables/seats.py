"""A table as it is stored, and a member's seat at it. All of a table is one group."""

from msgspec import Struct

from rollseal.errors import ForbiddenError, NotFoundError, TokenMissingError
from rollseal.ledger.tokens import matches
from rollseal.rules.options import Options
from rollseal.rules.ruleset import RuleSet
from rollseal.store import Key, Store
from rollseal.store.snapshot import Snapshot, snapshot

GAME_MASTER_ID = "gm"
GAME_MASTER_NAME = "Game master"


class TableLocks(Struct, frozen=True):
    """What the game master has fixed for the players' characters; null is left free."""

    ruleset: str | RuleSet | None
    options: Options | None
    attributes: dict[str, str | None] | None
    max_attempts: int | None


class Table(Struct, frozen=True):
    name: str
    locks: TableLocks


class Head(Struct, frozen=True):
    """The end of the log. `largest` is the size of the largest record, which bounds a read."""

    length: int = 0
    last_hash: str | None = None
    reveals: int = 0
    largest: int = 1


class Member(Struct, frozen=True):
    """A removed player has no token, but keeps their name and attempts."""

    id: str
    name: str
    token_hash: str | None
    attempts: int = 0
    character: str | None = None  # the roll that this player's next character scraps


class Seat(Struct, frozen=True):
    table_id: str
    table: Table
    head: Snapshot[Head]
    member: Snapshot[Member]

    @property
    def is_game_master(self) -> bool:
        return self.member.value.id == GAME_MASTER_ID

    def require_game_master(self, deed: str) -> None:
        if not self.is_game_master:
            raise ForbiddenError(f"Only the game master may {deed}.")


def table_key(table_id: str, name: str) -> Key:
    return f"table:{table_id}", name


def member_key(table_id: str, member_id: str) -> Key:
    return table_key(table_id, f"member:{member_id}")


def no_such_table() -> NotFoundError:
    return NotFoundError("No table has this id. It may have expired or been deleted.")


def take_seat(store: Store, table_id: str, token: str | None) -> Seat:
    if token is None:
        raise TokenMissingError("Send a token of this table as `Authorization: Bearer TOKEN`.")
    # A token starts with its member's id, so one read finds all three.
    member_id = token.partition(".")[0]
    keys = (
        table_key(table_id, "table"),
        table_key(table_id, "head"),
        member_key(table_id, member_id),
    )
    texts = store.read(keys)
    table = snapshot(keys[0], texts[0], Table)
    head = snapshot(keys[1], texts[1], Head)
    member = snapshot(keys[2], texts[2], Member)
    if table is None or head is None:
        raise no_such_table()
    if member is None or not matches(token, member.value.token_hash):
        raise ForbiddenError("This is not the token of a member of this table.")
    return Seat(table_id, table.value, head, member)
