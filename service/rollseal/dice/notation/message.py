"""Reads a text whose variables are in: as one roll if it is one, and else as a whole macro."""

import re

from msgspec.structs import replace

from rollseal.dice.limits import MAX_WORK
from rollseal.dice.limits.span import too_much_work
from rollseal.dice.notation.commands import strictest
from rollseal.dice.notation.consensus import read_without_dialect
from rollseal.dice.notation.dialects import NAMED, ROLL20
from rollseal.dice.notation.macro import IS_CHAT, WRITTEN_BREAK, Macro, Roll
from rollseal.dice.notation.parts import MAX_PARTS, joined, with_text
from rollseal.dice.notation.reading import read
from rollseal.dice.notation.recent import Recent
from rollseal.dice.notation.refusal import RefusalError, UnrollableError
from rollseal.dice.tree import Expression
from rollseal.errors import TooMuchWorkError

_MAX_DIGITS = 1000  # Python itself refuses to read much longer numbers
_LONG_NUMBER = re.compile(rf"(?<!\d)\d{{{_MAX_DIGITS + 1}}}")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
# Spares reading it as one in each dialect: a `;` that no comment can hold, or `Attack: [[`.
_IS_NOT_ONE_ROLL = re.compile(r"(?:[-+*()0-9 ]|(?<! )[a-z])++;|[A-Za-z .']++: *\[\[")
_MAY_BE_A_MACRO = re.compile(r"\[\[|[;；\r\n]|^\s*[/!]")


def read_message(text: str, dialect: str | None) -> Expression:
    if not text.isascii() and (broken := _SURROGATE.search(text)):
        raise RefusalError(broken.start(), "This is half of a character, not Unicode text")
    if len(text) > _MAX_DIGITS and (number := _LONG_NUMBER.search(text)):
        reason = f"A number has at most {_MAX_DIGITS:,} digits"
        raise RefusalError(number.start(), reason, kind=TooMuchWorkError)
    if "\\n" in text and WRITTEN_BREAK.search(text):
        text = text.replace("\\n", " \n")
    if IS_CHAT.match(text) or _IS_NOT_ONE_ROLL.match(text):
        return _read_macro(Macro(text), dialect)
    try:
        return read_roll(text, dialect)
    except RefusalError:
        if not _MAY_BE_A_MACRO.search(text) or not (macro := Macro(text)).rolls:
            raise
    return _read_macro(macro, dialect)


def read_roll(text: str, dialect: str | None) -> Expression:
    if dialect is None:
        return read_without_dialect(text)
    return read(text, NAMED[dialect]).expression()[0]


_recent_parts = Recent(read_roll)  # the buttons of a sheet share many of their formulas


def _read_macro(macro: Macro, dialect: str | None) -> Expression:
    rolls = macro.rolls
    if not rolls:
        raise RefusalError(0, "This message holds no roll", "Put a roll within text in [[ ]].")
    if len(rolls) > MAX_PARTS:
        reason = f"A line holds at most {MAX_PARTS} rolls"
        raise RefusalError(rolls[MAX_PARTS].start, reason, kind=TooMuchWorkError)
    if dialect is None and "&{template:" in macro.text:
        dialect = ROLL20.name  # the only one that can read it
    parts, work = [], 0
    for roll in rolls:
        part = _read_part(macro, roll, dialect)
        if (work := work + part.work) > MAX_WORK:
            raise UnrollableError.past(too_much_work(), roll.start)
        own_label = part.comment or (part.labels if isinstance(part.labels, str) else None)
        parts.append((roll.label or own_label, with_text(part, roll.label, roll.comment)))
    expression = with_text(joined(parts, rolls[-1].start), macro.title)
    return replace(expression, secrecy=strictest(expression.secrecy, macro.secrecy))


def _read_part(macro: Macro, roll: Roll, dialect: str | None) -> Expression:
    try:
        part = _recent_parts[macro.source[roll.start : roll.end], dialect]
    except RefusalError as refusal:
        refusal.at += roll.start
        raise
    if part.parts and len(macro.rolls) > 1:
        raise RefusalError(roll.start, "A repeated roll stands alone, with no other in its line")
    return part
