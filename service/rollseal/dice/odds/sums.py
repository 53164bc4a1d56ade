"""Sums of independent rolls."""

from collections import deque
from collections.abc import Sequence
from itertools import groupby
from math import inf, log2
from operator import add

from gmpy2 import mpz

from rollseal.dice.odds.budget import Budget
from rollseal.dice.odds.packing import Grid, multiplied, multiplying_steps, step_of
from rollseal.dice.odds.pairs import paired
from rollseal.dice.odds.weights import PRECISION, Value, Weights, bits_of, finite, tidied

_BITS_IN_ONE_POWER = 12_000_000  # a power cannot pause, so a longer one is made in halves


def fair_sum(count: int, faces: range, budget: Budget) -> Weights:
    """The ways to each total are the coefficients of ((1 - x^sides) / (1 - x))^count.

    Its derivative gives each from three earlier ones, and the second half mirrors the first.
    """
    sides, span = len(faces), count * (len(faces) - 1)
    bits = int(count * log2(sides)) + 1
    excess = max(bits - PRECISION, 0)
    budget.hold(span + 1, bits - excess)
    budget.spend(10 + span * (1.2 + bits / 4000))
    recent, half = deque([0] * sides + [mpz(1) if excess else 1], sides + 1), [1]
    for n in range(1, span // 2 + 1):
        ways = (count + n - 1) * recent[-1] + (span + sides + 1 - n) * recent[0]
        recent.append((ways - (count * sides + sides - n) * recent[1]) // n)
        half.append(int(-(-recent[-1] >> excess)))
    totals = range(count * faces[0], count * faces[-1] + 1, faces.step)
    return dict(zip(totals, half + half[: span + 1 - len(half)][::-1], strict=True))


def sum_of(terms: Sequence[Weights], budget: Budget) -> Weights:
    """Like neighbours go together, and short ones first, so that few steps carry a long sum."""
    runs = [repeated(term, len(list(run)), budget) for term, run in groupby(terms)]
    total, *others = sorted(runs, key=len) or [{0: 1}]
    for other in others:
        total = added(total, other, budget)
    return total


def added(left: Weights, right: Weights, budget: Budget) -> Weights:
    near_left, near_right = finite(left), finite(right)
    budget.spend(15 + (len(left) + len(right)) / 3)
    sums = _finite_sum(near_left, near_right, budget) if near_left and near_right else {}
    if near_left is not left or near_right is not right:
        budget.spend((len(left) + len(right)) / 2 + len(sums))
        for end in (inf, -inf):
            one, other = left.get(end, 0), right.get(end, 0)
            if one or other:
                sums[end] = one * sum(right.values()) + other * sum(near_left.values())
    return tidied(sums)


def repeated(weights: Weights, count: int, budget: Budget) -> Weights:
    """The sum of `count` like rolls: one power where that is small enough, else in halves."""
    if count <= 1:
        return weights if count else {0: 1}
    if len(weights) == 1:
        return {value * count: 1 for value in weights}
    if finite(weights) is weights:
        low, step = min(weights), step_of(weights)
        slots = _slots(weights, step, count)
        grid = Grid(step, int(count * log2(sum(weights.values()))) + 2)
        if slots <= len(weights) ** min(count, 20):
            bits = slots * grid.bits
            budget.hold(slots, min(grid.bits, PRECISION))
            if grid.bits <= PRECISION and bits <= _BITS_IN_ONE_POWER:
                budget.spend(grid.steps(slots, low) + multiplying_steps(bits / 2, bits / 2))
                return grid.unpack(grid.pack(weights, low) ** count, low * count)
            # The last of the halves is most of the work.
            half_bits = slots * min(grid.bits, 2 * PRECISION) / 2
            budget.foresee(multiplying_steps(half_bits, half_bits))
    half = repeated(weights, count // 2, budget)
    return added(half, added(half, weights, budget) if count % 2 else half, budget)


def _slots(weights: Weights, step: Value, count: int = 1) -> int:
    return int((max(weights) - min(weights)) // step) * count + 1


def _finite_sum(left: Weights, right: Weights, budget: Budget) -> Weights:
    pairs = len(left) * len(right)
    if pairs > 4 * (len(left) + len(right)):
        grid = Grid(step_of(left, right), bits_of(left) + bits_of(right))
        slots = _slots(left, grid.step) + _slots(right, grid.step) - 1
        if slots < pairs:
            low, other_low = min(left), min(right)
            budget.hold(slots, grid.bits)
            budget.spend(grid.steps(slots, low + other_low))
            packed: mpz = grid.pack(left, low)
            other = packed if right is left else grid.pack(right, other_low)
            return grid.unpack(multiplied(packed, other, budget), low + other_low)
    return paired(add, left, right, budget)
