"""How many dice a pool can draw, and what it can come to."""

from collections.abc import Sequence
from typing import assert_never

from msgspec import Struct

from rollseal.dice.limits.chances import chained, chance_on, edges_of
from rollseal.dice.limits.span import MAX_DICE, MAX_WORK, LimitError, Span, too_much_work
from rollseal.dice.selection import faces_of, pick, selectors_of
from rollseal.dice.tray import Tray
from rollseal.dice.tree import (
    Clamp,
    DieKind,
    Drop,
    Explode,
    Keep,
    KeepSet,
    Modifier,
    Rank,
    Reroll,
    Score,
    Selector,
    Unique,
)


class Bounded(Struct, frozen=True, gc=False):
    """A pool after its modifiers."""

    fewest: int
    most: int
    values: Span
    worths: Span
    total: Span
    drawn: int
    work: int


class PoolBounds:
    """Follows a pool through its modifiers, assuming the worst of each."""

    __slots__ = ("drawn", "fewest", "kind", "most", "sides", "steps", "touched", "values", "worths")

    def __init__(
        self,
        fewest: int,
        most: int,
        values: Span,
        kind: DieKind = "numbered",
        sides: range = range(0),
    ) -> None:
        self.fewest, self.most = fewest, most
        self.values = self.worths = values
        self.kind, self.sides = kind, sides
        self.drawn = most
        self.steps = 0
        self.touched = False

    def after(self, modifiers: Sequence[Modifier]) -> Bounded:
        for modifier in modifiers:
            if self.most and self.drawn <= MAX_DICE and self.steps <= MAX_WORK:
                self._modify(modifier)
        total, work = sum_of(self.fewest, self.most, self.worths), self.drawn + self.steps
        return Bounded(self.fewest, self.most, self.values, self.worths, total, self.drawn, work)

    def _modify(self, modifier: Modifier) -> None:
        self.steps += self.most * (len(selectors_of(modifier)) or 1)
        match modifier:
            case Keep(selectors):
                self.fewest, self.most = self._picked(selectors)
            case Drop(selectors):
                self._drop(selectors)
            case KeepSet(sets=sets):
                self.fewest, self.most = self.fewest // sets, self.most // sets
            case Reroll():
                self._reroll(modifier, self._picked(modifier.selectors)[1])
            case Explode():
                self._explode(modifier)
            case Unique():
                self._unique(modifier)
            case Clamp(test, bound):
                clamp = max if test == "<" else min
                low, high = clamp(self.values.low, bound), clamp(self.values.high, bound)
                whole = self.values.whole and bound.denominator == 1
                self.values = self.worths = Span(low, high, whole)
            case Score():
                self._score(modifier)
            case _:
                assert_never(modifier)
        self.touched = True

    def _picked(self, selectors: Sequence[Selector]) -> tuple[int, int]:
        fewest = most = 0
        for each in selectors:
            if isinstance(each, Rank):
                fewest, most = max(fewest, each.count), most + each.count
            else:
                most = self.most
        return min(fewest, self.fewest), min(most, self.most)

    def _drop(self, selectors: Sequence[Selector]) -> None:
        fewest, most = self._picked(selectors)
        self.fewest, self.most = max(self.fewest - most, 0), self.most - fewest

    def _draw(self, dice: int, selectors: Sequence[Selector] = (), less: int = 0) -> None:
        self.drawn += dice
        self.steps += dice * len(selectors)
        faces = faces_of(self.kind, self.sides[-1])
        new = Span(faces[0] - less, faces[-1], True)
        self.values |= new
        self.worths |= new

    def _new_dice(self, modifier: Reroll | Explode, picked: int) -> int:
        if modifier.repeat:
            rerolls = modifier.rerolls if isinstance(modifier, Explode) else ()
            chance = self._chance(modifier.selectors, rerolls)
            if chance >= 1 and modifier.limit is not None:
                return modifier.limit
            if chance >= 1:
                verb = "is rerolled" if isinstance(modifier, Reroll) else "explodes"
                raise LimitError(f"Every face {verb}, so the roll cannot end")
            # Untouched dice start a chain no more often than new dice prolong one.
            picked = chained(picked, chance) + (picked if self.touched else 0)
        return picked if modifier.limit is None else min(picked, modifier.limit)

    def _reroll(self, reroll: Reroll, picked: int) -> None:
        self._draw(self._new_dice(reroll, picked), reroll.selectors)

    def _explode(self, explode: Explode) -> None:
        new = self._new_dice(explode, self._picked(explode.selectors)[1])
        self._draw(new, explode.selectors, less=explode.penetrate)
        for reroll in explode.rerolls:
            self._reroll(reroll, new)
        if explode.compound:
            low, high, whole = self.values.low, self.values.high, self.values.whole
            self.values = self.worths = Span(
                low + new * min(low, 0), high + new * max(high, 0), whole
            )
        else:
            self.most += new

    def _unique(self, unique: Unique) -> None:
        chance = (self.most - 1) / self.sides[0]
        if self.kind == "sparse-fate" and self.most > 1:
            chance += 3 / 6  # its blank is four faces of the six
        if unique.only:
            chance = min(chance, self._chance((unique.only,)))
        if unique.repeat and chance >= 1:
            raise LimitError("The dice can outnumber the faces, so they cannot all be unique")
        self._draw(self.most + (chained(self.most, chance) if unique.repeat else 0))

    def _score(self, score: Score) -> None:
        self.steps += self.most * len(score.cancelled_by)
        if isinstance(score.worth, str):
            passed = Span(-self.values.high, -self.values.low, self.values.whole)
        else:
            passed = Span.of(score.worth, 0) if score.cancelled_by else Span.of(score.worth)
        self.worths = passed | (
            self.worths if score.otherwise is None else Span.of(score.otherwise)
        )

    def _chance(self, selectors: Sequence[Selector], rerolls: Sequence[Reroll] = ()) -> float:
        """The greatest chance that a new die is picked, after the rerolls made on it."""
        sizes = {self.sides[0], self.sides[-1]}
        if len(sizes) > 1:
            edges = edges_of([*selectors, *(s for each in rerolls for s in each.selectors)], ())
            sizes.update(size for edge in edges for size in (edge - 1, edge) if size in self.sides)
            self.steps += len(sizes) * len(edges) * len(selectors)
            if self.steps > MAX_WORK:
                raise too_much_work()
        return max(chance_on(faces_of(self.kind, size), selectors, rerolls) for size in sizes)


def sum_of(fewest: int, most: int, worths: Span) -> Span:
    low, high = worths.low, worths.high
    return Span(
        low * (most if low < 0 else fewest), high * (most if high > 0 else fewest), worths.whole
    )


def exact_total(members: Sequence[Span], modifiers: tuple[Modifier, ...]) -> Span | None:
    """Exact bounds for a group of numbers, or one that only ranks, as in {1d4 - 2, 1}kh1."""
    if all(each.low == each.high for each in members):
        return Span.of(Tray.holding([each.low for each in members]).total(modifiers))
    ends = [[each.low for each in members], [each.high for each in members]]
    for modifier in modifiers:
        if not isinstance(modifier, (Keep, Drop)) or [*map(type, modifier.selectors)] != [Rank]:
            return None
        for values in ends:
            picked, keeps = set(pick(modifier.selectors, values, ())), isinstance(modifier, Keep)
            values[:] = [each for i, each in enumerate(values) if (i in picked) == keeps]
    return Span(sum(ends[0]), sum(ends[1]), all(each.whole for each in members))
