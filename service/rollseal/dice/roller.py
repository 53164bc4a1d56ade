"""Rolls a tree. The order in which it draws dice is frozen: see docs/notation.md."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, repeat
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from rollseal.dice.operations import OPERATIONS, as_json_number
from rollseal.dice.result import DiceTerm, RollPart, RollResult, TermDie, TermDieFate
from rollseal.dice.rolled_numbers import condition_with, pool_with
from rollseal.dice.selection import SPECIAL_FACES, faces_of
from rollseal.dice.stream import Dice
from rollseal.dice.tray import Tray
from rollseal.dice.tree import (
    Caption,
    Expression,
    Group,
    Labels,
    Mix,
    Node,
    Number,
    Operation,
    RolledNumbers,
    Throw,
    ThrowWorth,
)

_KEPT: Iterator[TermDieFate] = repeat("kept")
_OUT = ("dropped", "rerolled", "compounded")


def roll(expression: Expression, dice: Dice) -> RollResult:
    if expression.parts:
        return _roll_parts(expression, dice)
    rolling = _Rolling(dice, expression.captions, [], [])
    if expression.labels:
        shares: dict[str, Number] = {}
        rolling.share_out(expression.root, expression.labels, 1, shares)
        total = sum(shares.values())
        subtotals = dict(zip(shares, map(as_json_number, shares.values()), strict=True))
    else:
        total, subtotals = rolling.total(expression.root), None
    answer = total if type(total) is int else as_json_number(total)
    text = expression.template % (*rolling.rows, answer)
    return RollResult(answer, tuple(rolling.terms), text, (), subtotals)


def _roll_parts(expression: Expression, dice: Dice) -> RollResult:
    terms: list[DiceTerm] = []
    total: Number = 0
    parts, texts = [], []
    for label, part in expression.parts:
        rolling = _Rolling(dice, part.captions, terms, [])
        exact = rolling.total(part.root)
        total, answer = total + exact, as_json_number(exact)
        parts.append(RollPart(answer, label))
        texts.append(part.template % (*rolling.rows, answer))
    answer = as_json_number(total)
    text = expression.template % ("; ".join(texts), answer)
    return RollResult(answer, tuple(terms), text, tuple(parts))


class _Rolling(Struct, gc=False):
    dice: Dice
    captions: tuple[Caption, ...]
    terms: list[DiceTerm]
    rows: list[str]  # for the chat line: one for each throw and group so far

    def total(self, node: Node, worths: Sequence[Number] = ()) -> Number:
        if isinstance(node, Throw):
            return self._throw(node)
        if isinstance(node, Operation):
            numbers = []
            for each in node.operands:
                numbers.append(each if type(each) is int else self.total(each, worths))
            return sum(numbers) if node.name == "add" else OPERATIONS[node.name](*numbers)
        match node:
            case int() | Fraction():
                return node
            case Group():
                return self._group(node)
            case Mix():
                return self._mix(node)
            case ThrowWorth(index):
                return worths[index]
            case RolledNumbers():
                return self._with_rolled_numbers(node)
            case _:
                assert_never(node)

    def share_out(self, node: Node, labels: Labels, sign: int, shares: dict[str, Number]) -> None:
        """Rolls a sum, adding each term to its label's share."""
        if isinstance(labels, str):
            shares[labels] = shares.get(labels, 0) + sign * self.total(node)
            return
        assert isinstance(node, Operation)
        for term, inner in zip(node.operands, labels, strict=True):
            self.share_out(term, inner, -sign if node.name == "negate" else sign, shares)

    def _throw(self, throw: Throw, numbers: Sequence[Number] = ()) -> Number:
        sides, faces, more = self._draw(throw)
        caption = self.captions[len(self.rows)]
        if throw.modifiers or caption.first or caption.criticals:
            tray = Tray.holding(faces, faces_of(throw.kind, sides), more)
            total = tray.total(throw.modifiers)
            for critical, when in caption.criticals:
                tray.mark(range(len(tray.faces)), critical, condition_with(when, numbers))
            rolls, row = tray.records(), tray.listed(range(len(tray.faces)), caption.first)
        elif len(faces) == 1:
            total = faces[0]
            rolls, row = (TermDie(total, "kept"),), str(total)
        else:
            total, rolls, row = sum(faces), tuple(map(TermDie, faces, _KEPT)), str(faces)[1:-1]
        self.terms.append(DiceTerm(sides, rolls if sides else (), throw.kind, caption.label))
        self.rows.append(row)
        return total

    def _draw(self, throw: Throw) -> tuple[int, list[int], Iterator[int]]:
        """The sides, the first faces, and more of them for the modifiers."""
        count, sides = throw.count, throw.sides
        if type(count) is not int or type(sides) is not int:
            count, sides = int(self.total(count)), int(self.total(sides))
        throws = self.dice.faces(sides) if count and sides else repeat(0)
        if throw.kind != "numbered":
            throws = map((0, *SPECIAL_FACES[throw.kind]).__getitem__, throws)
        return sides, [*islice(throws, count)], throws

    def _with_rolled_numbers(self, node: RolledNumbers) -> Number:
        rows, start = self.rows, len(self.rows)
        numbers = [*map(self.total, node.numbers)]
        middle, pool = len(rows), pool_with(node.pool, numbers)
        total = self._throw(pool, numbers) if isinstance(pool, Throw) else self.total(pool)
        end = middle + node.rows_before
        rows[start:end] = rows[middle:end] + rows[start:middle]
        return total

    def _group(self, group: Group) -> Number:
        totals, starts = [], [len(self.terms)]
        for member in group.members:
            totals.append(self.total(member))
            starts.append(len(self.terms))
        tray = Tray.holding(totals)
        total = tray.total(group.modifiers)
        for place, fate in enumerate(tray.fates):
            if fate == "dropped":
                behind = slice(starts[place], starts[place + 1])
                self.terms[behind] = map(_dropped, self.terms[behind])
        self.rows.append(tray.listed(range(len(totals)), self.captions[len(self.rows)].first))
        return total

    def _mix(self, mix: Mix) -> Number:
        tray, pools, places = Tray.holding([]), [], []
        for throw in mix.throws:
            start = len(tray.faces)
            sides, faces, tray.throws = self._draw(throw)
            tray.die = faces_of(throw.kind, sides)
            pools.append(tray.modify(tray.lay(faces), throw.modifiers))
            caption, dice = self.captions[len(self.rows)], range(start, len(tray.faces))
            for critical, when in caption.criticals:
                tray.mark(dice, critical, when)
            # The dice are recorded below, once their fates are known.
            places.append((len(self.terms), len(self.rows), dice))
            self.terms.append(DiceTerm(sides, (), throw.kind, caption.label))
            self.rows.append("")
        left = tray.modify([die for pool in pools for die in pool], mix.modifiers)
        records = tray.records()
        for term, row, dice in places:
            if self.terms[term].sides:
                self.terms[term] = replace(self.terms[term], rolls=records[dice.start : dice.stop])
            self.rows[row] = tray.listed(dice, self.captions[row].first)
        if mix.formula is None:
            return tray.worth(left)
        kept = set(left).intersection
        return self.total(mix.formula, [tray.worth(list(kept(pool))) for pool in pools])


def _dropped(term: DiceTerm) -> DiceTerm:
    """The term, once its group has dropped the total that it is part of."""
    rolls = [die if die.fate in _OUT else replace(die, fate="dropped") for die in term.rolls]
    return DiceTerm(term.sides, tuple(rolls), term.kind, term.label)
