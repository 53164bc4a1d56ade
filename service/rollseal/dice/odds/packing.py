"""A distribution packed into one big integer, with a slot of bits for each value.

Multiplying two such integers adds their rolls, and a power adds many (Kronecker substitution).
"""

from collections.abc import Collection
from fractions import Fraction
from math import gcd, lcm, log2

import gmpy2
from gmpy2 import mpz
from msgspec import Struct

from rollseal.dice.odds.budget import Budget
from rollseal.dice.odds.weights import Value, Weights

_MAX_DENOMINATOR = 2**64  # a finer grid would have too many empty slots to be used
_BITS_AT_ONCE = 10_000_000  # a longer product would hold up the next pause
_SMALL_PRODUCT = 200_000  # in bits squared; below it, the call costs more than the digits


class Grid(Struct, frozen=True):
    """Slot `n` is for the value `n * step` above the lowest, and is `bits` wide."""

    step: Value
    bits: int

    def slot(self, value: Value, low: Value) -> int:
        return int((value - low) // self.step)

    def pack(self, weights: Weights, low: Value) -> mpz:
        step, slots = self.step, [0] * (self.slot(max(weights), low) + 1)
        for value, weight in weights.items():
            slots[(value - low) // step] = weight
        return gmpy2.pack(slots, self.bits)

    def unpack(self, packed: mpz, low: Value) -> Weights:
        step, slots = self.step, gmpy2.unpack(packed, self.bits)
        return {low + slot * step: int(weight) for slot, weight in enumerate(slots) if weight}

    def steps(self, slots: int, low: Value) -> float:
        """Of packing and unpacking so many slots."""
        whole = type(low) is type(self.step) is int
        return 20 + slots * ((1.6 if whole else 30) + self.bits / 800)


def step_of(*value_sets: Collection[Value]) -> Value:
    """The widest step that reaches all of each set from its lowest; tiny if there is none."""
    scale = 1
    for denominator in {value.denominator for values in value_sets for value in values}:
        scale = lcm(scale, denominator)
        if scale > _MAX_DENOMINATOR:
            return Fraction(1, 2**256)
    step = 0
    for values in value_sets:
        first = next(iter(values))
        step = gcd(step, *[int((value - first) * scale) for value in values])
    return (step or 1) if scale == 1 else Fraction(step or 1, scale)


def multiplying_steps(bits: float, other_bits: float) -> float:
    if bits * other_bits < _SMALL_PRODUCT:
        return 0.3 + (bits + other_bits) / 11_000
    short, long = sorted((bits, other_bits))
    # The cheapest of the schoolbook method, Toom-Cook and the FFT, as GMP chooses.
    per_bit = min(1 + short / 64, 2.2 * (short / 64) ** 0.55 + 8, 14 * log2(short + 2))
    return 0.2 + long * per_bit / 11_000


def multiplied(left: mpz, right: mpz, budget: Budget) -> mpz:
    """In halves when large, as nothing else can run during one multiplication."""
    short, long = sorted((left, right))
    bits = long.bit_length()
    if short.bit_length() + bits <= _BITS_AT_ONCE:
        budget.spend(multiplying_steps(short.bit_length(), bits))
        return short * long
    budget.foresee(multiplying_steps(short.bit_length(), bits) * max(1, bits / _BITS_AT_ONCE))
    high, low = gmpy2.f_divmod_2exp(long, bits // 2)
    return (multiplied(high, short, budget) << bits // 2) + multiplied(low, short, budget)
