"""From dice to a draft: roll an order, sign its claims, and enter it, loose or in a table's log."""

import time
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from rollseal.dice.engine import ENGINE
from rollseal.dice.stream import Stream, fresh_seed
from rollseal.errors import InvalidRequestError
from rollseal.ledger.ledger import Draft, Ledger
from rollseal.ledger.rolls.answers import Roll
from rollseal.ledger.rolls.records import Record, answer_for, new_table_roll_id, record_key
from rollseal.ledger.tables.seats import Seat
from rollseal.ledger.tokens import new_id, new_token
from rollseal.receipts.claims import (
    FORMAT,
    CharacterClaims,
    Claims,
    Context,
    Origin,
    RollClaims,
    StubClaims,
    TableLink,
    TicketLink,
)
from rollseal.receipts.encoding import sha256_hex
from rollseal.rules.orders import CharacterOrder, Order
from rollseal.store import Change
from rollseal.store.snapshot import encode


class Cast(Struct, frozen=True):
    """A seed, and how it came about. It is chosen once, however often a draft is made again."""

    seed: str
    origin: Origin
    ticket: TicketLink | None = None


def cast_from(seed: str | None, table: str | None = None) -> Cast:
    if seed is None:
        return Cast(fresh_seed(), "server")
    if table is not None:
        raise InvalidRequestError(
            "At a table the server chooses the seed. Leave it out.", field="seed"
        )
    return Cast(seed, "caller")


def common_claims(ledger: Ledger, cast: Cast, context: Context) -> dict[str, Any]:
    return {
        "v": FORMAT,
        "engine": ENGINE,
        "iss": ledger.issuer,
        "iat": int(time.time()),
        "jti": new_id(),
        "origin": cast.origin,
        "seed": cast.seed,
        "ticket": cast.ticket,
        "context": context,
    }


def roll_order(
    ledger: Ledger,
    order: Order,
    cast: Cast,
    context: Context,
    attempt: int = 1,
    replaces: str | None = None,
) -> RollClaims | CharacterClaims:
    common, dice = common_claims(ledger, cast, context), Stream(cast.seed)
    if isinstance(order, CharacterOrder):
        result = order.roll(dice)
        return CharacterClaims(
            request=order.request, result=result, attempt=attempt, replaces=replaces, **common
        )
    return RollClaims(request=order.request, result=order.roll(dice), **common)


def enter(
    ledger: Ledger,
    claims: Claims,
    seat: Seat | None = None,
    hidden: bool = False,
    **only_once: object,
) -> Draft[Roll]:
    """`only_once` is for the first answer alone, and is not stored."""
    if hidden:
        if seat is None:
            raise InvalidRequestError("Only a roll at a table can be hidden.", field="hidden")
        seat.require_game_master("hide a roll")
    if seat:
        claims = _linked(claims, seat)
    receipt = ledger.sign(claims)

    owner_hash = None
    if isinstance(claims, CharacterClaims):
        only_once["owner_token"] = owner_token = new_token()
        owner_hash = sha256_hex(owner_token)
    stub = _stub(ledger, claims, claims.table, receipt) if claims.table and hidden else None
    record = Record(claims.jti, receipt, owner_hash, stub)

    group, name = record_key(record.id)
    text = encode(record)
    changes = [Change(group, {name: text}, keep_for=ledger.keep_for)]
    if seat:
        head = seat.head.value
        advanced = seat.head.changed(
            length=head.length + 1,
            last_hash=sha256_hex(receipt),
            largest=max(head.largest, len(text)),
        )
        changes += [advanced, seat.member.unchanged()]
    return answer_for(record, claims, **only_once), changes


def _linked(claims: Claims, seat: Seat) -> Claims:
    head = seat.head.value
    link = TableLink(seat.table_id, head.length + 1, seat.member.value.name, head.last_hash)
    return replace(claims, jti=new_table_roll_id(link.id, link.sequence), table=link)


def _stub(ledger: Ledger, claims: Claims, link: TableLink, receipt: str) -> str:
    stub = StubClaims(
        v=FORMAT,
        iss=claims.iss,
        iat=claims.iat,
        table=link.id,
        sequence=link.sequence,
        previous=link.previous,
        receipt_hash=sha256_hex(receipt),
    )
    return ledger.sign(stub)
