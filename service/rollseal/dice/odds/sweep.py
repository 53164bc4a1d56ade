"""Adds up the dice between two ranks, without listing the ways that they can fall.

The values are visited in order of rank. At each, some of the dice not yet placed turn out to
show it. Once the last edge of the window is passed, the dice that remain are all kept or all
dropped, and need not be told apart. Nor need heaps that have the same values left: coming down
to 6, a d8 that has yet to be placed is a d6.
"""

from collections.abc import Sequence
from math import comb, inf, prod
from typing import TypeAlias

import gmpy2
from gmpy2 import mpz
from msgspec import Struct

from rollseal.dice.odds.budget import Budget
from rollseal.dice.odds.packing import multiplying_steps
from rollseal.dice.odds.weights import Value, Weights

# For each count of the dice of each heap that are still to be placed, the packed totals so far.
_States: TypeAlias = dict[tuple[int, ...], mpz]
_COST_OF_KEEPING_REST = 8  # a state then holds longer integers


class Ranked(Struct, frozen=True):
    """Heaps of dice, and the window of their ranks, from the top, that is to be added up."""

    dice: list[Weights]  # for one die of each heap, the weight of each value
    counts: tuple[int, ...]
    window: range
    shifts: dict[Value, int]  # how far a kept die of each value moves a packed total up
    most_bits: float  # of a packed total; those beyond are left out


class _Visit(Struct, frozen=True):
    value: Value
    weight: int
    heaps: list[int]  # that are alike from here on; the first stands for all
    is_last: bool  # for these heaps


class Sweep:
    def __init__(self, ranked: Ranked, downwards: bool, budget: Budget) -> None:
        self.ranked, self.budget = ranked, budget
        self.size = size = sum(ranked.counts)
        mirrored = range(size - ranked.window.stop, size - ranked.window.start)
        self.window = window = ranked.window if downwards else mirrored
        # Sums of the dice that remain pay only when few are dropped, and no tail can be cut.
        few_dropped = window.stop == size and _COST_OF_KEEPING_REST * window.start < size
        self.keeps_rest = few_dropped and ranked.most_bits == inf
        self.edge = window.start if self.keeps_rest else window.stop
        self.visits = _visits(ranked.dice, downwards)
        # For one die of each heap, what it can still show: packed if it is kept, else its weight.
        self.rests: list[mpz] = []

    def effort(self) -> int:
        """Roughly, for choosing between the two directions."""
        begun, effort = set[int](), 0
        for visit in self.visits:
            begun = begun.difference(visit.heaps)
            states = prod([self.ranked.counts[heap] + 1 for heap in begun]) * self.edge
            effort += min(states, comb(self.edge + len(begun), len(begun) + 1))
            begun.update(() if visit.is_last else visit.heaps[:1])
        return effort * (_COST_OF_KEEPING_REST if self.keeps_rest else 1)

    def total(self) -> mpz:
        budget, dice, shifts = self.budget, self.ranked.dice, self.ranked.shifts
        if self.keeps_rest:
            budget.spend(sum(map(len, dice)) * max(shifts.values()) / 8000)
        self.rests = [
            sum(self._as_rest(weight, shifts[value]) for value, weight in die.items())
            for die in dice
        ]
        states: _States = {self.ranked.counts: mpz(1)}
        total = mpz(0)
        for visit in budget.alike(self.visits) if len(dice) == 1 else self.visits:
            heap, shift = visit.heaps[0], shifts[visit.value]
            face = self._as_rest(visit.weight, shift)
            for each in visit.heaps:
                self.rests[each] -= face
            before, states = _merged(states, visit.heaps), {}
            for counts, packed in before.items():
                self._place(counts, packed, visit, shift, states)
                total += self._finish(counts, packed, heap, face, shift)
            budget.spend(5 + len(before) * total.bit_length() / 40_000)
            budget.hold(len(states), max(states.values(), default=total).bit_length() // 2)
        return total

    def _as_rest(self, weight: int, shift: int) -> mpz:
        return mpz(weight) << shift if self.keeps_rest else mpz(weight)

    def _place(
        self, counts: tuple[int, ...], packed: mpz, visit: _Visit, shift: int, states: _States
    ) -> None:
        """The cases in which too few dice show this value to reach the edge."""
        heap, weight = visit.heaps[0], visit.weight
        left, placed = counts[heap], self.size - sum(counts)
        start = max(self.window.start, placed)
        most = min(left, self.edge - placed - 1, start - placed + self._room(packed, shift))
        cases = range(left if visit.is_last else 0, most + 1)
        factor_bits = len(cases) * weight.bit_length() + min(left, 4 * len(cases))
        bits = packed.bit_length() + len(cases) * shift / 4
        each = 3 + len(counts) / 8 + factor_bits / 70 + multiplying_steps(bits, factor_bits / 2)
        self.budget.spend(3 + len(counts) / 3 + len(cases) * each)
        before, behind = counts[:heap], counts[heap + 1 :]
        for some in cases:
            state = (*before, left - some, *behind)
            more = packed * (gmpy2.comb(left, some) * weight**some)
            if placed + some > start:
                more = self._shifted(more, shift * (placed + some - start))
            states[state] = states[state] + more if state in states else more

    def _finish(
        self, counts: tuple[int, ...], packed: mpz, heap: int, face: mpz, shift: int
    ) -> mpz:
        """The cases in which enough do: all cases, less those in which too few do."""
        left, placed, rest = counts[heap], self.size - sum(counts), self.rests[heap]
        needed = self.edge - placed
        kept = self.edge - max(self.window.start, placed)
        if left < needed or kept > self._room(packed, shift):
            return mpz(0)
        others = [(self.rests[h], count) for h, count in enumerate(counts) if count and h != heap]
        bits = sum([each.bit_length() * count for each, count in [(face + rest, left), *others]])
        self.budget.spend(
            15
            + needed * (2.5 + min(left, 4 * needed) / 70)
            + needed * multiplying_steps(bits, rest.bit_length())
            + len(others) * (2 + multiplying_steps(bits / 2, bits / len(counts)))
            + 3 * multiplying_steps(bits / 2, bits / 2)
            + multiplying_steps(packed.bit_length(), bits)
        )
        too_few = mpz(0)
        for some in range(needed):
            too_few = too_few * rest + gmpy2.comb(left, some) * face**some
        enough = (face + rest) ** left - too_few * rest ** (left - needed + 1)
        enough *= prod([each**count for each, count in others])
        if self.keeps_rest:
            return packed * (enough >> shift * needed)
        return self._shifted(packed * enough, shift * kept)

    def _room(self, packed: mpz, shift: int) -> int:
        """How many more dice with this shift can be kept before every total is left out."""
        if self.ranked.most_bits == inf or not shift:
            return self.size
        return int(self.ranked.most_bits - 1 - packed.bit_scan1()) // shift

    def _shifted(self, packed: mpz, bits: int) -> mpz:
        if packed.bit_length() + bits > self.ranked.most_bits:
            packed = gmpy2.f_mod_2exp(packed, int(self.ranked.most_bits) - bits)
        return packed << bits


def _visits(dice: Sequence[Weights], downwards: bool) -> list[_Visit]:
    """Found from the far end: heaps are alike at a value if they are alike there and beyond it."""
    visits: dict[tuple[Value, int, int], _Visit] = {}
    for heap, die in enumerate(dice):
        beyond = 0
        for value in sorted(die, reverse=not downwards):
            key = value, die[value], beyond
            visit = visits.setdefault(key, _Visit(value, die[value], [], not beyond))
            visit.heaps.append(heap)
            beyond = id(visit)
    return sorted(visits.values(), key=lambda visit: visit.value, reverse=downwards)


def _merged(states: _States, heaps: list[int]) -> _States:
    """With the dice of all these heaps counted in the first."""
    if len(heaps) == 1:
        return states
    merged: _States = {}
    for counts, packed in states.items():
        moved = list(counts)
        for heap in heaps[1:]:
            moved[heaps[0]], moved[heap] = moved[heaps[0]] + moved[heap], 0
        state = tuple(moved)
        merged[state] = merged[state] + packed if state in merged else packed
    return merged
