"""A distribution, as a whole-number weight for each value that can come up.

A chain of explosions is followed until the chance that it goes on is `NEGLIGIBLE`. That last
chance is put on an infinite value, which is how a roll is known to have no bound.
"""

from collections.abc import Collection, Iterable
from fractions import Fraction
from math import inf, lcm
from typing import Any, TypeAlias, TypeVar

from gmpy2 import mpq

from rollseal.dice.odds.budget import Budget, product_steps

T = TypeVar("T")
Value: TypeAlias = Any  # an int, a Fraction or an infinity, which no one static type covers
Weights: TypeAlias = dict[Value, int]
Chance: TypeAlias = mpq

CERTAIN = mpq(1)
NEGLIGIBLE_BITS = 64  # below a float's precision, so a cut chain cannot move a mean
NEGLIGIBLE = mpq(1, 2**NEGLIGIBLE_BITS)
# The least float is 2^-1074, so rounding weights to this many bits changes no probability.
PRECISION = 1150


def tallied(weighted: Iterable[tuple[T, int]]) -> dict[T, int]:
    weights: dict[T, int] = {}
    for value, weight in weighted:
        weights[value] = weights.get(value, 0) + weight
    return weights


def endless_totals(worths: Iterable[Value]) -> Weights:
    """Where ever more dice of these worths can lead; nowhere, if all are worth nothing."""
    return {inf if worth > 0 else -inf: 1 for worth in worths if worth}


def bits_of(weights: Weights) -> int:
    return sum(weights.values()).bit_length()


def finite(weights: Weights) -> Weights:
    if inf not in weights and -inf not in weights:
        return weights
    near = weights.copy()
    near.pop(inf, None)
    near.pop(-inf, None)
    return near


def tidied(weights: Weights) -> Weights:
    """Keeps weights from growing without end. They round up, so no value is lost."""
    total = sum(weights.values())
    if inf in weights or -inf in weights:
        weights = with_tails_cut(weights, total >> NEGLIGIBLE_BITS)
    excess = total.bit_length() - PRECISION
    if excess <= 0:
        return weights
    return {value: -(-weight >> excess) for value, weight in weights.items()}


def with_tails_cut(weights: Weights, allowance: int) -> Weights:
    """Moves the values nearest to each infinity onto it, up to this much weight."""
    weights, values = dict(weights), sorted(finite(weights), key=float)
    for end, inwards in ((inf, reversed(values)), (-inf, values)):
        if end in weights:
            left = allowance
            for value in inwards:
                if weights.get(value, inf) > left:
                    break
                left -= weights[value]
                weights[end] += weights.pop(value)
    return weights


def mixture(parts: Iterable[tuple[Chance, Weights]], budget: Budget) -> Weights:
    """One of several distributions, each with its chance."""
    mixed: Weights = {}
    unit = 1
    for chance, weights in parts:
        total = sum(weights.values())
        share = chance / total
        if finer := _finer(unit, int(share.denominator)):
            budget.spend(len(mixed) * product_steps(unit.bit_length(), finer.bit_length()))
            mixed = {value: weight * finer for value, weight in mixed.items()}
            unit *= finer
        factor = int(-(-share.numerator * unit // share.denominator))
        steps = product_steps(total.bit_length(), factor.bit_length())
        budget.spend(12 + unit.bit_length() / 100 + len(weights) * (steps + value_steps(weights)))
        for value, weight in weights.items():
            mixed[value] = mixed.get(value, 0) + weight * factor
        budget.hold(len(mixed), unit.bit_length())
    return tidied(mixed)


def value_steps(values: Collection[Value]) -> float:
    """Of one sum or look-up of such values. Fractions are slow, and more so as they grow."""
    if Fraction not in map(type, values):
        return 0
    bits = max([value.denominator.bit_length() for value in values if type(value) is Fraction])
    return 8 + bits / 20 + bits * bits / 50_000


def _finer(unit: int, denominator: int) -> int:
    """What to multiply a common denominator by, or 0. Past twice the precision, shares round."""
    spare = 2 * PRECISION + NEGLIGIBLE_BITS - unit.bit_length()
    if spare <= 0 or unit % denominator == 0:
        return 0
    return min(lcm(unit, denominator) // unit, 1 << spare)
