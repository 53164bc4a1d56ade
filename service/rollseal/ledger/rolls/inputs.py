"""What a caller asks to have rolled, before a table's locks or an earlier roll complete it."""

from collections.abc import Mapping
from typing import Any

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
from rollseal.rules.race import RaceAsWritten
from rollseal.rules.requests import Variables
from rollseal.rules.ruleset import RuleSet

_RULES_FIELDS = ("ruleset", "version", "attributes", "stat_block", "options")


class Input(Struct, frozen=True, kw_only=True):
    seed: str | None = None
    context: Context | None = None
    table: str | None = None
    hidden: bool | None = None


class DiceInput(Input, frozen=True, kw_only=True):
    notation: str
    dialect: str | None = None
    variables: Variables | None = None

    def order(self) -> DiceOrder:
        return order_dice(self.notation, self.dialect, self.variables)


class CharacterInput(Input, frozen=True, kw_only=True):
    ruleset: str | RuleSet | None = None
    version: int | None = None
    attributes: RaceAsWritten | None = None
    stat_block: str | None = None
    options: Options | None = None
    replaces: str | None = None
    owner_token: str | None = None

    def order(self) -> CharacterOrder:
        return order_character(**self._given())

    def order_within(
        self, fixed: Mapping[str, Any], refusal: type[InvalidRequestError], why: str
    ) -> CharacterOrder:
        """What the wish leaves out comes from `fixed`, and what it gives must agree."""
        given = self._given()
        # The rule set goes first, or a fixed option might be refused as foreign to it.
        if "ruleset" in given.keys() & fixed.keys() and (
            read_ruleset(given["ruleset"]) != read_ruleset(fixed["ruleset"])
        ):
            raise _differs("ruleset", refusal, why)
        race = {"attributes": None} if "stat_block" in given else {}
        order = order_character(**{**fixed, **race, **given})
        for field, value in fixed.items():
            if field != "ruleset" and getattr(order.request, field) != value:
                raise _differs("stat_block" if race and field in race else field, refusal, why)
        return order

    def _given(self) -> dict[str, Any]:
        values = ((field, getattr(self, field)) for field in _RULES_FIELDS)
        return {field: value for field, value in values if value not in _UNSAID}


class CompensationInput(Struct, frozen=True, kw_only=True):
    to: str
    second: str | None = None
    gm_approved: bool | None = None
    owner_token: str | None = None
    context: Context | None = None
    table: str | None = None


_UNSAID: tuple[object, ...] = (None, {}, Options())


def _differs(field: str, refusal: type[InvalidRequestError], why: str) -> InvalidRequestError:
    return refusal(f"{field}: {why}. Leave it out, or send the same.", field=field)
