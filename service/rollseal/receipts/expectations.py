"""What a verifier expects of a receipt, beyond its being genuine."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import msgspec
from msgspec import Struct

from rollseal.errors import InvalidRequestError
from rollseal.receipts.claims import Claims, Context, RollClaims
from rollseal.receipts.names import name_key
from rollseal.rules.orders import (
    CharacterOrder,
    DiceOrder,
    Order,
    order_character,
    order_dice,
    read_ruleset,
    reading_has_changed,
    reorder_dice,
    with_todays_defaults,
)
from rollseal.rules.requests import CharacterRequest, CompensationRequest, RollRequest
from rollseal.rules.typed_data import shaped, unknown_field

Expectation = Literal[
    "table", "ticket", "player", "request", "context", "fair", "final", "standing"
]

_DICE_FIELDS = ("notation", "dialect", "variables")
_CHARACTER_FIELDS = ("ruleset", "version", "attributes", "stat_block", "options")


class Expectations(Struct, frozen=True, forbid_unknown_fields=True):
    """What a receipt must be to be `accepted`.

    `table` and `ticket` are ids, and `player` is a name. `request` is a body for dice or for a
    character, which must mean the same as the receipt's. `context` holds pairs that the receipt's
    must have. `fair` asks for a ticket's roll or a fair one. Unless sent as false, a character
    must be `standing`, that is, not superseded, and with `table` it must be `final` too.
    """

    table: str | None = None
    ticket: str | None = None
    player: str | None = None
    request: dict[str, Any] | None = None
    context: Context | None = None
    fair: bool | None = None
    final: bool | None = None
    standing: bool | None = None


class Expected(Struct, frozen=True):
    """Expectations that make sense, with their request read."""

    given: Expectations
    order: Order | None

    def unmet_by(self, claims: Claims, *, standing: bool, final: bool) -> Iterator[Expectation]:
        given, link, is_dice = self.given, claims.table, isinstance(claims, RollClaims)
        must_be_final = given.table is not None if given.final is None else given.final
        holds: dict[Expectation, object] = {
            "table": given.table in (None, link and link.id),
            "ticket": given.ticket in (None, claims.ticket and claims.ticket.id),
            "player": given.player is None
            or (link and name_key(link.owner or link.player) == name_key(given.player)),
            "request": self.order is None or _means_the_same(self.order, claims),
            "context": _has_pairs(claims.context, given.context or {}),
            "fair": not given.fair or claims.fair or claims.ticket,
            "final": not must_be_final or is_dice or final,
            "standing": given.standing is False or is_dice or standing,
        }
        return (name for name, held in holds.items() if not held)


def read_expectations(data: object) -> Expected:
    given = shaped(data, Expectations, "expect")
    for name, value in data.items() if isinstance(data, Mapping) else ():
        if value is None:
            # Most often a look-up that failed, which must not pass for "anyone will do".
            raise _refusal(name, "Give a value, or leave it out.")
    if given.table is None and given.ticket is None:
        for name in ("player", "fair", "final"):
            if getattr(given, name) not in (None, False):
                raise _refusal(name, "Anyone can make a table, so name your table or ticket too.")
    try:
        return Expected(given, None if given.request is None else _order_of(given.request))
    except InvalidRequestError as error:
        raise error.within("expect.request") from None


def _order_of(body: dict[str, Any]) -> Order:
    given = {name: value for name, value in body.items() if value is not None}
    is_dice = not given.keys().isdisjoint(_DICE_FIELDS)
    for name in given:
        if name not in (_DICE_FIELDS if is_dice else _CHARACTER_FIELDS):
            raise unknown_field(name, _DICE_FIELDS + (() if is_dice else _CHARACTER_FIELDS))
    if is_dice:
        asked = shaped({"dialect": None, "variables": {}} | given, RollRequest, "request")
        return order_dice(asked.notation, asked.dialect, asked.variables)
    if "version" in given:
        shaped(given["version"], int, "version")
    return order_character(**given)


def _means_the_same(order: Order, claims: Claims) -> bool:
    signed = claims.request
    if isinstance(signed, CompensationRequest):
        signed = signed.character
    try:
        if isinstance(order, DiceOrder) and isinstance(signed, RollRequest):
            return order.request == signed or (
                not reading_has_changed(signed, claims.engine)
                and order.expression.root == reorder_dice(signed).expression.root
            )
        if isinstance(order, CharacterOrder) and isinstance(signed, CharacterRequest):
            return _rules_of(order.request) == _rules_of(with_todays_defaults(signed))
    except InvalidRequestError:  # an earlier engine's request, which today's refuses
        pass
    return False


def _rules_of(request: CharacterRequest) -> object:
    """A built-in rule set is the same by its name as written out."""
    return read_ruleset(request.ruleset, request.version), request.attributes, request.options


def _has_pairs(context: Context, pairs: Context) -> bool:
    return all(
        name in context and _as_json(context[name]) == _as_json(value)
        for name, value in pairs.items()
    )


def _as_json(value: object) -> bytes:
    """In Python, true would equal 1."""
    return msgspec.json.encode(value, order="sorted")


def _refusal(name: str, advice: str) -> InvalidRequestError:
    return InvalidRequestError(f"expect.{name}: {advice}", field=f"expect.{name}")
