"""Which dice of a row a modifier picks. Heaps are split only as far as it takes to tell.

For a rank, that is three ways: ahead of the last die picked, level with it, and behind it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from operator import eq, gt, lt
from typing import TypeAlias

from gmpy2 import comb

from rollseal.dice.odds.budget import Budget
from rollseal.dice.odds.rows import (
    Bag,
    Heap,
    Row,
    Unseen,
    Way,
    hold_rows,
    joined,
    one_by_one,
    size_of,
    way_steps,
)
from rollseal.dice.odds.weights import CERTAIN, Chance, Value
from rollseal.dice.selection import matcher, ranked
from rollseal.dice.tree import End, Rank, Selector

# A row in which each heap is known to be picked, or known not to be.
Marked: TypeAlias = list[tuple[Heap, bool]]
# A way to lie, with how many of its dice are ahead of some value, and how many behind it.
_Deal: TypeAlias = tuple[Row, Chance, int, int]


class Picker:
    def __init__(self, selectors: Sequence[Selector], bag: Bag) -> None:
        self.budget, self.tests = bag.budget, len(selectors)
        self.ranks = [each for each in selectors if isinstance(each, Rank)]
        self.has_conditions = len(self.ranks) < len(selectors)
        self.passes = matcher(selectors, bag.faces)
        # Many rows hold the same dice. These caches end with the picker.
        self.split = cache(partial(_split, self.passes, len(selectors), bag.budget))
        self.thirds = cache(partial(_thirds, bag.budget))

    def marked(self, row: Row, in_order: bool) -> Iterator[tuple[Marked, Chance]]:
        if in_order:
            self.budget.spend(size_of(row))
            row = one_by_one(row)
        ways: Iterable[Way] = [(row, CERTAIN)]
        if self.has_conditions:
            ways = joined([self._by_condition(*heap) for heap in row], self.budget)
        for rank in self.ranks:
            ways = [(finer, p * q) for way, p in ways for finer, q in self._by_rank(way, rank)]
        return ((self._marks(way), chance) for way, chance in ways)

    def _marks(self, row: Row) -> Marked:
        self.budget.spend((3 + len(row)) * (2 + self.tests + len(self.ranks)))
        picked = [count * self.passes(die.first.value) for die, count in row]
        for rank in self.ranks:
            values, left = [die.first.value for die, _ in row], rank.count
            for place in ranked(values, rank):
                taken = min(left, row[place][1])
                picked[place], left = max(picked[place], taken), left - taken
        return [
            ((die, part), mark)
            for (die, count), some in zip(row, picked, strict=True)
            for part, mark in ((some, True), (count - some, False))
            if part
        ]

    def _by_condition(self, die: Unseen, count: int) -> list[Way]:
        chance, picked, spared = self.split(die)
        if chance in (0, 1):
            return [(((die, count),), CERTAIN)]
        self.budget.spend((count + 1) * way_steps((), chance**count) * 2)
        return [
            (
                _heaps((picked, some), (spared, count - some)),
                comb(count, some) * chance**some * (1 - chance) ** (count - some),
            )
            for some in range(count + 1)
        ]

    def _by_rank(self, row: Row, rank: Rank) -> Iterator[Way]:
        """For each level that the last die picked can show, the ways that put it there."""
        most_ahead, most_behind = rank.count - 1, size_of(row) - rank.count
        if most_ahead < 0 or most_behind <= 0:
            yield row, CERTAIN
            return
        self.budget.spend(sum(die.steps() for die, _ in row) / 2)
        for level in {each.value for die, _ in row for each, _ in die.dice}:
            ways: list[_Deal] = [((), CERTAIN, 0, 0)]
            for die, count in row:
                deals = self._deals(die, count, level, rank.end, most_ahead, most_behind)
                if not deals:
                    break
                pairs = len(ways) * len(deals)
                hold_rows(pairs, len(row), self.budget)
                self.budget.spend(pairs * (way_steps(*deals[0][:2]) / 2 + len(row) / 20))
                ways = [
                    (way + more, p * q, ahead + more_ahead, behind + more_behind)
                    for way, p, ahead, behind in ways
                    for more, q, more_ahead, more_behind in deals
                    if ahead + more_ahead <= most_ahead and behind + more_behind <= most_behind
                ]
            else:
                yield from (way[:2] for way in ways)

    def _deals(
        self, die: Unseen, count: int, level: Value, end: End, most_ahead: int, most_behind: int
    ) -> list[_Deal]:
        """Each way that a heap can fall about a level."""
        (p, ahead), (q, tied), (r, behind) = self.thirds(die, level, end)
        deals = []
        for a in range(min(count, most_ahead) + 1 if p else 1):
            behinds = range(0 if q else count - a, min(count - a, most_behind if r else 0) + 1)
            self.budget.spend(8 + len(behinds) * (12 + count * die.total.bit_length() / 20))
            for b in behinds:
                chance = comb(count, a) * comb(count - a, b) * p**a * r**b * q ** (count - a - b)
                deals.append((_heaps((ahead, a), (tied, count - a - b), (behind, b)), chance, a, b))
        return deals


def _split(
    passes: Callable[[Value], bool], tests: int, budget: Budget, die: Unseen
) -> tuple[Chance, Unseen, Unseen]:
    budget.spend(die.steps() * (1 + tests))
    return die.split(passes)


def _thirds(budget: Budget, die: Unseen, level: Value, end: End) -> list[tuple[Chance, Unseen]]:
    """The die given that it is ahead of a level, tied with it and behind it, with each chance."""
    budget.spend(30 + 1.5 * die.steps())
    thirds = [die.given(partial(test, level)) for test in (lt, eq, gt)]
    return thirds if end == "highest" else thirds[::-1]


def _heaps(*heaps: Heap) -> Row:
    return tuple([heap for heap in heaps if heap[1]])
