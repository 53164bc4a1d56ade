"""What a form needs to offer a rule set: its title, and its options in words."""

from msgspec import Struct

from rollseal.rules.builtin import TITLES
from rollseal.rules.options import HOUSE_RULES, Options, options_of
from rollseal.rules.orders import read_ruleset
from rollseal.rules.ruleset import PoolMethod, RuleSet

# A caller's own rule set may copy a built-in name, so its name is never its title.
OWN_TITLE = "The caller’s own rules"


class OptionChoice(Struct, frozen=True):
    """A `value` that an option takes, and the `text` that says it within a sentence."""

    value: bool | str
    text: str


class OptionGuide(Struct, frozen=True):
    """One option. `label` goes beside its switch, whose `choices` are off and then on.

    An option with no choices takes data, such as a chart, and `label` names that.
    """

    name: str
    label: str
    choices: tuple[OptionChoice, ...]


class RuleSetGuide(Struct, frozen=True):
    """The `options` that a rule set takes, and their `defaults` there.

    With `takes_race`, it also takes `attributes` or `stat_block`.
    """

    name: str
    title: str
    takes_race: bool
    options: tuple[OptionGuide, ...]
    defaults: Options


def guide_to(ruleset: str | RuleSet, version: int | None = None) -> RuleSetGuide:
    rules = read_ruleset(ruleset, version)
    defaults = options_of(rules)
    return RuleSetGuide(
        name=rules.name,
        title=TITLES[rules.name] if isinstance(ruleset, str) else OWN_TITLE,
        takes_race=isinstance(rules.method, PoolMethod),
        options=tuple(map(_option_guide, defaults)),
        defaults=Options(**defaults),
    )


def _option_guide(name: str) -> OptionGuide:
    rule = HOUSE_RULES[name]
    choices = tuple(OptionChoice(value, text) for value, text in rule.wording.items())
    return OptionGuide(name, rule.label, choices)
