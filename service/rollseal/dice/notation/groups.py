"""Groups of one member whose modifiers reach its dice, as in `{4d6 + 3d8}kh4`."""

from fractions import Fraction

from msgspec.structs import replace

from rollseal.dice.limits import LimitCheck, LimitError
from rollseal.dice.tree import (
    Condition,
    Drop,
    Keep,
    Mix,
    Modifier,
    Node,
    Number,
    Operation,
    PoolNode,
    Rank,
    Score,
    Throw,
    ThrowWorth,
)


def sealed(node: Node) -> Node:
    """A total whose dice a group cannot reach: a sum of one term."""
    return Operation("add", (node,))


def per_die(
    member: Node, modifiers: tuple[Modifier, ...], later_ties: bool
) -> tuple[PoolNode, Number] | None:
    """The pool, and a number to add to it. None when the member's total stands for it."""
    throws: list[Throw] = []
    others: list[Node] = []
    formula = _formula(member, throws, others)
    if not throws:
        return None
    if others:
        raise LimitError("A group that works die by die cannot also hold a group or inline roll")
    bonus = _bonus(formula)
    if any(isinstance(each, Score) for each in modifiers):
        if bonus is not None:
            return _pool(throws, tuple(_shifted(each, bonus) for each in modifiers)), 0
        if len(throws) == 1 and throws[0].count == 1 and not throws[0].modifiers:
            return None
        raise LimitError("To count die by die, a group can only add dice and numbers")
    if bonus is None:
        # Only here, where the throws do not just add up, can it matter which of two dice is kept.
        if later_ties and len(throws) > 1:
            modifiers = tuple(map(_with_later_ties, modifiers))
        return Mix(tuple(throws), modifiers, formula), 0
    return _pool(throws, modifiers), bonus


def _with_later_ties(modifier: Modifier) -> Modifier:
    match modifier:
        case Keep((Rank("highest") as rank,)) | Drop((Rank("highest") as rank,)):
            return replace(modifier, selectors=(replace(rank, later=True),))
    return modifier


def _formula(node: Node, throws: list[Throw], others: list[Node]) -> Node:
    if isinstance(node, Throw):
        throws.append(node)
        return ThrowWorth(len(throws) - 1)
    if isinstance(node, Operation) and node != sealed(node.operands[0]):
        return Operation(node.name, tuple([_formula(e, throws, others) for e in node.operands]))
    if not isinstance(node, (int, Fraction)):
        others.append(node)
    return node


def _bonus(formula: Node) -> Number | None:
    """What the formula adds to the plain sum of its dice; None if it does more than add."""
    if isinstance(formula, ThrowWorth):
        return 0
    if isinstance(formula, Operation) and formula.name == "add":
        bonuses = [_bonus(each) for each in formula.operands]
        return None if None in bonuses else sum(filter(None, bonuses))
    return None if _has_dice(formula) else LimitCheck().span(formula).low


def _has_dice(formula: Node) -> bool:
    if isinstance(formula, Operation):
        return any(map(_has_dice, formula.operands))
    return isinstance(formula, ThrowWorth)


def _shifted(modifier: Modifier, bonus: Number) -> Modifier:
    """Testing a die plus a bonus is testing the die against the target less the bonus."""
    if not isinstance(modifier, Score):
        return modifier
    when, *rivals = [_less(each, bonus) for each in (modifier.when, *modifier.cancelled_by)]
    return replace(modifier, when=when, cancelled_by=tuple(rivals))


def _less(when: Condition, bonus: Number) -> Condition:
    return when if isinstance(when.target, str) else replace(when, target=when.target - bonus)


def _pool(throws: list[Throw], modifiers: tuple[Modifier, ...]) -> PoolNode:
    if len(throws) > 1:
        return Mix(tuple(throws), modifiers)
    return replace(throws[0], modifiers=throws[0].modifiers + modifiers)
