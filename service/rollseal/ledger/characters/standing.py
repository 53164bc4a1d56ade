"""A character as it stands now, after any follow-up."""

from typing import Literal

from msgspec.structs import replace

from rollseal.errors import NotFoundError
from rollseal.ledger.ledger import Caller, Ledger
from rollseal.ledger.rolls.answers import Character, CharacterRoll, CompensationRoll, HiddenRoll
from rollseal.ledger.rolls.dice import look_up
from rollseal.ledger.rolls.records import find_record
from rollseal.receipts.claims import CompensationClaims


def character_now(ledger: Ledger, caller: Caller, character_id: str) -> Character | HiddenRoll:
    roll = look_up(ledger, caller, character_id)
    if isinstance(roll, CompensationRoll):
        roll = look_up(ledger, caller, roll.parent)
    if isinstance(roll, HiddenRoll):
        return roll
    if not isinstance(roll, CharacterRoll):
        raise NotFoundError("This is the id of a roll of dice, not of a character.")

    follow_up = look_up(ledger, caller, roll.superseded_by) if roll.superseded_by else None
    # A hidden compensation hides how the character stands; a hidden replacement does not.
    if isinstance(follow_up, HiddenRoll) and _is_compensated(ledger, roll):
        return follow_up
    status: Literal["open", "compensated", "scrapped"] = "scrapped" if follow_up else "open"
    result, perception, receipts = roll.result, 0, [roll.receipt]
    if isinstance(follow_up, CompensationRoll):
        status = "scrapped" if follow_up.superseded_by else "compensated"
        final = follow_up.result
        result = replace(result, attributes=final.attributes, compensation=None, text=final.text)
        perception = final.perception
        receipts.append(follow_up.receipt)
    return Character(
        id=roll.id,
        status=status,
        origin=roll.origin,
        seed=roll.seed,
        attempt=roll.attempt,
        request=roll.request,
        result=result,
        perception=perception,
        superseded_by=roll.superseded_by,
        receipts=tuple(receipts),
    )


def _is_compensated(ledger: Ledger, roll: CharacterRoll) -> bool:
    follow_up = find_record(ledger.store, roll.superseded_by or "").value
    return isinstance(follow_up.claims(), CompensationClaims)
