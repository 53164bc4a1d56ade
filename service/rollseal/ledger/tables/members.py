"""Making a table, and the game master's say over who sits at it."""

import re
import unicodedata

from msgspec import Struct

from rollseal.errors import ConflictError, InvalidRequestError, NotFoundError
from rollseal.ledger.ledger import Caller, Draft, Ledger
from rollseal.ledger.rolls.inputs import CharacterInput
from rollseal.ledger.tables.seats import (
    GAME_MASTER_ID,
    GAME_MASTER_NAME,
    Head,
    Member,
    Seat,
    Table,
    TableLocks,
    member_key,
    no_such_table,
    table_key,
    take_seat,
)
from rollseal.ledger.tokens import new_id, new_token
from rollseal.receipts.encoding import sha256_hex
from rollseal.rules.requests import CharacterRequest
from rollseal.stat_blocks import StatBlockReading
from rollseal.store import Change
from rollseal.store.snapshot import Snapshot, encode, read_snapshot, snapshot

MAX_PLAYERS = 1000
# Spelt out, as `str.isprintable` changes with Python's Unicode tables and a player's id must not.
_BLANK = re.compile(
    r"[\s\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\u2800\ufe00-\ufe0f\ufeff\ufff9-\ufffb\U000e0000-\U000e0fff]"
)


class NewTable(Struct, frozen=True, omit_defaults=True):
    """Keep `gm_token`: it is stored only as a hash, and cannot be shown again."""

    id: str
    name: str
    locks: TableLocks
    gm_token: str
    reading: StatBlockReading | None = None


class Player(Struct, frozen=True):
    """A member of a table. `attempts` counts their characters since the last reset."""

    id: str
    name: str
    attempts: int


class PlayerToken(Struct, frozen=True):
    """Hand `token` to the player: it is stored only as a hash, and cannot be shown again."""

    id: str
    name: str
    token: str


class TableView(Struct, frozen=True):
    """`you` is the member whose token was sent; the game master's id is `gm`."""

    id: str
    name: str
    locks: TableLocks
    length: int
    you: Player
    players: tuple[Player, ...]


class _Roster(Struct, frozen=True):
    ids: tuple[str, ...] = ()


def create_table(
    ledger: Ledger, caller: Caller, name: str, wish: CharacterInput, max_attempts: int | None
) -> NewTable:
    table_id, order = new_id(), wish.order()
    locks = _locks(wish, order.request, max_attempts)
    token, token_hash = _token_for(GAME_MASTER_ID)
    group, game_master = member_key(table_id, GAME_MASTER_ID)
    values = {
        "table": encode(Table(name, locks)),
        "head": encode(Head()),
        "roster": encode(_Roster()),
        game_master: encode(Member(GAME_MASTER_ID, GAME_MASTER_NAME, token_hash)),
    }
    change = Change(group, values, keep_for=ledger.keep_for)
    table = NewTable(table_id, name, locks, token, order.reading)
    return ledger.commit(caller, lambda: (table, [change]))


def view_table(ledger: Ledger, caller: Caller, table_id: str) -> TableView:
    seat = take_seat(ledger.store, table_id, caller.token)
    keys = [member_key(table_id, member_id) for member_id in _roster(ledger, seat).value.ids]
    members = map(snapshot, keys, ledger.store.read(keys), [Member] * len(keys))
    players = tuple(_player(each.value) for each in members if each and each.value.token_hash)
    table, length = seat.table, seat.head.value.length
    return TableView(table_id, table.name, table.locks, length, _player(seat.member.value), players)


def delete_table(ledger: Ledger, caller: Caller, table_id: str) -> None:
    def draft() -> Draft[None]:
        member = _game_master(ledger, caller, table_id, "delete the table").member
        return None, [member.unchanged(), Change(member.key[0], delete=True)]

    ledger.commit(caller, draft, table_id)


def add_player(ledger: Ledger, caller: Caller, table_id: str, name: str) -> PlayerToken:
    """A removed player who is added again gets their old seat, so that a name means one player."""
    if not _likeness(name):
        raise InvalidRequestError("name: Expected a name that can be seen.", field="name")
    player_id = sha256_hex(f"{table_id}:{_likeness(name)}")[:16]

    def draft() -> Draft[PlayerToken]:
        seat = _game_master(ledger, caller, table_id, "add players")
        known = _member(ledger, table_id, player_id)
        if (known and known.value.token_hash) or _likeness(name) == _likeness(GAME_MASTER_NAME):
            raise ConflictError("Someone at this table has that name already.", field="name")
        if known:
            return _with_new_token(seat, known)

        roster = _roster(ledger, seat)
        if len(roster.value.ids) >= MAX_PLAYERS:
            raise InvalidRequestError(f"A table seats {MAX_PLAYERS:,} players in its life.")
        token, token_hash = _token_for(player_id)
        group, key = member_key(table_id, player_id)
        return PlayerToken(player_id, name, token), [
            Change(group, {key: encode(Member(player_id, name, token_hash))}, {key: b""}),
            roster.changed(ids=(*roster.value.ids, player_id)),
            seat.member.unchanged(),
        ]

    return ledger.commit(caller, draft, table_id)


def replace_token(ledger: Ledger, caller: Caller, table_id: str, player_id: str) -> PlayerToken:
    def draft() -> Draft[PlayerToken]:
        seat = _game_master(ledger, caller, table_id, "replace a token")
        return _with_new_token(seat, _seated(ledger, table_id, player_id))

    return ledger.commit(caller, draft, table_id)


def reset_attempts(ledger: Ledger, caller: Caller, table_id: str, player_id: str) -> Player:
    def draft() -> Draft[Player]:
        seat = _game_master(ledger, caller, table_id, "reset attempts")
        player = _seated(ledger, table_id, player_id)
        reset = Player(player_id, player.value.name, attempts=0)
        return reset, [player.changed(attempts=0), seat.member.unchanged()]

    return ledger.commit(caller, draft, table_id)


def remove_player(ledger: Ledger, caller: Caller, table_id: str, player_id: str) -> None:
    def draft() -> Draft[None]:
        seat = _game_master(ledger, caller, table_id, "remove players")
        if player_id == GAME_MASTER_ID:
            raise InvalidRequestError(
                "The game master cannot be removed; delete the table instead."
            )
        player = _seated(ledger, table_id, player_id)
        return None, [player.changed(token_hash=None), seat.member.unchanged()]

    ledger.commit(caller, draft, table_id)


def _locks(wish: CharacterInput, request: CharacterRequest, max_attempts: int | None) -> TableLocks:
    """Options and racial dice mean something only under one rule set, so they lock that too."""
    has_race = wish.attributes is not None or wish.stat_block is not None
    has_options = wish.options is not None
    return TableLocks(
        ruleset=request.ruleset if wish.ruleset is not None or has_race or has_options else None,
        options=request.options if has_options else None,
        attributes=request.attributes if has_race else None,
        max_attempts=max_attempts,
    )


def _likeness(name: str) -> str:
    """The same for names that differ only in case, spacing or invisible characters."""
    visible = _BLANK.sub("", unicodedata.normalize("NFKD", name))
    return unicodedata.normalize("NFKC", visible.casefold())


def _token_for(member_id: str) -> tuple[str, str]:
    token = f"{member_id}.{new_token()}"
    return token, sha256_hex(token)


def _with_new_token(seat: Seat, member: Snapshot[Member]) -> Draft[PlayerToken]:
    token, token_hash = _token_for(member.value.id)
    answer = PlayerToken(member.value.id, member.value.name, token)
    return answer, [member.changed(token_hash=token_hash), seat.member.unchanged()]


def _game_master(ledger: Ledger, caller: Caller, table_id: str, deed: str) -> Seat:
    seat = take_seat(ledger.store, table_id, caller.token)
    seat.require_game_master(deed)
    return seat


def _member(ledger: Ledger, table_id: str, member_id: str) -> Snapshot[Member] | None:
    return read_snapshot(ledger.store, member_key(table_id, member_id), Member)


def _seated(ledger: Ledger, table_id: str, player_id: str) -> Snapshot[Member]:
    member = _member(ledger, table_id, player_id)
    if member is None or member.value.token_hash is None:
        raise NotFoundError("No player at this table has this id.")
    return member


def _roster(ledger: Ledger, seat: Seat) -> Snapshot[_Roster]:
    roster = read_snapshot(ledger.store, table_key(seat.table_id, "roster"), _Roster)
    if roster is None:
        raise no_such_table()
    return roster


def _player(member: Member) -> Player:
    return Player(member.id, member.name, member.attempts)
