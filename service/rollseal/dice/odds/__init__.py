"""The odds of a roll, counted in whole numbers and never sampled. See docs/odds.md.

`nodes` walks the tree, and `summary` describes the `weights` that it comes to.

- An operation goes to `arithmetic`, which builds on `sums`, `extremes` and `pairs`.
- A pool goes to `pools`. It lies in `rows`, on which `modifiers` act with the help of `picking`,
  `chains` and `unique`. Its last keeps and drops are added up by `ranks` and `sweep`.

Every part charges its work to one `budget`, which refuses a roll that needs too much.
"""

from msgspec.structs import asdict

from rollseal.dice.odds.arithmetic import operated
from rollseal.dice.odds.budget import Budget, Pause
from rollseal.dice.odds.nodes import weights_of, weights_of_each
from rollseal.dice.odds.summary import Distribution, Odds, Outcome, PartOdds, Percentiles, summarise
from rollseal.dice.tree import Expression

__all__ = ["Distribution", "Odds", "Outcome", "PartOdds", "Percentiles", "odds_of"]


def odds_of(expression: Expression, pause: Pause | None = None) -> Odds:
    """Raises TooMuchWorkError for a roll whose odds would take too long, or too much room."""
    budget = Budget("notation", pause)
    if not expression.parts:
        return Odds(**asdict(summarise(weights_of(expression.root, budget), budget)))
    roots = [part.root for _, part in expression.parts]
    weights = weights_of_each(roots, budget)
    of_the_sum = summarise(operated("add", weights, budget), budget)
    distinct = dict(zip(roots, weights, strict=True))
    fields = {root: asdict(summarise(each, budget)) for root, each in distinct.items()}
    parts = [PartOdds(**fields[part.root], label=label) for label, part in expression.parts]
    return Odds(**asdict(of_the_sum), parts=tuple(parts))
