"""What each modifier does to the ways that a pool can lie. `tray.py` does it to one roll."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from typing import TypeAlias, assert_never

from gmpy2 import mpq
from msgspec import Struct

from rollseal.dice.odds.budget import MAX_STEPS
from rollseal.dice.odds.chains import Chains
from rollseal.dice.odds.extremes import extreme_of
from rollseal.dice.odds.picking import Picker
from rollseal.dice.odds.rows import Bag, Die, Row, Rows, Unseen, Way, gathered, size_of, way_steps
from rollseal.dice.odds.sums import repeated
from rollseal.dice.odds.unique import made_unique
from rollseal.dice.odds.weights import CERTAIN, Value
from rollseal.dice.selection import matcher, selectors_of, worth_of
from rollseal.dice.tree import (
    Clamp,
    Condition,
    Drop,
    Explode,
    Keep,
    KeepSet,
    Modifier,
    Rank,
    Reroll,
    Score,
    Unique,
)

_Action: TypeAlias = Callable[[Row], Iterable[Way]]


class Step(Struct, frozen=True):
    """A modifier, with what those after it need."""

    modifier: Modifier
    in_order: bool  # whether they can tell the order of the dice
    ranked: int  # how many dice they can pick by rank


def ranks_in(modifier: Modifier) -> list[Rank]:
    return [each for each in selectors_of(modifier) if isinstance(each, Rank)]


def is_die_by_die(modifier: Modifier) -> bool:
    """True when what it does to one die does not depend on the others."""
    limited = isinstance(modifier, (Reroll, Explode)) and modifier.limit is not None
    return not (limited or isinstance(modifier, (Unique, KeepSet)) or ranks_in(modifier))


def steps_of(modifiers: Sequence[Modifier]) -> list[Step]:
    """A rank sees order only in ties, where dice drawn after a score differ in worth."""
    last_to_see_order, scored, uneven = -1, False, False
    for place, each in enumerate(modifiers):
        limited = isinstance(each, Reroll) and each.limit is not None
        if limited or isinstance(each, Unique) or (uneven and ranks_in(each)):
            last_to_see_order = place
        scored = scored or isinstance(each, Score)
        uneven = uneven or (scored and isinstance(each, (Reroll, Explode)))
    ranked = sum([rank.count for each in modifiers for rank in ranks_in(each)])
    return [Step(each, place < last_to_see_order, ranked) for place, each in enumerate(modifiers)]


def modified(rows: Rows, steps: Sequence[Step], bag: Bag) -> Rows:
    for step in steps:
        bag.budget.spend(80)
        action = _action(step, bag)
        ways = ((new, p * q) for row, p in rows.items() for new, q in action(row))
        rows = gathered(ways, step.in_order, bag.budget)
    return rows


def _action(step: Step, bag: Bag) -> _Action:
    match modifier := step.modifier:
        case Clamp(test, bound):
            beyond = matcher((Condition(test, bound),), bag.faces)
            return _on_each(lambda die: die.changed(partial(_clamped, beyond, bound)), bag)
        case Score(when):
            score = partial(_scored, matcher((when,), bag.faces), modifier)
            return _on_each(lambda die: die.changed(score), bag)
        case Unique():
            return partial(made_unique, modifier, bag, step.in_order)
        case Keep(selectors) | Drop(selectors):
            return partial(_sifted, step, Picker(selectors, bag))
        case Reroll(selectors, repeat) if is_die_by_die(modifier):
            goes = matcher(selectors, bag.faces)
            return _on_each(lambda die: bag.rerolled(die, goes, repeat), bag, len(selectors))
        case Reroll() | Explode():
            chains = Chains(modifier, bag, step.in_order, step.ranked)
            compounds = isinstance(modifier, Explode) and modifier.compound
            return _on_each(chains.compounded, bag) if compounds else chains.after
        case KeepSet():
            return partial(_kept_set, modifier, bag)
        case _:
            assert_never(modifier)


def _kept_set(keep: KeepSet, bag: Bag, row: Row) -> Iterator[Way]:
    """Of the sets that add up to one total, each is as likely to be kept as to be thrown."""
    size, budget = size_of(row) // keep.sets, bag.budget
    budget.foresee(min(len(bag.faces) ** size, MAX_STEPS) * way_steps(row, CERTAIN) * 2)
    thrown = repeated(Counter(bag.faces), size, budget) if size else {0: 1}
    kept = extreme_of([(thrown, keep.sets)], keep.end, budget)
    whole = sum(kept.values())
    heaps = {face: (Unseen.showing({face: 1}, budget), 1) for face in bag.faces}
    for faces in product(bag.faces, repeat=size):
        yield (
            tuple(map(heaps.__getitem__, faces)),
            mpq(kept[sum(faces)], whole * thrown[sum(faces)]),
        )


def _on_each(change: Callable[[Unseen], Unseen], bag: Bag, tests: int = 1) -> _Action:
    @cache
    def changed(die: Unseen) -> Unseen:
        bag.budget.spend((1 + tests) * die.steps())
        return change(die)

    return lambda row: [(tuple([(changed(die), count) for die, count in row]), CERTAIN)]


def _sifted(step: Step, picker: Picker, row: Row) -> Iterator[Way]:
    keeps = isinstance(step.modifier, Keep)
    if keeps and not picker.has_conditions:
        # Keeping so many dice puts an end to any endless chain.
        picker.budget.spend(2 * sum(die.steps() for die, _ in row))
        row = tuple([(die.endless(False), count) for die, count in row])
    for marked, chance in picker.marked(row, step.in_order):
        yield tuple([heap for heap, picked in marked if picked == keeps]), chance


def _clamped(beyond: Callable[[Value], bool], bound: Value, die: Die) -> Die:
    return Die(bound, bound, die.endless) if beyond(die.value) else die


def _scored(passes: Callable[[Value], bool], score: Score, die: Die) -> Die:
    worth = worth_of(score, die.value) if passes(die.value) else score.otherwise
    return die if worth is None else Die(die.value, worth, die.endless)
