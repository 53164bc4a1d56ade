"""The notation method: each attribute is one roll of plain notation."""

import math

from rollseal.dice import roller
from rollseal.dice.notation import parse
from rollseal.dice.stream import Dice
from rollseal.rules.result import AttributeDie, AttributeDieFate
from rollseal.rules.ruleset import NotationMethod

_SET_ASIDE: dict[str, AttributeDieFate] = {"dropped": "dropped", "rerolled": "rerolled"}


class NotationRoller:
    def __init__(self, method: NotationMethod) -> None:
        self.expression = parse(method.notation, method.dialect)
        self.notation = method.notation
        self.work = self.expression.work - self.expression.reading_work

    def roll(self, source: Dice) -> tuple[int, list[AttributeDie]]:
        result = roller.roll(self.expression, source)
        rolls = [
            AttributeDie(term.sides, die.face, _SET_ASIDE.get(die.fate, "kept"))
            for term in result.dice
            for die in term.rolls
        ]
        return math.floor(result.total), rolls
