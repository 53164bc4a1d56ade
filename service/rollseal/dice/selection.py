"""What a die can show, and which dice a modifier picks. Rolling and odds both build on this."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import assert_never

from rollseal.dice.tree import (
    Clamp,
    Condition,
    DieKind,
    Drop,
    Explode,
    Keep,
    KeepSet,
    Modifier,
    Number,
    Rank,
    Reroll,
    Score,
    Selector,
    Test,
    Unique,
)

# In the order of the stream's faces: a Fate die is a d3 on which 1 reads as -1.
SPECIAL_FACES: dict[DieKind, Sequence[int]] = {
    "fate": (-1, 0, 1),
    "sparse-fate": (-1, 0, 0, 0, 0, 1),
    "tens": range(0, 100, 10),
    "coin": (0, 1),
}

# Each takes the target first, so the signs are mirrored.
_TESTS: dict[Test, Callable[[Number, Number], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.gt,
    "<=": operator.ge,
    ">": operator.lt,
    ">=": operator.le,
    "parity": lambda target, value: value % 2 == target,
}


def faces_of(kind: DieKind, sides: int) -> Sequence[int]:
    """The equally likely faces of a die, lowest first."""
    return range(1 if sides else 0, sides + 1) if kind == "numbered" else SPECIAL_FACES[kind]


def selectors_of(modifier: Modifier) -> tuple[Selector, ...]:
    match modifier:
        case Keep() | Drop() | Reroll() | Explode():
            return modifier.selectors
        case KeepSet() | Unique() | Clamp() | Score():
            return ()
        case _:
            assert_never(modifier)


def target_of(condition: Condition, faces: Sequence[int]) -> Number:
    target = condition.target
    if isinstance(target, str):
        return faces[-1 if target == "highest" else 0] if faces else 0
    return target


def matcher(selectors: Sequence[Selector], faces: Sequence[int]) -> Callable[[Number], bool]:
    """Whether a value passes any of the conditions among `selectors`."""
    if len(selectors) == 1 and isinstance(only := selectors[0], Condition):
        return partial(_TESTS[only.test], target_of(only, faces))
    tests = [matcher((each,), faces) for each in selectors if isinstance(each, Condition)]
    return lambda value: any(test(value) for test in tests)


def pick(
    selectors: Sequence[Selector], values: Sequence[Number], faces: Sequence[int]
) -> list[int]:
    """The places in `values` that any selector picks, in order."""
    if len(selectors) != 1:
        return sorted({place for each in selectors for place in pick((each,), values, faces)})
    selector = selectors[0]
    if isinstance(selector, Rank):
        return sorted(ranked(values, selector)[: selector.count])
    test, target = _TESTS[selector.test], selector.target
    if isinstance(target, str):
        target = target_of(selector, faces)
    return [place for place, value in enumerate(values) if test(target, value)]


def ranked(values: Sequence[Number], rank: Rank) -> list[int]:
    """The places in `values`, in the order in which the rank picks them."""
    places = [*range(len(values))]
    if rank.later:
        places.reverse()
    places.sort(key=values.__getitem__, reverse=rank.end == "highest")
    return places


def worth_of(score: Score, value: Number) -> Number:
    """The worth of a die that passes the score's condition."""
    if score.cancelled_by and matcher(score.cancelled_by, ())(value):
        return 0
    return -value if isinstance(score.worth, str) else score.worth
