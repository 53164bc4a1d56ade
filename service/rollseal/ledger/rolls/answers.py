"""Rolls as callers are shown them. Each is read off its receipt, so the two cannot disagree."""

from typing import Literal

from msgspec import Struct

from rollseal.dice.result import RollResult
from rollseal.receipts.claims import Approver, Context, Origin, TableLink, TicketLink
from rollseal.rules.requests import CharacterRequest, CompensationRequest, RollRequest
from rollseal.rules.result import CharacterResult, CompensationResult
from rollseal.stat_blocks import StatBlockReading


class Answer(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    id: str
    origin: Origin
    seed: str
    created: int
    context: Context
    superseded_by: str | None
    receipt: str
    ticket: TicketLink | None = None
    table: TableLink | None = None
    sequence: int | None = None
    hidden: bool = False


class DiceRoll(Answer, frozen=True, kw_only=True, tag="roll"):
    """A roll of dice. `created` is in Unix seconds; `sequence` is its number at a table."""

    request: RollRequest
    result: RollResult


class CharacterRoll(Answer, frozen=True, kw_only=True, tag="character"):
    """A rolled character. `superseded_by` is the roll that scrapped or compensated it.

    `owner_token` and `reading` come only in the first answer. Keep the token: compensation and
    scrapping need it.
    """

    request: CharacterRequest
    result: CharacterResult
    attempt: int
    replaces: str | None = None
    owner_token: str | None = None
    reading: StatBlockReading | None = None


class CompensationRoll(Answer, frozen=True, kw_only=True, tag="compensation"):
    """The compensation taken by the character `parent`, with the final attributes."""

    request: CompensationRequest
    result: CompensationResult
    attempt: int
    parent: str
    approved_by: Approver | None = None


class HiddenRoll(Struct, frozen=True, tag_field="kind", tag="hidden"):
    """What players see of a hidden roll: a signed stub that holds its place in the chain."""

    sequence: int
    stub: str


Roll = DiceRoll | CharacterRoll | CompensationRoll
ShownRoll = Roll | HiddenRoll


class Batch(Struct, frozen=True):
    """The rolls, in the order asked for."""

    rolls: tuple[DiceRoll | CharacterRoll, ...]


class Character(Struct, frozen=True, kw_only=True, tag_field="kind", tag="character"):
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
    receipts: tuple[str, ...]
