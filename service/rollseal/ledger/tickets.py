"""Tickets: the server commits to its half of a seed before it learns the other half."""

import time
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from rollseal.dice.stream import fresh_seed
from rollseal.errors import (
    ForbiddenError,
    InvalidRequestError,
    NotFoundError,
    RollsealError,
    TicketExpiredError,
)
from rollseal.ledger.ledger import Caller, Draft, Ledger
from rollseal.ledger.rolls.answers import Roll
from rollseal.ledger.rolls.records import answer_for, find_record
from rollseal.ledger.rolls.signing import Cast, enter, roll_order
from rollseal.ledger.tokens import matches, new_id
from rollseal.receipts.claims import (
    FORMAT,
    AnyTicketClaims,
    CharacterTicketClaims,
    Context,
    RollTicketClaims,
    TicketLink,
)
from rollseal.receipts.encoding import sha256_hex
from rollseal.receipts.jws import TICKETS
from rollseal.rules.orders import CharacterOrder, Order, reorder_character, reorder_dice
from rollseal.rules.requests import CharacterRequest, RollRequest
from rollseal.stat_blocks import StatBlockReading
from rollseal.store import Change, Key
from rollseal.store.snapshot import Snapshot, encode, read_snapshot

DEFAULT_LIFE_SECONDS = 7 * 24 * 60 * 60
_HASHES_OF_NOTHING = (sha256_hex(""), sha256_hex("\n"))  # what an unset shell variable gives


class Ticket(Struct, frozen=True, kw_only=True, tag_field="kind"):
    id: str
    status: Literal["open", "rolled", "expired"]
    commitment: str
    nonce_hash: str
    expires: int
    context: Context
    ticket: str
    roll: str | None
    receipt: str | None


class RollTicket(Ticket, frozen=True, kw_only=True, tag="roll"):
    """A ticket for dice; `ticket` is all of it, signed. Once rolled, `roll` is the roll's id."""

    request: RollRequest


class CharacterTicket(Ticket, frozen=True, kw_only=True, omit_defaults=True, tag="character"):
    """A ticket for a character; `ticket` is all of it, signed. Once rolled, `roll` is its id.

    The `reading` of a stat block comes only in the first answer.
    """

    request: CharacterRequest
    reading: StatBlockReading | None = None


AnyTicket = RollTicket | CharacterTicket


class _Record(Struct, frozen=True):
    ticket: str
    secret: str
    roll_id: str  # fixed now, so that a store restored from backup gives the same id too
    rolled: bool = False


class _AlreadyRolledError(RollsealError):
    """Ends a draft that has nothing to write."""


def issue_ticket(
    ledger: Ledger, caller: Caller, order: Order, nonce_hash: str, context: Context, life: int
) -> AnyTicket:
    if nonce_hash in _HASHES_OF_NOTHING:
        raise InvalidRequestError(
            "nonce_hash: This is the hash of empty text. Make up a random nonce, and hash that.",
            field="nonce_hash",
        )
    secret, now = fresh_seed(), int(time.time())
    kind = CharacterTicketClaims if isinstance(order, CharacterOrder) else RollTicketClaims
    claims = kind(
        v=FORMAT,
        iss=ledger.issuer,
        iat=now,
        exp=now + life,
        jti=new_id(),
        commitment=sha256_hex(secret),
        nonce_hash=nonce_hash,
        context=context,
        request=order.request,  # type: ignore[arg-type]  # `kind` was chosen to match it
    )
    record = _Record(ledger.sign(claims), secret, new_id())
    group, name = _key(claims.jti)
    # It is kept past its expiry, so that it can say that it has expired.
    change = Change(group, {name: encode(record)}, keep_for=life + ledger.keep_for)
    ticket = _shown(record, claims)
    if isinstance(order, CharacterOrder):
        ticket = replace(ticket, reading=order.reading)
    return ledger.commit(caller, lambda: (ticket, [change]))


def roll_ticket(ledger: Ledger, caller: Caller, ticket_id: str, nonce: str) -> tuple[Roll, bool]:
    """The ticket's one roll, and whether this call, or the one that it retries, made it."""

    def draft() -> Draft[Roll]:
        record, issued = _find(ledger, ticket_id)
        _require_nonce(nonce, issued.nonce_hash)
        if record.value.rolled:
            raise _AlreadyRolledError(ticket_id)
        if time.time() >= issued.exp:
            raise TicketExpiredError("This ticket has expired. Ask for a new one.")

        link = TicketLink(issued.jti, issued.commitment, issued.nonce_hash)
        seed = Cast(f"{record.value.secret}:{nonce}", "ticket", link)
        claims = roll_order(ledger, _order_of(issued), seed, issued.context)
        roll, changes = enter(ledger, replace(claims, jti=record.value.roll_id))
        return roll, [*changes, record.changed(ledger.keep_for, rolled=True)]

    try:
        return ledger.commit(caller, draft), True
    except _AlreadyRolledError:
        made = find_record(ledger.store, _find(ledger, ticket_id)[0].value.roll_id).value
        return answer_for(made, made.claims()), False


def look_up_ticket(ledger: Ledger, ticket_id: str) -> AnyTicket:
    record, issued = _find(ledger, ticket_id)
    ticket = _shown(record.value, issued)
    if record.value.rolled:
        roll = find_record(ledger.store, record.value.roll_id).value
        return replace(ticket, status="rolled", roll=roll.id, receipt=roll.receipt)
    return replace(ticket, status="expired") if time.time() >= issued.exp else ticket


def _key(ticket_id: str) -> Key:
    return f"ticket:{ticket_id}", "ticket"


def _find(ledger: Ledger, ticket_id: str) -> tuple[Snapshot[_Record], AnyTicketClaims]:
    record = read_snapshot(ledger.store, _key(ticket_id), _Record)
    if record is None:
        raise NotFoundError("No ticket has this id.")
    return record, TICKETS.trusted(record.value.ticket)


def _require_nonce(nonce: str, nonce_hash: str) -> None:
    if matches(nonce, nonce_hash):
        return
    detail = "This is not the nonce that the ticket was made for."
    if nonce.lower() == nonce_hash:
        detail += " It is the nonce's hash: send the nonce itself."
    elif matches(nonce.strip(), nonce_hash):
        detail += " Send it without the space or line end around it."
    elif matches(nonce + "\n", nonce_hash):
        detail += " It was hashed with a line end, as `echo` adds one: end the nonce with \\n."
    raise ForbiddenError(detail, field="nonce")


def _order_of(issued: AnyTicketClaims) -> Order:
    if isinstance(issued, RollTicketClaims):
        return reorder_dice(issued.request)
    return reorder_character(issued.request)


def _shown(record: _Record, issued: AnyTicketClaims) -> AnyTicket:
    kind = RollTicket if isinstance(issued, RollTicketClaims) else CharacterTicket
    return kind(
        id=issued.jti,
        status="open",
        commitment=issued.commitment,
        nonce_hash=issued.nonce_hash,
        expires=issued.exp,
        context=issued.context,
        request=issued.request,  # type: ignore[arg-type]  # `kind` was chosen to match it
        ticket=record.ticket,
        roll=None,
        receipt=None,
    )
