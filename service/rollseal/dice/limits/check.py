"""Walks a tree, bounding each node's value and adding up what the roll costs."""

from collections.abc import Collection, Sequence
from decimal import Overflow
from fractions import Fraction
from functools import reduce
from itertools import product
from math import prod
from operator import or_
from typing import assert_never

from rollseal.dice.limits.arithmetic import span_of, sum_span
from rollseal.dice.limits.pools import Bounded, PoolBounds, exact_total, sum_of
from rollseal.dice.limits.span import (
    MAX_DICE,
    MAX_TOTAL,
    MAX_WORK,
    LimitError,
    Span,
    too_large,
    too_much_work,
)
from rollseal.dice.limits.throws import bound_fixed_throw, bound_throw
from rollseal.dice.operations import OPERATIONS
from rollseal.dice.rolled_numbers import modifier_with, pool_with
from rollseal.dice.tree import (
    Group,
    Mix,
    Node,
    Number,
    Operation,
    RolledNumbers,
    Score,
    Throw,
    ThrowWorth,
)

_MAX_CASES = 1000
_SLOW = {"power", "sqrt", "cbrt", "exp", "log", "log2", "log10", "sin", "cos", "tan"}
_SLOW_STEPS = 200
_STEPS_A_TRIAL = 100  # of bounding a pool for one value of its rolled numbers


class LimitCheck:
    __slots__ = ("dice", "spans", "throw_worths", "work")

    def __init__(self) -> None:
        self.dice = self.work = 0
        self.throw_worths: Sequence[Span] = ()
        self.spans: dict[int, Span] = {}  # by the id of a node already seen

    def span(self, node: Node) -> Span:
        """Raises LimitError unless the node has a value, within the limits, for all its dice."""
        self.work += 1
        if type(node) is int and -MAX_TOTAL <= node <= MAX_TOTAL:
            return Span(node, node, True)
        try:
            span = self.spans[id(node)] = self._span(node)
            if span.high > MAX_TOTAL or span.low < -MAX_TOTAL:
                raise too_large()
            if self.work > MAX_WORK:
                raise too_much_work()
        except LimitError as error:
            if error.node is None and not isinstance(node, (int, Fraction)):
                error.node = node
            raise
        return span

    def is_always_whole(self, node: Node) -> bool:
        """Tries the cases where a span cannot tell, as in 1d6 * 10 / 2."""
        try:
            cases = {0} if self.span(node).whole else self._cases(node)
        except (LimitError, ArithmeticError):
            return False
        return cases is not None and Span.of(*cases).whole

    def _span(self, node: Node) -> Span:
        if isinstance(node, Throw):
            return self._throw(node).total
        if isinstance(node, Operation):
            return self._operation(node)
        match node:
            case int() | Fraction():
                return Span.of(node)
            case Group():
                return self._group(node)
            case Mix():
                return self._mix(node)
            case ThrowWorth(index):
                return self.throw_worths[index]
            case RolledNumbers():
                return self._with_rolled_numbers(node)
            case _:
                assert_never(node)

    def _spend(self, steps: int) -> None:
        self.work += steps
        if self.work > MAX_WORK:
            raise too_much_work()

    def _with_rolled_numbers(self, node: RolledNumbers) -> Span:
        """Tries each value, unless only scores are rolled for: their bounds ignore the target."""
        lows = [self.span(each).low for each in node.numbers]
        values: list[Collection[Number]] = [[low] for low in lows]
        others = [each for each in node.pool.modifiers if not isinstance(each, Score)]
        if any(modifier_with(each, lows) != each for each in others):
            values = [self._cases(each) or () for each in node.numbers]
            if not all(values):
                reason = "A modifier's rolled number has too many values, or fractions, to check"
                raise LimitError(reason, too_much=True)
        self._spend(prod(map(len, values)) * _STEPS_A_TRIAL * len(node.pool.modifiers))
        before, most, spans = self.dice, 0, []
        for numbers in product(*values):
            self.dice = before
            spans.append(self._span(pool_with(node.pool, numbers)))
            most = max(most, self.dice)
            self._spend(1)
        self.dice = most
        return reduce(or_, spans)

    def _throw(self, throw: Throw) -> Bounded:
        count, sides = throw.count, throw.sides
        if type(count) is int and type(sides) is int and count <= MAX_TOTAL >= sides:
            pool = bound_fixed_throw(throw, count, sides)
            self.work += 2  # the two numbers
        else:
            pool = bound_throw(throw, self.span(count), self.span(sides))
        self.dice += pool.drawn
        if self.dice > MAX_DICE:
            reason = f"The roll can take more than {MAX_DICE:,} dice, with rerolls and explosions"
            raise LimitError(reason, too_much=True)
        self.work += pool.work
        return pool

    def _group(self, group: Group) -> Span:
        members = [*map(self.span, group.members)]
        least = len(members) * (1 + len(group.modifiers))
        self._spend(least)
        if total := exact_total(members, group.modifiers):
            return total
        pool = PoolBounds(len(members), len(members), reduce(or_, members)).after(group.modifiers)
        self.work += max(pool.work - least, 0)
        return pool.total

    def _mix(self, mix: Mix) -> Span:
        pools = [self._throw(throw) for throw in mix.throws]
        fewest, most = sum(each.fewest for each in pools), sum(each.most for each in pools)
        dice = PoolBounds(fewest, most, reduce(or_, [each.values for each in pools]))
        dice.worths = reduce(or_, [each.worths for each in pools])
        mixed = dice.after(mix.modifiers)
        self.work += mixed.work
        if mix.formula is None:
            return mixed.total
        self.throw_worths = [
            sum_of(max(mixed.fewest - (most - each.most), 0), each.most, each.worths)
            for each in pools
        ]
        return self.span(mix.formula)

    def _operation(self, operation: Operation) -> Span:
        operands = [*map(self.span, operation.operands)]
        if operation.name == "add":
            return sum_span(operands)
        if operation.name in _SLOW:
            self.work += _SLOW_STEPS
        try:
            try:
                return span_of(operation.name, operands)
            except ArithmeticError:
                # The trouble may lie between the values that can come up: 6 / (1d6 - 3.5).
                if cases := self._cases(operation):
                    return Span.of(*cases)
                raise
        except Overflow:
            raise too_large() from None
        except ZeroDivisionError:
            raise LimitError("This can divide by zero") from None
        except ArithmeticError:
            raise LimitError("This can have no value, as the root of a negative has none") from None

    def _cases(self, node: Node) -> set[Number] | None:
        """Every value that a node might take, if they are few."""
        if isinstance(node, Operation):
            operands = [self._cases(each) or () for each in node.operands]
            count = prod(map(len, operands))
            if 0 < count <= _MAX_CASES:
                self._spend(count * (_SLOW_STEPS if node.name in _SLOW else 1))
                return {OPERATIONS[node.name](*case) for case in product(*operands)}
        span = Span.of(node) if isinstance(node, int) else self.spans.get(id(node))
        if span and span.low == span.high:
            return {span.low}
        if span and span.whole and span.high - span.low < _MAX_CASES:
            return set(range(int(span.low), int(span.high) + 1))
        return None
