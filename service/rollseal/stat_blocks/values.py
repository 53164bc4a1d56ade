"""One attribute's value: dice, a fixed number, or none."""

from functools import lru_cache

from msgspec import Struct

from rollseal.errors import StatBlockError
from rollseal.stat_blocks.text import pattern, plain_characters, quoted

MAX_LENGTH = 100
MAX_COUNT = 100
MAX_SIDES = 1000
MAX_MULTIPLIER = 10_000
MAX_STATIC = 1_000_000

DICE = r"(?:(?<![0-9])[0-9]++\ ?)?d(?:(?<![a-w]d)\ )?[0-9]++"  # but not the end of "and 12"
OPERATOR = r"(?:[-+x*]|plus|minus|times)"
NONE = r"(?:n\ ?/\ ?a|n\.a\.?|na|none|nil|null|not\s++applicable)(?![a-z])"
_ATOM = rf"(?:{DICE}|[0-9]{{1,3}}(?:,[0-9]{{3}})++(?![0-9d])|[0-9]++)"
_TERM = rf"(?:{_ATOM}|\(\s*+{_ATOM}(?:\s*+{OPERATOR}\s*+{_ATOM})*+\s*+\))"
# Any arithmetic at all, so that a sum which cannot be rolled is refused whole, not read in part.
SUM = rf"(?>{_TERM}(?:\s*+{OPERATOR}\s*+{_TERM})*+)"

_SYMBOLS = {"plus": "+", "minus": "-", "times": "x", "*": "x", ",": ""}
_POOL = r"(?P<count>\d*)d(?P<sides>\d+)"
_FORMS = (
    rf"\(?\(?{_POOL}\)?(?:x(?P<times>\d+))?\)?(?P<static>[-+]\d+)?\)?",
    rf"(?P<static>\d+)\+\(?{_POOL}\)?(?:x(?P<times>\d+))?\)?",
    rf"(?P<times>\d+)x\(?{_POOL}(?:\)|\)?(?P<static>[-+]\d+))?",
    rf"\({_POOL}(?P<multiplied>[-+]\d+)\)x(?P<times>\d+)",
)
_EXPECTED = "write dice such as 3d6, 2d6+6 or 1d4x10+20, a fixed number, or N/A"


class AttributeDice(Struct, frozen=True):
    """`count` dice of `sides` sides, times `multiplier`, plus `static`. No dice: a fixed score."""

    count: int
    sides: int
    multiplier: int = 1
    static: int = 0

    def __str__(self) -> str:
        if not self.count:
            return str(self.static)
        times = f"x{self.multiplier}" if self.multiplier != 1 else ""
        plus = f"{self.static:+}" if self.static else ""
        return f"{self.count}d{self.sides}{times}{plus}"


@lru_cache(maxsize=1024)
def read_dice(text: str) -> AttributeDice | None:
    """The whole of `text` as a value; None if it says that there is no such attribute."""
    if len(text) > MAX_LENGTH:
        raise StatBlockError(f"{quoted(text)} is over {MAX_LENGTH} characters; {_EXPECTED}.")
    plain = plain_characters(text).strip().lower()
    if pattern(rf"{NONE}|-+").fullmatch(plain):
        return None
    if not pattern(rf"-?{SUM}").fullmatch(plain):
        raise StatBlockError(f"{quoted(text)} cannot be read; {_EXPECTED}.")
    compact = "".join(plain.split())
    for spelling, symbol in _SYMBOLS.items():
        compact = compact.replace(spelling, symbol)
    dice = _parsed(compact)
    if dice is None:
        raise StatBlockError(f"{quoted(text)} {_fault(compact)}.")
    _require_limits(dice, text, rolled="d" in compact)
    return dice


def _parsed(compact: str) -> AttributeDice | None:
    if pattern(r"-?\d+|\(\d+\)").fullmatch(compact):
        return AttributeDice(0, 0, static=int(compact.strip("()")))
    for form in _FORMS:
        if match := pattern(form).fullmatch(compact):
            parts = {part: int(digits) for part, digits in match.groupdict().items() if digits}
            times = parts.get("times", 1)
            static = parts.get("static", 0) + parts.get("multiplied", 0) * times
            return AttributeDice(parts.get("count", 1), parts["sides"], times, static)
    return None


def _fault(compact: str) -> str:
    if compact.count("d") > 1:
        return "has more than one set of dice; an attribute takes one, such as 2d6+6"
    if "d" not in compact:
        return f"is a range or a sum with no dice; {_EXPECTED}"
    if pattern(r"[-+]\d+x").search(compact):
        return "does not show what is multiplied; write it like 2d6x10+6 or (2d6+6)x10"
    return f"cannot be read; {_EXPECTED}"


def _require_limits(dice: AttributeDice, text: str, *, rolled: bool) -> None:
    limits = [("a bonus" if rolled else "a fixed score", dice.static, -MAX_STATIC, MAX_STATIC)]
    if rolled:
        limits += [
            ("the number of dice", dice.count, 1, MAX_COUNT),
            ("the number of sides", dice.sides, 2, MAX_SIDES),
            ("a multiplier", dice.multiplier, 1, MAX_MULTIPLIER),
        ]
    for part, number, least, most in limits:
        if not least <= number <= most:
            raise StatBlockError(
                f"{quoted(text)} is out of range; {part} must be from {least:,} to {most:,}."
            )
