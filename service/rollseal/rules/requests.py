"""What was asked for, normalised and complete. With a seed, a request decides its result."""

from msgspec import Struct

from rollseal.rules.options import Options
from rollseal.rules.ruleset import RuleSet

Variables = dict[str, int | float | str]


class RollRequest(Struct, frozen=True):
    """Dice in notation. A null `dialect` reads only what has one meaning."""

    notation: str
    dialect: str | None
    variables: Variables


class CharacterRequest(Struct, frozen=True):
    """A character. `ruleset` is a built-in one's name, or the caller's own rule set, whole."""

    ruleset: str | RuleSet
    version: int
    attributes: dict[str, str | None]
    options: Options


class CompensationRequest(Struct, frozen=True):
    """The request of the character, and where its player put the bonuses."""

    character: CharacterRequest
    to: str
    second: str | None


Request = RollRequest | CharacterRequest | CompensationRequest
