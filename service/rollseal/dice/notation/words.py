"""The modifiers of each dialect: for each word, what it means when nothing follows it."""

from typing import TypeAlias

from msgspec import Struct

from rollseal.dice.tree import (
    Clamp,
    Condition,
    Critical,
    Drop,
    End,
    Explode,
    Keep,
    KeepSet,
    Modifier,
    Rank,
    Reroll,
    Score,
    Unique,
)


class Sort(Struct, frozen=True):
    first: End


class Highlight(Struct, frozen=True):
    """Colours dice on the tabletop, and changes nothing."""

    critical: Critical
    when: Condition


class Margin(Struct, frozen=True):
    """How far the total is past a target."""

    when: Condition | None = None


Word: TypeAlias = Modifier | Sort | Highlight | Margin

HIGHEST_FACE, LOWEST_FACE = Condition("=", "highest"), Condition("=", "lowest")
_HIGHEST, _LOWEST = (Rank("highest", 1),), (Rank("lowest", 1),)

KEEP_AND_DROP: dict[str, Word] = {
    "k": Keep(_HIGHEST),
    "kh": Keep(_HIGHEST),
    "kl": Keep(_LOWEST),
    "d": Drop(_LOWEST),
    "dh": Drop(_HIGHEST),
    "dl": Drop(_LOWEST),
}
_CLAMPS: dict[str, Word] = {"min": Clamp("<", 0), "max": Clamp(">", 0)}

ROLL20: dict[str, Word] = {
    **KEEP_AND_DROP,
    "!": Explode((HIGHEST_FACE,)),
    "!!": Explode((HIGHEST_FACE,), compound=True),
    "!p": Explode((HIGHEST_FACE,), penetrate=True),
    "r": Reroll((LOWEST_FACE,)),
    "ro": Reroll((LOWEST_FACE,), repeat=False),
    "": Score(HIGHEST_FACE, 1, 0, "success"),  # a comparison on its own
    "f": Score(LOWEST_FACE, -1, None, "failure"),
    "cs": Highlight("success", HIGHEST_FACE),
    "cf": Highlight("failure", LOWEST_FACE),
    "s": Sort("lowest"),
    "sa": Sort("lowest"),
    "sd": Sort("highest"),
}

RPG_DICE_ROLLER: dict[str, Word] = {
    **ROLL20,
    **_CLAMPS,
    "!!p": Explode((HIGHEST_FACE,), compound=True, penetrate=True),
    "u": Unique(),
    "uo": Unique(repeat=False),
}

FOUNDRY: dict[str, Word] = {
    **KEEP_AND_DROP,
    **_CLAMPS,
    "r": Reroll((LOWEST_FACE,), repeat=False),
    "rr": Reroll((LOWEST_FACE,)),
    "x": Explode((HIGHEST_FACE,)),
    "xo": Explode((HIGHEST_FACE,), repeat=False),
    "cs": Score(HIGHEST_FACE, 1, 0, "success"),
    "cf": Score(LOWEST_FACE, 1, 0, "failure"),
    "df": Score(LOWEST_FACE, -1, None, "failure"),
    "sf": Score(LOWEST_FACE, "negated", None, "failure"),
    "even": Score(Condition("parity", 0), 1, 0, "success"),
    "odd": Score(Condition("parity", 1), 1, 0, "success"),
    "ms": Margin(),
}

# What the dnd5e system adds to Foundry. After a space, these are Avrae's words for the whole roll.
DND5E: dict[str, Word] = {"adv": KeepSet("highest", 2), "dis": KeepSet("lowest", 2)}

# A word with no selector here must be given one.
AVRAE: dict[str, Word] = {
    "k": Keep(()),
    "kh": Keep(_HIGHEST),
    "kl": Keep(_LOWEST),
    "p": Drop(()),
    "ph": Drop(_HIGHEST),
    "pl": Drop(_LOWEST),
    "rr": Reroll(()),
    "ro": Reroll((), repeat=False),
    "roh": Reroll(_HIGHEST, repeat=False),
    "rol": Reroll(_LOWEST, repeat=False),
    "e": Explode(()),
    "ra": Explode((), repeat=False, limit=1),
    "rah": Explode(_HIGHEST, repeat=False, limit=1),
    "ral": Explode(_LOWEST, repeat=False, limit=1),
    "mi": Clamp("<", 0),
    "ma": Clamp(">", 0),
}

# The words that have one meaning, so long as no comparison follows them.
COMMON: dict[str, Word] = {
    **KEEP_AND_DROP,
    **_CLAMPS,
    **{word: AVRAE[word] for word in ("ph", "pl", "e", "ra", "mi", "ma")},
    **{word: ROLL20[word] for word in ("!", "!!", "!p", "ro")},
    "rr": FOUNDRY["rr"],
}

EVERY_WORD = sorted({*RPG_DICE_ROLLER, *FOUNDRY, *AVRAE} - {""}, key=lambda w: (-len(w), w))
