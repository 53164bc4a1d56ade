"""The limits on one term of dice."""

from functools import lru_cache

from rollseal.dice.limits.pools import Bounded, PoolBounds
from rollseal.dice.limits.span import MAX_TOTAL, LimitError, Span, too_large
from rollseal.dice.selection import faces_of
from rollseal.dice.stream import MAX_SIDES
from rollseal.dice.tree import Throw


# Notations vary without end, but their terms are mostly the same few.
@lru_cache(maxsize=256)
def bound_fixed_throw(throw: Throw, count: int, sides: int) -> Bounded:
    return bound_throw(throw, Span.of(count), Span.of(sides))


def bound_throw(throw: Throw, count: Span, sides: Span) -> Bounded:
    kind = throw.kind
    if not (count.whole and sides.whole):
        raise LimitError("Dice and sides come in whole numbers; round with floor() or ceil()")
    if count.low < 0:
        raise LimitError("The number of dice can be below zero")
    if sides.low < (1 if count.high and not throw.allows_d0 else 0):
        raise LimitError("A die needs at least one side")
    if sides.high > MAX_SIDES:
        raise LimitError(f"A die has at most {MAX_SIDES:,} sides", too_much=True)
    sizes = range(int(sides.low), int(sides.high) + 1)
    values = Span(faces_of(kind, sizes[0])[0], faces_of(kind, sizes[-1])[-1], True)
    pool = PoolBounds(int(count.low), int(count.high), values, kind, sizes).after(throw.modifiers)
    if pool.values.high > MAX_TOTAL:
        raise too_large()
    return pool
