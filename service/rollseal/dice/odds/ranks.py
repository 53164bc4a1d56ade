"""Keeps and drops by rank, which leave a window of the dice in sorted order."""

from collections.abc import Sequence
from math import ceil, exp, inf, log, prod
from typing import TypeGuard

from gmpy2 import mpz

from rollseal.dice.odds.budget import Budget
from rollseal.dice.odds.packing import Grid, step_of
from rollseal.dice.odds.rows import Row
from rollseal.dice.odds.sweep import Ranked, Sweep
from rollseal.dice.odds.weights import (
    CERTAIN,
    NEGLIGIBLE,
    NEGLIGIBLE_BITS,
    Value,
    Weights,
    mixture,
    tidied,
)
from rollseal.dice.tree import Drop, End, Keep, Modifier, Rank

_MOST_SLOTS_A_VALUE = 200  # sparser worths are cheaper to count row by row than to pack


def is_ranking(modifier: Modifier) -> TypeGuard[Keep | Drop]:
    """True for a keep or a drop by one `Rank`."""
    selectors = modifier.selectors if isinstance(modifier, (Keep, Drop)) else ()
    return len(selectors) == 1 and isinstance(selectors[0], Rank)


def lone_end(size: int, modifiers: Sequence[Modifier]) -> End | None:
    """Where the modifiers do no more than leave the highest die or the lowest, which of them."""
    ranking = list(filter(is_ranking, modifiers))
    if len(ranking) == len(modifiers) and len(window := window_of(size, ranking)) == 1:
        return "highest" if window.start == 0 else "lowest" if window.stop == size else None
    return None


def window_of(size: int, modifiers: Sequence[Keep | Drop]) -> range:
    """The ranks, from the highest down, that are left after these ranking modifiers."""
    window = range(size)
    for modifier in modifiers:
        [rank] = modifier.selectors
        assert isinstance(rank, Rank)
        edge = rank.count if rank.end == "highest" else max(len(window) - rank.count, 0)
        upper = isinstance(modifier, Keep) == (rank.end == "highest")
        window = window[:edge] if upper else window[edge:]
    return window


def total_within(row: Row, window: range, budget: Budget) -> Weights | None:
    """None when the dice must be seen: equal values differ in worth, or worths are scattered."""
    budget.spend(60 + sum(unseen.steps() for unseen, _ in row) * (9 + len(row) / 4))
    worths = {die.value: die.worth for unseen, _ in row for die, _ in unseen.dice}
    if any(die.worth != worths[die.value] for unseen, _ in row for die, _ in unseen.dice):
        return None
    near = [worth for worth in worths.values() if type(worth) is not float]
    if not near:
        return _infinities(row, window, worths)
    low, high, step = min(near), max(near), step_of(near)
    if (high - low) // step > _MOST_SLOTS_A_VALUE * len(near):
        return None
    grid = Grid(step, prod([mpz(die.total) ** count for die, count in row]).bit_length())
    slots = {value: grid.slot(max(low, min(worth, high)), low) for value, worth in worths.items()}
    ends = _infinities(row, window, worths) if len(near) < len(worths) else {}
    packed = _swept(row, window, slots, grid.bits, inf in ends, budget)
    budget.spend(grid.steps(packed.bit_length() // grid.bits, low))
    totals = grid.unpack(packed, low * len(window))
    return mixture([(CERTAIN, totals), (NEGLIGIBLE, ends)], budget) if ends else tidied(totals)


def _swept(
    row: Row, window: range, slots: dict[Value, int], bits: int, unbounded: bool, budget: Budget
) -> mpz:
    dice, counts = [die.values() for die, _ in row], tuple([count for _, count in row])
    last_slot = _out_of_reach(dice, counts, slots) if unbounded else inf
    shifts = {value: slot * bits for value, slot in slots.items()}
    ranked = Ranked(dice, counts, window, shifts, last_slot * bits)
    sweep = min(Sweep(ranked, True, budget), Sweep(ranked, False, budget), key=Sweep.effort)
    outcomes = int(min(last_slot, max(slots.values()) * len(window))) + 1
    budget.hold(outcomes, bits * (4 + sweep.edge))
    return sweep.total()


def _out_of_reach(dice: list[Weights], counts: Sequence[int], slots: dict[Value, int]) -> int:
    """A slot that even all the dice together reach with a negligible chance (Chernoff's bound)."""

    def bound(slope: float) -> float:
        exponent = NEGLIGIBLE_BITS * log(2)
        for die, count in zip(dice, counts, strict=True):
            total = sum(die.values())
            moment = sum([w / total * exp(slope * slots[value]) for value, w in die.items()])
            exponent += count * log(moment)
        return exponent / slope

    # Any slope gives a true bound, and the best lies a little short of the steepest useful one.
    steepest = NEGLIGIBLE_BITS * log(2) / (max(slots.values()) + 1)
    return ceil(min(bound(steepest / 2), bound(steepest * 0.85))) + 1


def _infinities(row: Row, window: range, worths: dict[Value, Value]) -> Weights:
    """Those that are kept when every die is at its highest, or every die at its lowest."""
    kept = []
    for end in (min, max):
        extremes = [[end(die.value for die, _ in unseen.dice)] * count for unseen, count in row]
        values = sorted([value for heap in extremes for value in heap], reverse=True)
        kept += values[window.start : window.stop]
    return {worths[value]: 1 for value in kept if abs(worths[value]) == inf}
