"""Walks a tree, as `roller.py` does, with the odds of each node in place of its total."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import groupby, product
from math import inf, prod
from typing import assert_never

from gmpy2 import mpq

from rollseal.dice.odds.arithmetic import operated
from rollseal.dice.odds.budget import Budget
from rollseal.dice.odds.extremes import extreme_of
from rollseal.dice.odds.modifiers import modified, steps_of
from rollseal.dice.odds.pools import over_rows, plain_total, pool_total
from rollseal.dice.odds.ranks import lone_end
from rollseal.dice.odds.rows import Bag, Row, Rows, Unseen, gathered, joined
from rollseal.dice.odds.sums import fair_sum
from rollseal.dice.odds.weights import CERTAIN, Chance, Weights, finite, mixture
from rollseal.dice.rolled_numbers import pool_with
from rollseal.dice.selection import faces_of
from rollseal.dice.tree import (
    Group,
    KeepSet,
    Mix,
    Modifier,
    Node,
    Operation,
    RolledNumbers,
    Throw,
    ThrowWorth,
)


def weights_of(node: Node, budget: Budget, worths: Sequence[Weights] = ()) -> Weights:
    match node:
        case int() | Fraction():
            return {node: 1}
        case Throw():
            return _throw(node, budget)
        case Operation(name, operands):
            return operated(name, weights_of_each(operands, budget, worths), budget)
        case Group(members, modifiers):
            return _group(weights_of_each(members, budget, worths), modifiers, budget)
        case Mix():
            return _mix(node, budget)
        case ThrowWorth(index):
            return worths[index]
        case RolledNumbers():
            return mixture(_for_each_value(node, budget), budget)
        case _:
            assert_never(node)


def throw_total(
    count: int, faces: Sequence[int], modifiers: Sequence[Modifier], budget: Budget
) -> Weights:
    if not count:
        return {0: 1}
    if not modifiers and isinstance(faces, range):
        return fair_sum(count, faces, budget)
    if len(modifiers) == 1 and isinstance(keep := modifiers[0], KeepSet):
        one_set = throw_total(count // keep.sets, faces, (), budget)
        return extreme_of([(one_set, keep.sets)], keep.end, budget)
    if end := lone_end(count, modifiers):
        budget.hold(len(faces))
        return extreme_of([(Counter(faces), count)], end, budget)
    bag = Bag.of(faces, budget)
    return pool_total({((bag.fresh, count),): CERTAIN}, modifiers, bag)


def weights_of_each(
    nodes: Sequence[Node], budget: Budget, worths: Sequence[Weights] = ()
) -> list[Weights]:
    """Neighbours that are alike, as in a repeated roll, are worked out once."""
    each: list[Weights] = []
    held = 0
    for node, alike in groupby(nodes):
        budget.spend(10)
        each += [weights_of(node, budget, worths)] * len(list(alike))
        held += len(each[-1])
        budget.hold(held // 2)
    return each


def _for_each_value(node: RolledNumbers, budget: Budget) -> Iterator[tuple[Chance, Weights]]:
    numbers = weights_of_each(node.numbers, budget)
    whole = prod([sum(each.values()) for each in numbers])
    for case in product(*[each.items() for each in numbers]):
        budget.spend(40 * len(node.pool.modifiers) + 10 * len(numbers))
        values, weights = zip(*case, strict=True)
        yield mpq(prod(weights), whole), weights_of(pool_with(node.pool, values), budget)


def _throw(throw: Throw, budget: Budget) -> Weights:
    if isinstance(throw.count, int) and isinstance(throw.sides, int):
        return throw_total(throw.count, faces_of(throw.kind, throw.sides), throw.modifiers, budget)
    totals = (
        (chance, pool_total(rows, throw.modifiers, bag))
        for chance, rows, bag in _laid(throw, budget)
    )
    return mixture(totals, budget)


def _laid(throw: Throw, budget: Budget, place: int = 0) -> Iterator[tuple[Chance, Rows, Bag]]:
    """For each number of sides that a throw can have: the chance, and its first dice.

    A count or a number of sides with no bound has an infinite value. Its dice are those of the
    largest finite one, made endless or given an infinite face.
    """
    counts, sizes = weights_of(throw.count, budget), weights_of(throw.sides, budget)
    most, largest = max(finite(counts)), max(finite(sizes))
    all_counts, all_sizes = sum(counts.values()), sum(sizes.values())
    budget.foresee(len(counts) * len(sizes) * 20)
    for size, weight in budget.alike(sorted(sizes.items())):
        faces = faces_of(throw.kind, int(min(size, largest)))
        bag = Bag.of(faces, budget, place)
        if size == inf:
            bag = Bag(faces, Unseen.showing(Counter([*faces, inf]), budget, place), budget)
        die = bag.fresh
        ways = [
            (((die.endless() if count == inf else die, int(min(count, most))),), mpq(w, all_counts))
            for count, w in counts.items()
        ]
        yield mpq(weight, all_sizes), gathered(ways, False, budget), bag


def _group(members: Sequence[Weights], modifiers: Sequence[Modifier], budget: Budget) -> Weights:
    if not modifiers:
        return operated("add", members, budget)
    if end := lone_end(len(members), modifiers):
        return extreme_of([(member, 1) for member in members], end, budget)
    row = tuple([(Unseen.showing(member, budget), 1) for member in members])
    return pool_total(gathered([(row, CERTAIN)], False, budget), modifiers, Bag.of((), budget))


def _mix(mix: Mix, budget: Budget) -> Weights:
    parts = [list(_rows_of(mix, place, budget).items()) for place in range(len(mix.throws))]
    rows, bag = gathered(joined(parts, budget), False, budget), Bag.of((), budget)
    formula = mix.formula
    if formula is None:
        return pool_total(rows, mix.modifiers, bag)
    worth = cache(lambda row: plain_total(row, budget))

    def total(row: Row) -> Weights:
        budget.spend(len(parts) * (3 + len(row)))
        throws = [
            tuple([heap for heap in row if heap[0].throw == place]) for place in range(len(parts))
        ]
        return weights_of(formula, budget, list(map(worth, throws)))

    return over_rows(modified(rows, steps_of(mix.modifiers), bag), total, budget)


def _rows_of(mix: Mix, place: int, budget: Budget) -> Rows:
    """How one throw of a mix can lie after its own modifiers."""
    throw = mix.throws[place]
    steps = steps_of([*throw.modifiers, *mix.modifiers])[: len(throw.modifiers)]
    ways = (
        (row, chance * further)
        for chance, rows, bag in _laid(throw, budget, place)
        for row, further in modified(rows, steps, bag).items()
    )
    return gathered(ways, False, budget)
