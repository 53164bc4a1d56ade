"""The span of an operation, from the spans of its operands."""

from collections.abc import Sequence
from itertools import product

from rollseal.dice.limits.span import Span
from rollseal.dice.operations import COMPARISONS, OPERATIONS
from rollseal.dice.tree import Number

_ROUNDINGS = {"floor", "ceil", "trunc", "round_half_up", "round_half_away", "floor_divide", "sign"}
_WHOLE_FROM_WHOLE = {"negate", "abs", "multiply", "min", "max", "modulo", "remainder"}
_DIVISIONS = {"divide", "floor_divide", "modulo", "remainder"}


def span_of(name: str, operands: Sequence[Span]) -> Span:
    """Raises ArithmeticError if the operation has no value somewhere within these spans."""
    operation = OPERATIONS[name]
    if operands[0].low == operands[0].high and all(each.low == each.high for each in operands):
        return Span.of(operation(*[each.low for each in operands]))
    if name in _DIVISIONS and operands[1].low <= 0 <= operands[1].high:
        raise ZeroDivisionError
    whole = name in _ROUNDINGS or (
        name in _WHOLE_FROM_WHOLE and all(each.whole for each in operands)
    )
    if name in ("min", "max"):
        lows, highs = [each.low for each in operands], [each.high for each in operands]
        return Span(operation(*lows), operation(*highs), whole)
    if uneven := _uneven_span(name, operands, whole):
        return uneven
    # All that is left only rises or only falls with each operand, so its ends are at the corners.
    corners = [operation(*each) for each in product(*[(s.low, s.high) for s in operands])]
    return Span(min(corners), max(corners), whole)


def sum_span(terms: Sequence[Span]) -> Span:
    low: Number = 0
    high: Number = 0
    whole = True
    for term in terms:
        low, high, whole = low + term.low, high + term.high, whole and term.whole
    return Span(low, high, whole or (low == high and low.denominator == 1))


def _uneven_span(name: str, operands: Sequence[Span], whole: bool) -> Span | None:
    first, last = operands[0], operands[-1]
    if name in COMPARISONS:
        return Span(0, 1, True)
    if name in ("sin", "cos"):
        return Span(-1, 1, False)
    if name == "tan":
        raise ArithmeticError
    if name == "abs":
        return Span(max(first.low, -first.high, 0), max(-first.low, first.high), whole)
    if name in ("modulo", "remainder"):
        size, signed = max(-last.low, last.high) - whole, last if name == "modulo" else first
        return Span(-size if signed.low < 0 else 0, size if signed.high > 0 else 0, whole)
    return _power(first, last) if name == "power" else None


def _power(base: Span, exponent: Span) -> Span:
    if base.low < 0 and not exponent.whole:
        raise ArithmeticError
    sizes = span_of("abs", [base])
    corners = product((sizes.low, sizes.high), (exponent.low, exponent.high))
    powers = Span.of(*[OPERATIONS["power"](*corner) for corner in corners])
    is_even = exponent.low == exponent.high and exponent.low % 2 == 0
    low = powers.low if base.low >= 0 or is_even else -powers.high
    return Span(low, powers.high, base.whole and exponent.whole and exponent.low >= 0)
