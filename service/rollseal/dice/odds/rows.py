"""The ways that a pool can lie. A die stays unseen, as its odds, until a modifier must look at it.

Ten dice that have exploded twice are one row of two heaps: ten dice that show anything but the
top face, and two that show it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from math import gcd, lcm
from typing import Self, TypeAlias

from gmpy2 import mpq
from msgspec import Struct
from msgspec.structs import replace

from rollseal.dice.odds.budget import Budget
from rollseal.dice.odds.weights import CERTAIN, Chance, Value, Weights, tallied, value_steps

STEPS_A_DIE = 2  # to make or to test one `Die`
_BITS_A_DIE = 2000  # the memory of one `Die` with its weight
_MAX_HEAPS = 300_000  # in all rows together, to bound their memory


class Die(Struct, frozen=True, order=True, gc=False):
    value: Value
    worth: Value
    endless: bool = False  # stands for any number of such dice, where a chain was cut short


class Unseen(Struct, frozen=True, order=True, cache_hash=True):
    """A die that may be any of `dice`, each with its weight."""

    # Compared in this order, which tells most apart without a look at their dice.
    throw: int  # which throw of a mix it is from
    total: int
    dice: tuple[tuple[Die, int], ...]

    @classmethod
    def of(cls, dice: Iterable[tuple[Die, int]], throw: int = 0) -> Self:
        merged = tallied(dice)
        if (common := gcd(*merged.values())) > 1:
            merged = {die: weight // common for die, weight in merged.items()}
        return cls(throw, sum(merged.values()), tuple(merged.items()))

    @classmethod
    def showing(cls, weights: Weights, budget: Budget, throw: int = 0) -> Self:
        budget.hold(len(weights), _BITS_A_DIE)
        budget.spend(len(weights) * (STEPS_A_DIE + 2 * value_steps(weights)))
        return cls.of([(Die(value, value), weight) for value, weight in weights.items()], throw)

    @classmethod
    def either(cls, *parts: tuple[Chance, "Unseen"]) -> Self:
        shares = [(chance / unseen.total, unseen) for chance, unseen in parts if chance]
        unit = lcm(*[int(share.denominator) for share, _ in shares])
        factors = [(int(share * unit), unseen) for share, unseen in shares]
        dice = [(die, weight * factor) for factor, each in factors for die, weight in each.dice]
        return cls.of(dice, parts[0][1].throw)

    @property
    def first(self) -> Die:
        """Speaks for all, in whatever they have in common."""
        return self.dice[0][0]

    def steps(self) -> float:
        """Of one pass over what it can show."""
        worths = [die.worth for die, _ in self.dice]
        bits = self.total.bit_length()
        return 8 + len(worths) * (STEPS_A_DIE + 2 * value_steps(worths) + bits / 100)

    def changed(self, change: Callable[[Die], Die]) -> "Unseen":
        changed = Unseen.of([(change(die), weight) for die, weight in self.dice], self.throw)
        return self if changed == self else changed

    def in_place_of(self, other: "Unseen") -> "Unseen":
        """What endless dice turn into, or earn, is endless too."""
        return self.endless() if other.is_endless() else self

    def given(self, passes: Callable[[Value], bool]) -> tuple[Chance, "Unseen"]:
        """The chance that its value passes, and the die given that it does."""
        passing = [each for each in self.dice if passes(each[0].value)]
        if len(passing) == len(self.dice):
            return CERTAIN, self
        chance = mpq(sum([weight for _, weight in passing]), self.total)
        return chance, Unseen.of(passing, self.throw)

    def is_endless(self) -> bool:
        return any(die.endless for die, _ in self.dice)

    def endless(self, endless: bool = True) -> "Unseen":
        return self.changed(lambda die: replace(die, endless=endless))

    def split(self, passes: Callable[[Value], bool]) -> tuple[Chance, "Unseen", "Unseen"]:
        """As `given`, and also the die given that it does not pass."""
        return *self.given(passes), self.given(lambda value: not passes(value))[1]

    def values(self) -> Weights:
        return tallied([(die.value, weight) for die, weight in self.dice])

    def worths(self) -> Weights:
        return tallied([(die.worth, weight) for die, weight in self.dice])


class Bag(Struct, frozen=True):
    """Where a pool's new dice come from. That of a group or a mix is empty."""

    faces: Sequence[int]
    fresh: Unseen
    budget: Budget

    @classmethod
    def of(cls, faces: Sequence[int], budget: Budget, throw: int = 0) -> Self:
        budget.hold(len(faces), _BITS_A_DIE)
        return cls(faces, Unseen.showing(Counter(faces), budget, throw), budget)

    def rerolled(self, die: Unseen, goes: Callable[[Value], bool], repeat: bool) -> Unseen:
        """A reroll that repeats lands on one of the faces that it spares."""
        self.budget.spend(30 + 2 * die.steps() + 3 * len(self.faces) * STEPS_A_DIE)
        chance, stays = die.given(lambda value: not goes(value))
        landing = self.fresh.given(lambda value: not goes(value))[1] if repeat else self.fresh
        return Unseen.either((chance, stays), (1 - chance, landing.in_place_of(die)))


Heap: TypeAlias = tuple[Unseen, int]  # so many independent dice, all alike
Row: TypeAlias = tuple[Heap, ...]
Way: TypeAlias = tuple[Row, Chance]
Rows: TypeAlias = dict[Row, Chance]


def size_of(row: Row) -> int:
    return sum([count for _, count in row])


def one_by_one(row: Row) -> Row:
    return tuple([(die, 1) for die, count in row for _ in range(count)])


def way_steps(row: Row, chance: Chance) -> float:
    bits: int = chance.denominator.bit_length()
    return 4 + len(row) + bits / 100 + bits * bits / 500_000


def gathered(ways: Iterable[Way], in_order: bool, budget: Budget) -> Rows:
    """Adds up the chances of like rows. Where order does not matter, far more of them are alike."""
    rows: Rows = {}
    for row, chance in ways:
        budget.spend(way_steps(row, chance) * (4 if in_order else 2))
        row = _runs(row) if in_order else _sorted_heaps(row)
        rows[row] = rows[row] + chance if row in rows else chance
        hold_rows(len(rows), len(row), budget)
    return rows


def _runs(row: Row) -> Row:
    runs = groupby((heap for heap in row if heap[1]), key=lambda heap: heap[0])
    return tuple([(die, size_of(tuple(heaps))) for die, heaps in runs])


def _sorted_heaps(row: Row) -> Row:
    """Dice sort by their throw first, which is all the order that ties in a mix need."""
    counts: dict[Unseen, int] = {}
    for die, count in row:
        if count:
            counts[die] = counts.get(die, 0) + count
    return tuple(sorted(counts.items()))


def joined(parts: Sequence[Sequence[Way]], budget: Budget) -> list[Way]:
    """Independent parts of a pool, laid end to end."""
    count, heaps = 1, 0
    for part in parts:
        count, heaps = count * len(part), heaps + len(part[0][0])
        hold_rows(count, heaps, budget)
    ways: list[Way] = [((), CERTAIN)]
    for part in parts:
        budget.spend(len(ways) * len(part) * (way_steps(*ways[-1]) + way_steps(*part[-1])) / 3)
        ways = [(row + more, chance * other) for row, chance in ways for more, other in part]
    return ways


def hold_rows(count: int, heaps_each: int, budget: Budget) -> None:
    if count * (4 + heaps_each) > _MAX_HEAPS:
        raise budget.too_long()
