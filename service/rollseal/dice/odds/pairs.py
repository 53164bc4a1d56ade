"""Any function of two independent rolls, by trying every pair of their values."""

from collections.abc import Callable
from itertools import islice

from rollseal.dice.odds.budget import Budget, product_steps
from rollseal.dice.odds.weights import Value, Weights, bits_of, value_steps

_STEPS_AT_ONCE = 10_000  # half of those between pauses


def paired(
    function: Callable[[Value, Value], Value],
    left: Weights,
    right: Weights,
    budget: Budget,
    steps: float = 0,
) -> Weights:
    """`steps` is what one call costs beyond a sum of such values."""
    bits, other_bits = bits_of(left), bits_of(right)
    steps += product_steps(bits, other_bits) + 2 * (value_steps(left) + value_steps(right))
    pairs = len(left) * len(right)
    budget.foresee(pairs * steps)
    cases = ((a, b, u * v) for a, u in left.items() for b, v in right.items())
    results: Weights = {}
    at_once = int(_STEPS_AT_ONCE / steps) + 1
    for done in range(0, pairs, at_once):
        budget.spend(3 + min(at_once, pairs - done) * steps)
        for one, other, weight in islice(cases, at_once):
            value = function(one, other)
            results[value] = results.get(value, 0) + weight
        budget.hold(len(results), bits + other_bits)
    return results
