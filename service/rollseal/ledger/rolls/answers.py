"""Rolls as callers are shown them. Each is read off its receipt, so the two cannot disagree."""

from typing import Literal

from msgspec import Struct

from rollseal.dice.result import RollResult
from rollseal.receipts.claims import (
    Approver,
    Context,
    Fair,
    Origin,
    TableLink,
    TicketLink,
)
from rollseal.rules.requests import CharacterRequest, CompensationRequest, RollRequest
from rollseal.rules.result import CharacterResult, CompensationResult
from rollseal.stat_blocks import StatBlockReading


class SignedRoll(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    id: str
    origin: Origin
    seed: str
    created: int
    context: Context
    superseded_by: str | None
    receipt: str
    packed: str
    ticket: TicketLink | None = None
    table: TableLink | None = None
    sequence: int | None = None
    fair: Fair | None = None
    hidden: bool = False


class DiceRoll(SignedRoll, frozen=True, kw_only=True, tag="roll"):
    """A roll of dice. `created` is in Unix seconds; `sequence` is its number at a table.

    `packed` is the receipt in fewer characters, for a link or a QR code.
    """

    request: RollRequest
    result: RollResult


class CharacterRoll(SignedRoll, frozen=True, kw_only=True, tag="character"):
    """A rolled character. `superseded_by` is the roll that scrapped or compensated it.

    `owner_token` comes only in the first answer. Keep it: away from a table, compensation and
    scrapping need it. `final` is present once the game master has accepted the character.
    """

    request: CharacterRequest
    result: CharacterResult
    attempt: int
    replaces: str | None = None
    owner_token: str | None = None
    reading: StatBlockReading | None = None
    final: bool = False


class CompensationRoll(SignedRoll, frozen=True, kw_only=True, tag="compensation"):
    """The compensation taken by the character `parent`, with the final attributes."""

    request: CompensationRequest
    result: CompensationResult
    attempt: int
    parent: str
    approved_by: Approver | None = None
    reading: StatBlockReading | None = None
    final: bool = False


class HiddenRoll(Struct, frozen=True, omit_defaults=True, tag_field="kind", tag="hidden"):
    """What others see of a hidden roll: a signed stub that holds its place in the chain."""

    sequence: int
    stub: str
    player: str | None = None
    owner: str | None = None
    fair: Fair | None = None


Roll = DiceRoll | CharacterRoll | CompensationRoll
ShownRoll = Roll | HiddenRoll


class Batch(Struct, frozen=True):
    """The rolls, in the order asked for."""

    rolls: tuple[DiceRoll | CharacterRoll, ...]


class Character(
    Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind", tag="character"
):
    """A character as it stands now: `result` includes any compensation that was taken.

    `receipts` holds the character's, then the compensation's. `superseded_by` is its follow-up.
    """

    id: str
    status: Literal["open", "compensated", "scrapped"]
    origin: Origin
    seed: str
    attempt: int
    request: CharacterRequest
    result: CharacterResult
    perception: int
    superseded_by: str | None
    final: bool
    receipts: tuple[str, ...]
    table: TableLink | None = None
    reading: StatBlockReading | None = None
