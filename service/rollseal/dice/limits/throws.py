"""The limits on one term of dice."""

from functools import lru_cache

from rollseal.dice.limits.pools import Bounded, PoolBounds
from rollseal.dice.limits.span import MAX_TOTAL, LimitError, Span, too_large
from rollseal.dice.selection import faces_of
from rollseal.dice.stream import MAX_SIDES
from rollseal.dice.tree import DieKind, Modifier


# Notations vary without end, but their terms are mostly the same few.
@lru_cache(maxsize=128)
def bound_throw(
    count: Span, sides: Span, kind: DieKind, modifiers: tuple[Modifier, ...], allows_d0: bool
) -> Bounded:
    if not (count.whole and sides.whole):
        raise LimitError("Dice and sides come in whole numbers; round with floor() or ceil()")
    if count.low < 0:
        raise LimitError("The number of dice can be below zero")
    if sides.low < (1 if count.high and not allows_d0 else 0):
        raise LimitError("A die needs at least one side")
    if sides.high > MAX_SIDES:
        raise LimitError(f"A die has at most {MAX_SIDES:,} sides", too_much=True)
    sizes = range(int(sides.low), int(sides.high) + 1)
    values = Span(faces_of(kind, sizes[0])[0], faces_of(kind, sizes[-1])[-1], True)
    pool = PoolBounds(int(count.low), int(count.high), values, kind, sizes).after(modifiers)
    if pool.values.high > MAX_TOTAL:
        raise too_large()
    return pool
