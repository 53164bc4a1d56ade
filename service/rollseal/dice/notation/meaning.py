"""One form for trees that differ only in ways that cannot change the odds."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from typing import assert_never, cast

from msgspec.structs import replace

from rollseal.dice.limits import LimitCheck, LimitError, Span
from rollseal.dice.tree import (
    Clamp,
    Condition,
    Drop,
    Group,
    Keep,
    Mix,
    Modifier,
    Node,
    Number,
    Operation,
    PoolNode,
    Rank,
    RolledNumbers,
    Score,
    Throw,
    ThrowWorth,
)

_SAME_UNLESS_NEGATIVE = {"round_half_away": "round_half_up", "remainder": "modulo"}


def meaning(root: Node) -> Node:
    check = LimitCheck()
    # A roll past the limits is refused for that, later, and should not be called ambiguous.
    with suppress(LimitError):
        check.span(root)
    return _meaning(root, check.spans)


def _meaning(node: Node, spans: Mapping[int, Span]) -> Node:
    match node:
        case Operation("<" | "<=" | ">" | ">=" as test, (Throw(1, modifiers=()) as die, target)):
            if isinstance(target, Number):
                return replace(die, modifiers=(Score(Condition(test, target), 1, 0, "success"),))
            die = replace(die, modifiers=(Score(Condition(test, 0, 0), 1, 0, "success"),))
            return RolledNumbers((_meaning(target, spans),), die)
        case Operation(name, operands):
            if name in _SAME_UNLESS_NEGATIVE and not any(
                _can_be_negative(e, spans) for e in operands
            ):
                name = _SAME_UNLESS_NEGATIVE[name]
            return Operation(name, tuple([_meaning(each, spans) for each in operands]))
        case Throw(count, sides, kind, modifiers):
            return Throw(
                _meaning(count, spans), _meaning(sides, spans), kind, _in_one_order(modifiers)
            )
        case Group(members, modifiers):
            return Group(
                tuple([_meaning(each, spans) for each in members]), _in_one_order(modifiers)
            )
        case Mix(throws, modifiers, formula):
            return Mix(throws, _in_one_order(modifiers), formula)
        case RolledNumbers(numbers, pool):
            numbers = tuple([_meaning(each, spans) for each in numbers])
            return RolledNumbers(numbers, cast(PoolNode, _meaning(pool, spans)))
        case int() | Fraction() | ThrowWorth():
            return node
        case _:
            assert_never(node)


def _can_be_negative(node: Node, spans: Mapping[int, Span]) -> bool:
    if isinstance(node, Number):
        return node < 0
    return id(node) in spans and spans[id(node)].low < 0


def _in_one_order(modifiers: tuple[Modifier, ...]) -> tuple[Modifier, ...]:
    """Clamps commute with ranking, and drops from either end with each other."""
    ordered: list[Modifier] = []
    for commutes, run in groupby(modifiers, lambda m: isinstance(m, Clamp) or _is_ranking(m)):
        members = list(run)
        clamps = [each for each in members if isinstance(each, Clamp)]
        rest = [each for each in members if not isinstance(each, Clamp)]
        if commutes and all(isinstance(each, Drop) for each in rest):
            rest.sort(key=repr)
        ordered += [*sorted(clamps, key=lambda each: each.bound), *rest]
    return tuple(ordered)


def _is_ranking(modifier: Modifier) -> bool:
    return isinstance(modifier, (Keep, Drop)) and all(
        isinstance(each, Rank) for each in modifier.selectors
    )
