"""Characters and their one follow-up: compensation, or a replacement that scraps them."""

from msgspec.structs import asdict

from rollseal.errors import (
    ApprovalNeededError,
    ConflictError,
    ForbiddenError,
    InvalidRequestError,
    NotFoundError,
    TableLockError,
    TokenMissingError,
)
from rollseal.ledger.ledger import Caller, Draft, Ledger
from rollseal.ledger.rolls.answers import Roll
from rollseal.ledger.rolls.dice import seat_at
from rollseal.ledger.rolls.inputs import CharacterInput, CompensationInput
from rollseal.ledger.rolls.records import Record, find_record, table_of
from rollseal.ledger.rolls.signing import Cast, cast_from, common_claims, enter, roll_order
from rollseal.ledger.tables.seats import Seat
from rollseal.ledger.tokens import matches
from rollseal.receipts.claims import Approver, CharacterClaims, CompensationClaims
from rollseal.rules.compensation import compensate, read_choice
from rollseal.rules.orders import CharacterOrder, reorder_character
from rollseal.rules.requests import CompensationRequest
from rollseal.store.snapshot import Snapshot


def roll_character(ledger: Ledger, caller: Caller, wish: CharacterInput) -> Roll:
    table = wish.table
    if wish.replaces is not None:
        table = _table_of_parent(wish.replaces, wish.table)
    elif wish.owner_token is not None:
        raise InvalidRequestError(
            "owner_token goes with replaces, the id of the set to scrap.", field="owner_token"
        )
    seed = cast_from(wish.seed, table)

    def draft() -> Draft[Roll]:
        seat = seat_at(ledger, caller, table)
        player = seat.member if seat and not seat.is_game_master else None
        context, hidden, attempt = wish.context, wish.hidden, 1
        if wish.replaces is None:
            order = _order_under_locks(wish, seat)
            last = player and player.value.character
            scrapped = _standing_roll(ledger, last) if last else None
        else:
            scrapped, before = _scrappable(ledger, wish.replaces, wish.owner_token, seat)
            order = wish.order_within(
                asdict(before.request), InvalidRequestError, "a replacement keeps the request"
            )
            context = before.context if context is None else context
            hidden = scrapped.value.stub is not None if hidden is None else hidden
            attempt = before.attempt + 1
        if seat and player:
            attempt = _next_attempt(seat)

        replaces = scrapped.value.id if scrapped else None
        claims = roll_order(ledger, order, seed, context or {}, attempt, replaces)
        roll, changes = enter(ledger, claims, seat, bool(hidden), reading=order.reading)
        if scrapped:
            changes.append(scrapped.changed(ledger.keep_for, superseded_by=roll.id))
        if player:
            changes.append(player.changed(attempts=attempt, character=roll.id))
        return roll, changes

    return ledger.commit(caller, draft, table)


def take_compensation(
    ledger: Ledger, caller: Caller, character_id: str, wish: CompensationInput
) -> Roll:
    table = _table_of_parent(character_id, wish.table)

    def draft() -> Draft[Roll]:
        seat = seat_at(ledger, caller, table)
        approved_by: Approver | None = "caller" if wish.gm_approved else None
        if seat and wish.gm_approved:
            seat.require_game_master("approve compensation")
            approved_by = "game_master"
        record, parent = _character(ledger, character_id, seat)
        if approved_by != "game_master":
            _require_owner(record.value, parent, wish.owner_token, seat)
        _require_open(record.value)

        to, second = read_choice(parent.result, wish.to, wish.second)
        offer = parent.result.compensation
        if offer and offer.needs_gm_approval and approved_by is None:
            raise ApprovalNeededError(
                "A non-human takes compensation only with the game master's approval: "
                + ("they send this with" if seat else "once you have it, send")
                + " gm_approved set to true.",
                field="gm_approved",
            )
        context = parent.context if wish.context is None else wish.context
        claims = CompensationClaims(
            request=CompensationRequest(parent.request, to, second),
            result=compensate(reorder_character(parent.request).sheet, parent.result, to, second),
            attempt=parent.attempt,
            parent=character_id,
            approved_by=approved_by,
            **common_claims(ledger, Cast(parent.seed, parent.origin, parent.ticket), context),
        )
        roll, changes = enter(ledger, claims, seat, hidden=record.value.stub is not None)
        return roll, [*changes, record.changed(ledger.keep_for, superseded_by=roll.id)]

    return ledger.commit(caller, draft, table)


def _table_of_parent(parent_id: str, named: str | None) -> str | None:
    table = table_of(parent_id)
    if named not in (None, table):
        raise InvalidRequestError(
            "table: a follow-up stays where its character was rolled. Leave it out.", field="table"
        )
    return table


def _order_under_locks(wish: CharacterInput, seat: Seat | None) -> CharacterOrder:
    if seat is None:
        return wish.order()
    locks = asdict(seat.table.locks)
    del locks["max_attempts"]
    locked = {field: value for field, value in locks.items() if value is not None}
    return wish.order_within(locked, TableLockError, "the game master has locked this at the table")


def _next_attempt(seat: Seat) -> int:
    used, most = seat.member.value.attempts, seat.table.locks.max_attempts
    if most is not None and used >= most:
        raise ConflictError(
            f"You have used all {most} attempts at this table. The game master can reset them."
        )
    return used + 1


def _standing_roll(ledger: Ledger, character_id: str) -> Snapshot[Record]:
    """A character's own record, or that of its compensation if it took one."""
    record = find_record(ledger.store, character_id)
    follow_up = record.value.superseded_by
    return find_record(ledger.store, follow_up) if follow_up else record


def _scrappable(
    ledger: Ledger, character_id: str, owner_token: str | None, seat: Seat | None
) -> tuple[Snapshot[Record], CharacterClaims]:
    record, claims = _character(ledger, character_id, seat)
    _require_owner(record.value, claims, owner_token, seat)
    _require_open(record.value)
    if claims.ticket:
        raise ConflictError("A ticket has one outcome. Ask for a new ticket to roll again.")
    return record, claims


def _character(
    ledger: Ledger, character_id: str, seat: Seat | None
) -> tuple[Snapshot[Record], CharacterClaims]:
    record = find_record(ledger.store, character_id)
    if record.value.stub_for(seat):
        raise ForbiddenError("Only the game master may follow up a hidden roll.")
    claims = record.value.claims()
    if isinstance(claims, CompensationClaims):
        raise ConflictError("This is a character's compensation, which has no follow-up.")
    if not isinstance(claims, CharacterClaims):
        raise NotFoundError("This is the id of a roll of dice, not of a character.")
    return record, claims


def _require_owner(
    record: Record, claims: CharacterClaims, owner_token: str | None, seat: Seat | None
) -> None:
    if owner_token is None:
        raise TokenMissingError(
            "Send the owner_token that came with the character.", field="owner_token"
        )
    if not matches(owner_token, record.owner_hash):
        raise ForbiddenError("This is not the character's owner_token.", field="owner_token")
    if seat and claims.table and claims.table.player != seat.member.value.name:
        raise ForbiddenError("This character belongs to another member of the table.")


def _require_open(record: Record) -> None:
    if record.superseded_by:
        raise ConflictError(
            f"This character has had its one follow-up, the roll {record.superseded_by}."
        )
