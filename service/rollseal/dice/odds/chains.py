"""The new dice that rerolls and explosions draw."""

from collections.abc import Iterable, Iterator
from functools import cache
from math import inf

from gmpy2 import comb, mpq

from rollseal.dice.odds.picking import Marked, Picker
from rollseal.dice.odds.rows import (
    Bag,
    Die,
    Heap,
    Row,
    Rows,
    Unseen,
    Way,
    gathered,
    one_by_one,
    size_of,
    way_steps,
)
from rollseal.dice.odds.sums import added
from rollseal.dice.odds.weights import CERTAIN, NEGLIGIBLE, Chance, Weights, endless_totals, mixture
from rollseal.dice.selection import matcher
from rollseal.dice.tree import Explode, Reroll


class Chains:
    """What follows a picked die: some dice that `go` on, then one that comes to a `stop`.

    An endless chain is followed for at least the `ranked` dice that later modifiers can pick.
    """

    def __init__(self, modifier: Reroll | Explode, bag: Bag, in_order: bool, ranked: int) -> None:
        self.budget, self.in_order, self.ranked = bag.budget, in_order, ranked
        self.picker = Picker(modifier.selectors, bag)
        self.limit = inf if modifier.limit is None else modifier.limit
        self.endless = cache(Unseen.endless)
        self.explodes = isinstance(modifier, Explode)

        new = bag.fresh
        self.budget.spend(new.steps())
        for reroll in modifier.rerolls if isinstance(modifier, Explode) else ():
            new = bag.rerolled(new, matcher(reroll.selectors, bag.faces), reroll.repeat)
        self.chance, self.go, self.stop = (
            self.picker.split(new) if modifier.repeat else (mpq(0), Unseen.of(()), new)
        )
        # Dice just like new ones are themselves the starts of chains, and need no picking.
        self.start = new if modifier.repeat and self.limit == inf else None
        if isinstance(modifier, Explode) and modifier.penetrate:
            self.start = None
            self.go, self.stop = self.go.changed(_less_one), self.stop.changed(_less_one)

    def after(self, row: Row) -> Iterable[Way]:
        if not self.in_order and len(row) == 1 and row[0][0] == self.start:
            return self._new_dice(row[0][1], inf)
        # Which dice a limited reroll replaces depends on their order; an explosion only adds dice.
        if not self.in_order and (self.explodes or self.limit == inf):
            return self._all_at_once(row)
        if not self.picker.ranks:
            dice = self.budget.each(one_by_one(row), 40)
            return self._in_turn([list(self.picker.marked((die,), True)) for die in dice])
        return (
            (way, chance * further)
            for marked, chance in self.picker.marked(row, True)
            for way, further in self._in_turn([[([die], CERTAIN)] for die in marked])
        )

    def compounded(self, die: Unseen) -> Unseen:
        """The die, with its whole chain added in if it is picked."""
        chance, picked, spared = self.picker.split(die)
        if not chance:
            return die
        totals = mixture(self._chain_totals(picked.worths()), self.budget)
        grown = Unseen.showing(totals, self.budget, die.throw)
        return Unseen.either((1 - chance, spared), (chance, grown.in_place_of(die)))

    def _chain_totals(self, first: Weights) -> Iterator[tuple[Chance, Weights]]:
        """Each round doubles the longest chain: `run` is that many dice, all going on."""
        budget, run, further = self.budget, self.go.worths(), self.chance
        total, ends = added(first, self.stop.worths(), budget), endless_totals(run)
        while ends and further >= NEGLIGIBLE:
            longer = added(total, run, budget)
            share = further / (1 + further)
            total, further = mixture([(1 - share, total), (share, longer)], budget), further**2
            if further >= NEGLIGIBLE:
                run = added(run, run, budget)
        yield 1 - further, total
        if further:
            yield further, ends or total

    def _all_at_once(self, row: Row) -> Iterator[Way]:
        for marked, chance in self.picker.marked(row, False):
            picked = tuple([heap for heap, is_picked in marked if is_picked])
            endless = self.limit == inf and any(die.first.endless for die, _ in picked)
            stay = tuple([heap for heap, is_picked in marked if self.explodes or not is_picked])
            for new, further in self._new_dice(size_of(picked), self.limit):
                if endless:
                    new = tuple([(self.endless(die), count) for die, count in new])
                yield stay + new, chance * further

    def _in_turn(self, dice: list[list[tuple[Marked, Chance]]]) -> list[Way]:
        """Follows the dice from left to right, with how many new dice may still be drawn."""
        states: dict[float, Rows] = {self.limit: {(): CERTAIN}}
        for ways in self.budget.alike(dice):
            moves: dict[float, list[tuple[Rows, Row, Chance]]] = {}
            for left, rows in states.items():
                for [(heap, picked)], chance in ways:
                    for new, drawn, further in self._after_one(heap, left if picked else 0):
                        moves.setdefault(left - drawn, []).append((rows, new, chance * further))
            self.budget.foresee(sum(len(move[0]) for each in moves.values() for move in each) * 20)
            states = {
                left: gathered(
                    ((row + new, p * q) for rows, new, q in each for row, p in rows.items()),
                    self.in_order,
                    self.budget,
                )
                for left, each in moves.items()
            }
        return [way for rows in states.values() for way in rows.items()]

    def _after_one(self, heap: Heap, limit: float) -> Iterator[tuple[Row, int, Chance]]:
        """What comes of one picked die, and how many dice that draws."""
        for ((go, going), (stop, stopped)), chance in self._new_dice(1, limit):
            drawn = going + stopped
            if self.explodes:
                yield (heap, (go, going), (stop, stopped)), drawn, chance
            else:
                yield (((stop if stopped else go, 1) if drawn else heap),), drawn, chance

    def _new_dice(self, chains: int, limit: float) -> list[Way]:
        self.budget.spend(15)
        lengths = list(self._lengths(chains, limit))
        ways: list[Way] = [
            (((self.go, going), (self.stop, stopped)), chance) for going, stopped, chance in lengths
        ]
        if limit == inf and len(ways) > 1:
            going, stopped, chance = lengths[-1]
            ways[-1] = ((self.endless(self.go), going), (self.stop, stopped)), chance
        return ways

    def _lengths(self, chains: int, limit: float) -> Iterator[tuple[int, int, Chance]]:
        """How many dice go on and how many stop, in all these chains together, with the chance.

        What is left of an endless chain comes last.
        """
        on, off = self.chance, 1 - self.chance
        left, chance, going = CERTAIN, off**chains, 0
        while left and going + chains <= limit:
            self.budget.spend(3 * way_steps((), left))
            if limit == inf and left < NEGLIGIBLE and going > self.ranked:
                yield going, chains, left
                return
            if chance:
                yield going, chains, chance
            left -= chance
            chance *= on * mpq(going + chains, going + 1)
            going += 1
        # The rest is the chance of reaching the limit before every chain has stopped.
        for stopped in range(min(chains, int(limit) + 1) if left else 0):
            going = int(limit) - stopped
            chance = comb(going + stopped, going) * on**going * off**stopped
            self.budget.spend(3 * way_steps((), chance) + min(going, stopped))
            if chance:
                yield going, stopped, chance


def _less_one(die: Die) -> Die:
    return Die(die.value - 1, die.value - 1)
