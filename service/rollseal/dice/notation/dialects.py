"""What each dialect has, and what it means by it."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from rollseal.dice.notation import order, words
from rollseal.dice.tree import DieKind, Modifier, Node, Test


class Dialect(Struct, frozen=True, kw_only=True, dict=True):
    name: str
    dice: Mapping[str, DieKind]  # what may follow `d` in place of a number; d% is else a d100
    words: Mapping[str, words.Word]
    order: Callable[[order.Written, Node | None], list[Modifier]]
    tests: Mapping[str, Test]  # the comparisons within a modifier
    operators: Mapping[str, str]
    functions: Mapping[str, str]
    braces: bool = True  # a group is {a, b}; else it is (a, b)
    # What a group with one member does to each die, rather than to the member's total.
    per_die: tuple[Literal["keep", "count"], ...] = ()
    bare_targets: bool = True  # `r1` for `r=1`
    caps: bool = False  # `r2<3` rerolls at most two dice
    later_ties: bool = False  # of equal dice, the later ranks higher
    allows_d0: bool = False
    spare_closers: bool = False  # `1d20+5)`, which many sheets hold and Roll20 passes over
    exponents: bool = False  # 1e-2
    rolled_counts: bool = False  # `4d6kh[[1d4]]`
    final_rounding: str | None = None
    trailing_text: bool = False
    slash_comments: bool = False
    macros: bool = False
    bot_commands: bool = False  # `adv`, `dis` and `!rr`
    guessed: bool = False  # the caller named no dialect

    @cached_property
    def word_pattern(self) -> re.Pattern[str]:
        """After a space, a word must end as a modifier does, or `1d20 dex` would drop a die."""
        names = sorted(self.words, key=len, reverse=True)
        any_word = "|".join(map(self._whole_word, names))
        return re.compile(
            rf"({any_word})|\s+(?!adv|dis)((?>{any_word}))(?:(?<=!)|(?![^\W\d]|['’]))"
        )

    def _whole_word(self, name: str) -> str:
        """Not the start of another dialect's word: Foundry's `rr1` is not `r` and `r1`."""
        if not name:
            return "(?=[<>=≤≥≠])"
        longer = [each for each in words.EVERY_WORD if each.startswith(name) and each != name]
        return "".join(f"(?!{each})" for each in longer if each not in self.words) + name


_SIGNS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
_ROUNDING = {"floor": "floor", "ceil": "ceil", "abs": "abs", "round": "round_half_up"}
_SCIENTIFIC = {
    **{name: name for name in ("min", "max", "sign", "sqrt", "exp", "log", "sin", "cos", "tan")},
    "pow": "power",
}
_TESTS: dict[str, Test] = {"=": "=", "<": "<", ">": ">", "<=": "<=", ">=": ">="}

ROLL20 = Dialect(
    name="roll20",
    dice={"f": "fate"},
    words=words.ROLL20,
    order=order.roll20,
    tests={**_TESTS, "<": "<=", ">": ">="},
    operators={**_SIGNS, "%": "remainder", "**": "power"},
    functions=_ROUNDING,
    per_die=("keep", "count"),
    allows_d0=True,
    spare_closers=True,
    exponents=True,
    rolled_counts=True,
    trailing_text=True,
    macros=True,
)

FOUNDRY = Dialect(
    name="foundry",
    dice={"f": "fate", "c": "coin"},
    words={**words.FOUNDRY, **words.DND5E},
    order=order.foundry,
    tests=_TESTS,
    operators=ROLL20.operators,
    functions={
        **_ROUNDING,
        **_SCIENTIFIC,
        **{name: name for name in ("trunc", "cbrt", "log2", "log10", "clamp")},
    },
    caps=True,
)

AVRAE = Dialect(
    name="avrae",
    dice={"%": "tens"},
    words=words.AVRAE,
    order=order.avrae,
    tests={"<": "<", ">": ">"},
    operators={
        **_SIGNS,
        **{sign: sign for sign in ("<", ">", "<=", ">=", "!=")},
        "==": "=",
        "//": "floor_divide",
        "%": "modulo",
    },
    functions={},
    braces=False,
    final_rounding="trunc",
    trailing_text=True,
    bot_commands=True,
)

RPG_DICE_ROLLER = Dialect(
    name="rpg-dice-roller",
    dice={"f": "fate", "f.2": "fate", "f.1": "sparse-fate"},
    words=words.RPG_DICE_ROLLER,
    order=order.rpg_dice_roller,
    tests={**_TESTS, "!=": "!=", "<>": "!="},
    operators={**_SIGNS, "%": "modulo", "**": "power", "^": "power"},
    functions={**_ROUNDING, **_SCIENTIFIC, "round": "round_half_away"},
    per_die=("keep",),
    later_ties=True,
    bare_targets=False,
    final_rounding="round_hundredths",
    slash_comments=True,
)

NAMED = {each.name: each for each in (ROLL20, FOUNDRY, AVRAE, RPG_DICE_ROLLER)}


def _guessed(dialect: Dialect) -> Dialect:
    """The dialect as a candidate for unlabelled text, with the common tokens settled."""
    return replace(
        dialect,
        dice={"f": "fate", **{sign: kind for sign, kind in dialect.dice.items() if sign != "%"}},
        words={**dialect.words, **words.KEEP_AND_DROP},
        operators={**dialect.operators, "x": "multiply"},
        allows_d0=False,
        spare_closers=False,
        macros=False,
        trailing_text=True,
        guessed=True,
    )


CANDIDATES = tuple(map(_guessed, NAMED.values()))

# What all candidates read alike, provided that the total is whole.
COMMON = Dialect(
    name="common",
    dice={"f": "fate"},
    words=words.COMMON,
    order=order.common,
    tests={},
    operators={**_SIGNS, "x": "multiply"},
    functions={name: name for name in ("floor", "ceil", "abs")},
    braces=False,
    trailing_text=True,
    guessed=True,
)
