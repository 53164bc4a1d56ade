"""Of several speeds, the one on foot is the attribute."""

from msgspec.structs import replace

from rollseal.stat_blocks import words
from rollseal.stat_blocks.labels import REACH, Label, unclear
from rollseal.stat_blocks.statements import Certainty, Statement, read_statement
from rollseal.stat_blocks.text import pattern
from rollseal.stat_blocks.values import DICE, NONE, SUM

_WHEN = r"(?:[-\ (]|(?:when|while|for|if|by)\ )*+"
_GAIT_BEFORE = rf"(?<!\d\ )\b{words.OTHER_GAIT}[a-z ]*+\Z"
# In `3D6 flying 6D6` the gait belongs to the next value, unless that has its own.
_GAIT_AFTER = rf"""
      {_WHEN}{words.OTHER_GAIT}(?:(?![ :]*+(?:\d|x|sp))|(?=\ {SUM}{_WHEN}{words.RUNNING}))
    | ,\ {words.OTHER_GAIT}\ *+[,;]
"""
_ON_FOOT = rf"""
      (?<![-+\w])({SUM}|{NONE}){_WHEN}(?:[a-z]+ing\ (?=on\ ))?{words.RUNNING}
    | \b{words.RUNNING}(?:[ :]|(?:it|is|only)\ )++({SUM})
"""
_UNKNOWN_GAIT_THEN_ON_FOOT = rf"""
    {_WHEN}(?!{words.REMARK})(?:(?!{words.RUNNING})[a-z]++\ ?)++\)?[,;/]\s*+(?:{_ON_FOOT})
"""
_MORE_DICE = rf"(?:(?!{words.OTHER_STAT})[^.\n])*?{DICE}"


def is_speed(label: Label) -> bool:
    return bool(pattern(r"s\W*+p\W*+(?:d|eed)").search(label.written))


def speed_on_foot(text: str, label: Label, first: Statement, end: int) -> Statement:
    """`first` is the value next to the name; others may follow, up to `end`."""
    if pattern(_GAIT_BEFORE).search(label.before):
        fault = "is not a speed on foot; give Spd its own dice."
        return replace(unclear(text, label, fault), certainty=Certainty.ASIDE)
    start, stop = first.value
    near = min(end, stop + 2 * REACH)
    gait = pattern(rf"\b(?:({words.OTHER_GAIT})|{words.RUNNING})").search(text, label.end, start)
    if not (gait[1] if gait else pattern(_GAIT_AFTER).match(text, stop)):
        if not gait and pattern(_UNKNOWN_GAIT_THEN_ON_FOOT).match(text, stop, near):
            return unclear(text, label, "has several speeds; keep the one to roll.")
        return first
    if on_foot := pattern(_ON_FOOT).search(text, stop, near):
        value = on_foot.span(on_foot.lastindex or 0)
        return read_statement(first.name, text, value, end, ((label.start, label.end),))
    if pattern(_MORE_DICE).match(text, stop, near):
        return unclear(text, label, "has several speeds, none on foot; keep the one to roll.")
    return replace(first, certainty=Certainty.ASIDE)
