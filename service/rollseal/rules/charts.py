"""The chart method: a roll is looked up, and the best rows lead on to a higher chart."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice
from operator import attrgetter
from typing import TypeVar

from rollseal.dice.stream import Dice
from rollseal.rules.result import AttributeDie
from rollseal.rules.ruleset import ChartMethod, Row

AnyRow = TypeVar("AnyRow", bound=Row)
_LAST = attrgetter("last")


class ChartRoller:
    def __init__(self, method: ChartMethod) -> None:
        self.method = method
        self.notation = f"1d{method.sides}"
        self.work = method.best_of + 2 * len(method.charts)

    def roll(self, source: Dice) -> tuple[int, list[AttributeDie]]:
        sides = self.method.sides
        faces = source.faces(sides)
        rolls: list[AttributeDie] = []
        tries = self.method.best_of
        for number, rows in enumerate(self.method.charts, 1):
            thrown = list(islice(faces, tries))
            best = max(thrown)
            row = row_for(best, rows)
            dice = [AttributeDie(sides, face, "dropped", number) for face in thrown]
            printed = _as_printed(row, sides)
            dice[thrown.index(best)] = AttributeDie(sides, best, "kept", number, printed)
            rolls += dice
            tries = 1

            if row.score is None:
                continue
            if row.check is None:
                return row.score, rolls
            check = next(faces)
            rolls.append(AttributeDie(sides, check, "check", number))
            if check < row.check:
                return row.score, rolls
        raise AssertionError("ChartMethod admits no last chart that leads on")


def row_for(face: int, rows: Sequence[AnyRow]) -> AnyRow:
    return rows[bisect_left(rows, face, key=_LAST)]


def _as_printed(row: Row, sides: int) -> str:
    """Such as `05-06`. Percentile charts print 100 as 00."""
    ends = (row.first,) if row.first == row.last else (row.first, row.last)
    return "-".join(["00" if face == sides == 100 else f"{face:02}" for face in ends])
