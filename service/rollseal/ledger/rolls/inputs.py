"""What a caller asks to have rolled, before a table's locks or an earlier roll complete it."""

from collections.abc import Mapping
from typing import Any, Self

from msgspec import Struct

from rollseal.errors import InvalidRequestError
from rollseal.receipts.claims import Context
from rollseal.rules.options import Options
from rollseal.rules.orders import (
    CharacterOrder,
    DiceOrder,
    order_character,
    order_dice,
    read_ruleset,
)
from rollseal.rules.requests import Variables

Rules = Mapping[str, Any]  # the arguments of `order_character`

_UNSAID: tuple[object, ...] = (None, {}, Options())


class TableInput(Struct, frozen=True, kw_only=True):
    """Where and how a roll is made. All of it is left out away from a table."""

    table: str | None = None
    hidden: bool | None = None
    nonce: str | None = None
    commitment: str | None = None
    for_player: str | None = None

    def require_loose(self) -> None:
        if self.hidden:
            raise InvalidRequestError("Only a roll at a table can be hidden.", field="hidden")
        if self.nonce or self.commitment:
            raise InvalidRequestError(
                "A nonce and a commitment go with a table. Away from one, use a ticket.",
                field="nonce" if self.nonce else "commitment",
            )
        if self.for_player:
            raise InvalidRequestError("Only a roll at a table can be for a player.", field="for")


class RollInput(TableInput, frozen=True, kw_only=True):
    seed: str | None = None
    context: Context | None = None


class DiceInput(RollInput, frozen=True, kw_only=True):
    notation: str
    dialect: str | None = None
    variables: Variables | None = None

    def order(self) -> DiceOrder:
        return order_dice(self.notation, self.dialect, self.variables)


class CharacterInput(RollInput, frozen=True, kw_only=True):
    rules: Rules = {}
    race: str | None = None
    replaces: str | None = None
    owner_token: str | None = None

    @classmethod
    def of(cls, body: Mapping[str, Any]) -> Self:
        """Whatever is no field of this class is one of the rules."""
        own = {name: body[name] for name in body.keys() & cls.__struct_fields__}
        return cls(rules=said({name: body[name] for name in body.keys() - own}), **own)

    def order(self) -> CharacterOrder:
        return order_character(**self.rules)

    def order_within(
        self, fixed: Rules, refusal: type[InvalidRequestError], why: str
    ) -> CharacterOrder:
        """What the caller left out comes from `fixed`, and what they gave must agree."""
        given = self.rules
        # The rule set goes first, or a fixed option might be refused as foreign to it.
        if "ruleset" in given.keys() & fixed.keys() and (
            read_ruleset(given["ruleset"]) != read_ruleset(fixed["ruleset"])
        ):
            raise _differs("ruleset", refusal, why)
        race = {"attributes": None} if "stat_block" in given else {}
        order = order_character(**{**fixed, **race, **given})
        agreed = order_character(**fixed).request  # with today's defaults, as `order` has them
        for field in fixed:
            if field != "ruleset" and getattr(order.request, field) != getattr(agreed, field):
                raise _differs("stat_block" if field in race else field, refusal, why)
        return order


class BatchInput(TableInput, frozen=True, kw_only=True):
    requests: list[DiceInput | CharacterInput]


class CompensationInput(Struct, frozen=True, kw_only=True):
    to: str
    second: str | None = None
    gm_approved: bool | None = None
    owner_token: str | None = None
    context: Context | None = None
    table: str | None = None
    for_player: str | None = None


def said(rules: Rules) -> Rules:
    return {field: value for field, value in rules.items() if value not in _UNSAID}


def _differs(field: str, refusal: type[InvalidRequestError], why: str) -> InvalidRequestError:
    return refusal(f"{field}: {why}. Leave it out, or send the same.", field=field)
