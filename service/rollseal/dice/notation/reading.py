"""Reads a whole line in one dialect: the chat command, the roll and the text after it."""

import re

from msgspec import Struct

from rollseal.dice.limits import Survey
from rollseal.dice.notation.dialects import Dialect
from rollseal.dice.notation.reader import COMMAND, NEEDS_A_D20, Reader
from rollseal.dice.notation.refusal import RefusalError
from rollseal.dice.notation.remarks import read_the_rest
from rollseal.dice.notation.scanner import ROW
from rollseal.dice.tree import Caption, Expression, Group, Node, Operation, Secrecy
from rollseal.errors import TooMuchWorkError

MAX_REPEATS = 100
MAX_REPEATED_LENGTH = 10_000

_REPEAT = re.compile(r"\s*!(?:rr|multiroll)\s+([0-9]+)(?=\s)")
_ADVANTAGE = re.compile(r"\[[^\]]*\]|#.*|(?<!\S)(adv|dis)(?!\S)")

_PRIVATE = re.compile(r"[/!](?:(br|broll|blindroll)|gr|gmr|gmroll|sr|selfroll)(?![a-z])")


class Reading(Struct):
    """What a line means in one dialect, before it is held to the limits."""

    reader: Reader
    root: Node
    repeats: int | None
    secrecy: Secrecy

    def expression(self) -> tuple[Expression, bool]:
        """The roll, and whether its total is whole before any final rounding."""
        reader, root, survey = self.reader, self.root, Survey()
        whole = reader.span(root, survey).whole
        if not whole and reader.dialect.final_rounding:
            root = Operation(reader.dialect.final_rounding, (root,))
        line, captions = "".join(reader.scanner.line), tuple(reader.captions)
        if self.repeats:
            root, survey = Group((root,) * self.repeats), Survey()
            reader.span(root, survey)
            line = f"({', '.join([line] * self.repeats)}){ROW}"
            captions = (*captions * self.repeats, Caption())
        template = line.replace("%", "%%").replace(ROW, " [%s]") + " = %s"
        return Expression(root, survey.work, template, captions, self.secrecy), whole


def read(source: str, dialect: Dialect) -> Reading:
    reader = Reader(source, dialect)
    repeats = _read_repeats(reader)
    reader.scanner.take(COMMAND)
    advantage_at = _lift_advantage(reader) if dialect.bot_commands else 0
    root = reader.expression()
    if reader.advantage:
        raise RefusalError(advantage_at, NEEDS_A_D20)
    read_the_rest(reader.scanner, dialect, reader.has_modifiers)
    return Reading(reader, root, repeats, _secrecy(reader.scanner.text))


def _read_repeats(reader: Reader) -> int | None:
    found = reader.dialect.bot_commands and reader.scanner.take(_REPEAT)
    if not found:
        return None
    repeats = int(found[1])
    if not 1 <= repeats <= MAX_REPEATS:
        raise RefusalError(found.start(1), f"A roll is repeated 1 to {MAX_REPEATS} times")
    if repeats * len(reader.scanner.source) > MAX_REPEATED_LENGTH:
        reason = f"Written out, the repeats pass {MAX_REPEATED_LENGTH:,} characters"
        raise RefusalError(found.start(1), reason, kind=TooMuchWorkError)
    return repeats


def _lift_advantage(reader: Reader) -> int:
    """Blanks out `adv` or `dis`, wherever it stands, and returns its place."""
    scanner = reader.scanner
    words = [found for found in _ADVANTAGE.finditer(scanner.text) if found[1]]
    if not words:
        return 0
    if len(words) > 1:
        raise RefusalError(words[1].start(), "A roll takes one adv or dis")
    start, end = words[0].span()
    reader.advantage = "highest" if words[0][1] == "adv" else "lowest"
    scanner.text = f"{scanner.text[:start]}   {scanner.text[end:]}"
    scanner.source = f"{scanner.source[:start]}   {scanner.source[end:]}"
    return start


def _secrecy(text: str) -> Secrecy:
    blind = _PRIVATE.findall(text)
    return "blind" if any(blind) else "hidden" if blind else "open"
