"""Signs, in a stat block as a whole, that a reading which looks sound is not what was meant."""

from collections.abc import Iterator, Sequence

from rollseal.stat_blocks import words
from rollseal.stat_blocks.leftovers import Leftover
from rollseal.stat_blocks.names import read_name
from rollseal.stat_blocks.statements import Span, Statement
from rollseal.stat_blocks.text import pattern, quoted
from rollseal.stat_blocks.values import DICE

Doubt = tuple[str, int]  # what to tell the caller, and where

_LITTLE_WORD = r"(?:and|or|but|to|for|in|add|plus|vs|see)\b|(?:pp?|pg)\.?\ ?\d++(?!d)"
_INITIALS = r"(?=\w{0,2}\.|(?-i:[A-Zl][A-Z])\b)(?:[a-z]|1\.[a-z])[^\s\d:|]{0,4}+"  # l.Q., RS
_STRAY = rf"""
    (?<!\w)(?<!\w\.)(?<!\b[a-z]\.\ )(?!{words.OTHER_STAT}|{words.LINK}|{_LITTLE_WORD})
    (?P<stray>
        (?P<label> {_INITIALS}(?=[\s:=|]*+\d) | [a-z][^\s\d:|]{{0,20}}+(?=[\s:=|]*+{DICE}) )
        [\s:=|]*+\w[-+\w]*+
    )
"""
_FIRST_STRAY = rf"\s*+(?:\([^()]*+\))?[^\w(]*+{_STRAY}"
_LAST_STRAY = rf"{_STRAY}[\s,;|]*+\Z"
_SWEEPING = rf"""
      \b(?:attributes|stats|rest|others|else)\b[^.\d\n]{{0,30}}{DICE}
    | (?<!\+){DICE}[-+x\d]*+[^.\d\n]{{0,20}}\b(?:except|rest|others|everything|attributes|stats)\b
"""


def false_scores(text: str, found: Sequence[Statement]) -> Iterator[Doubt]:
    """Fixed numbers that the rest of the block shows to be something else."""
    fixed = [(each, each.dice.static) for each in found if each.dice and not each.dice.count]
    any_dice = any(each.dice and each.dice.count for each in found)
    all_small = len(fixed) >= 4 and all(score <= 6 for _, score in fixed)
    counts_dice = pattern(r"\bnumber\ of\ [-\w ]{0,12}(?:dice|d6)").search(text)
    all_dashed = len(found) > 2 and all(_is_dashed(text, each) for each in found)
    for each, score in fixed:
        if any_dice and pattern("[1-9]0[468]").fullmatch(str(score)):
            meant = f"a scan of {score // 100}D{score % 10}"
        elif (all_small or counts_dice) and not any_dice:
            meant = f"a number of dice, as in {score}d6"
        elif _is_dashed(text, each) and not all_dashed:
            meant = f"a penalty of -{score}"
        else:
            continue
        advice = "write the dice, or send a fixed score in `attributes`"
        yield f"{each.name}: '{score}' may be {meant}; {advice}.", each.value[0]


def false_dice(found: Sequence[Statement]) -> Iterator[Doubt]:
    """A 2D612 among d6s is 2D6+12 with its sign lost."""
    sides = {each.dice.sides for each in found if each.dice}
    for each in found if sides & {4, 6} else ():
        if each.dice and pattern(r"[46]\d\d?").fullmatch(str(each.dice.sides)):
            advice = "mend it, or send such dice in `attributes`"
            yield (
                f"{each.name}: '{each.dice}' may have lost a sign; {advice}.",
                each.value[0],
            )


def _is_dashed(text: str, statement: Statement) -> bool:
    return text.endswith("-", 0, statement.value[0])


def missed_values(
    text: str, rest: Sequence[Leftover], found: tuple[str, ...], missing: tuple[str, ...]
) -> Iterator[Doubt]:
    """Values that were not applied, but may belong to attributes that were not found."""
    for piece, _ in rest if missing else ():
        for start, end in _strays(text, piece, found):
            yield (
                f"{', '.join(missing)}: not found, but {quoted(text[start:end])} may be meant "
                "for one of them; name the attribute, or take that text out.",
                start,
            )


def _strays(text: str, piece: Span, found: tuple[str, ...]) -> Iterator[Span]:
    """An unknown name right beside the known ones, or dice for a whole class of attributes."""
    start, end = piece
    first = pattern(_FIRST_STRAY).match(text, start, end)
    last = end < len(text) and pattern(_LAST_STRAY).search(text, max(start, end - 40), end)
    for match in (first, last):
        if match and not read_name(match["label"], found):
            yield match.span("stray")
    if match := pattern(_SWEEPING).search(text, start, end):
        yield match.span()
