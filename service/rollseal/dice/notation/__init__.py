"""Dice notation, in four dialects, read into one tree. See docs/notation.md."""

from msgspec.structs import replace

from rollseal.dice.notation.dialects import NAMED
from rollseal.dice.notation.message import read_message
from rollseal.dice.notation.recent import Recent
from rollseal.dice.notation.refusal import RefusalError
from rollseal.dice.notation.variables import (
    MAX_LENGTH,
    Substitution,
    Variable,
    Variables,
    variables_in,
)
from rollseal.dice.tree import Expression
from rollseal.errors import InvalidRequestError, NotationError, TooMuchWorkError

__all__ = ["DIALECTS", "MAX_LENGTH", "Variable", "parse", "read_dialect", "variables_in"]

DIALECTS: tuple[str, ...] = tuple(NAMED)

_CHARACTERS_A_STEP = 2

_recent = Recent(read_message)


def parse(
    notation: str, dialect: str | None = None, variables: Variables | None = None
) -> Expression:
    """Reads a notation, and refuses it now if any fall of the dice could not be rolled."""
    if dialect is not None and dialect not in DIALECTS:
        dialect = read_dialect(dialect)
    if not isinstance(notation, str):
        raise NotationError("A notation is text, such as 3d6+2.", field="notation")
    text, substitution = notation, None
    try:
        if len(notation) > MAX_LENGTH:
            reason = f"A notation has at most {MAX_LENGTH:,} characters"
            raise RefusalError(MAX_LENGTH, reason, kind=TooMuchWorkError)
        if "@" in notation or "?" in notation or "&" in notation:
            substitution = Substitution(notation, variables or {})
            text = substitution.run()
        expression = _recent[text, dialect]
    except RefusalError as refusal:
        error = substitution.traced(refusal) if substitution else refusal.for_caller(refusal.at)
        raise error from None
    # A long text takes long to read, however little it rolls.
    steps = (substitution.characters_read if substitution else len(text)) // _CHARACTERS_A_STEP
    if steps <= expression.work:
        return expression
    return replace(expression, work=steps, reading_work=steps - expression.work)


def read_dialect(spelling: object) -> str:
    name = "-".join(str(spelling).lower().replace("_", " ").split())
    if name not in DIALECTS:
        raise InvalidRequestError(f"A dialect is one of {', '.join(DIALECTS)}.", field="dialect")
    return name
