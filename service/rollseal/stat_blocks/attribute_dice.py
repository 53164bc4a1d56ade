"""What a race gives for one attribute: dice, a fixed number, or nothing."""

from msgspec import Struct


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
