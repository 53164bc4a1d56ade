"""Puts rolled numbers into modifiers, which then act as if the numbers had been written."""

from collections.abc import Sequence
from typing import TypeVar, assert_never

from msgspec.structs import replace

from rollseal.dice.tree import (
    Clamp,
    Condition,
    Drop,
    Explode,
    Keep,
    KeepSet,
    Modifier,
    Number,
    PoolNode,
    Rank,
    Reroll,
    Score,
    Selector,
    Unique,
)

_Picking = TypeVar("_Picking", bound=Keep | Drop | Reroll | Explode)
_MOST_RANKED = 2**32  # more than any pool holds; to the odds, a rolled count can be infinite


def pool_with(pool: PoolNode, numbers: Sequence[Number]) -> PoolNode:
    return replace(pool, modifiers=tuple([modifier_with(each, numbers) for each in pool.modifiers]))


def modifier_with(modifier: Modifier, numbers: Sequence[Number]) -> Modifier:
    match modifier:
        case Keep() | Drop() | Reroll():
            return _picking_with(modifier, numbers)
        case Explode(rerolls=rerolls):
            rerolls = tuple([_picking_with(each, numbers) for each in rerolls])
            return replace(_picking_with(modifier, numbers), rerolls=rerolls)
        case Unique(only):
            return replace(modifier, only=only and condition_with(only, numbers))
        case Score(when, cancelled_by=rivals):
            rivals = tuple([condition_with(each, numbers) for each in rivals])
            return replace(modifier, when=condition_with(when, numbers), cancelled_by=rivals)
        case Clamp() | KeepSet():
            return modifier
        case _:
            assert_never(modifier)


def condition_with(condition: Condition, numbers: Sequence[Number]) -> Condition:
    if condition.rolled is None or isinstance(condition.target, str):
        return condition
    return Condition(condition.test, condition.target + numbers[condition.rolled])


def _picking_with(modifier: _Picking, numbers: Sequence[Number]) -> _Picking:
    selectors = [_selector_with(each, numbers) for each in modifier.selectors]
    return replace(modifier, selectors=tuple(selectors))


def _selector_with(selector: Selector, numbers: Sequence[Number]) -> Selector:
    if isinstance(selector, Condition):
        return condition_with(selector, numbers)
    if selector.rolled is None:
        return selector
    return Rank(selector.end, int(min(numbers[selector.rolled], _MOST_RANKED)))
