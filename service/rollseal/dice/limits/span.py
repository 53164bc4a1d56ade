from msgspec import Struct

from rollseal.dice.tree import Number

# Stored rolls must replay, so these may rise but never fall.
MAX_DICE = 10_000
MAX_WORK = 60_000
MAX_TOTAL = 2**53


class Span(Struct, frozen=True, gc=False):
    """Bounds that hold every value of a node, though it need not reach them."""

    low: Number
    high: Number
    whole: bool

    @classmethod
    def of(cls, *numbers: Number) -> "Span":
        if len(numbers) == 1:
            return cls(numbers[0], numbers[0], numbers[0].denominator == 1)
        return cls(min(numbers), max(numbers), all(each.denominator == 1 for each in numbers))

    def __or__(self, other: "Span") -> "Span":
        return Span(
            min(self.low, other.low), max(self.high, other.high), self.whole and other.whole
        )


class LimitError(Exception):
    """Why a tree cannot be rolled. `node` is the innermost part that is to blame."""

    def __init__(self, reason: str, *, too_much: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.too_much = too_much
        self.node: object = None


def too_much_work() -> LimitError:
    reason = f"The roll can take more than {MAX_WORK:,} steps; use fewer dice or modifiers"
    return LimitError(reason, too_much=True)


def too_large() -> LimitError:
    reason = "A value here can pass 2^53, the largest that every JSON reader keeps exact"
    return LimitError(reason, too_much=True)
