"""The text of a stat block that no attribute was read from."""

from collections.abc import Iterator, Sequence

from rollseal.stat_blocks import words
from rollseal.stat_blocks.report import TextNotApplied
from rollseal.stat_blocks.statements import Span, Statement
from rollseal.stat_blocks.text import pattern

Leftover = tuple[Span, str | None]  # with the attribute that it follows

_TRIMMED = r"(?s)(?:[\W_](?<![(+])|\+(?!\ ?\d)|\((?![\w+]))*+(.*[\w)%])"
_HEADING = r"(?:the\ )?(?:attributes?|stats?|roll|and)(?:[\ _]dice)?\W*"
_NEW_SUBJECT = rf"""
    [|\t] | \n(?!\ *+(?-i:[a-z(])) | (?<!\b[a-z])\.\s(?![^()]{{0,80}}\))
    | \b{words.OTHER_STAT}\.?\ *+[:\d]
    | [,;]\ *+(?=sp(?:ee)?d\b|[a-z]++\ ++\Z)  # a second speed, or a word that leads the next name
"""


def leftovers(text: str, statements: Sequence[Statement]) -> list[Leftover]:
    owners = {end: statement.name for statement in statements for _, end in statement.spans}
    pieces, position = [], 0
    for start, end in sorted({span for statement in statements for span in statement.spans}):
        pieces.append(((position, start), owners.get(position)))
        position = max(position, end)
    return [*pieces, ((position, len(text)), owners.get(position))]


def not_applied(original: str, text: str, pieces: Sequence[Leftover]) -> Iterator[TextNotApplied]:
    for (start, end), owner in pieces:
        change = pattern(_NEW_SUBJECT).search(text, start, end)
        middle = change.start() if change else end
        parts = [(start, middle, owner), (middle, end, None)] if owner else [(start, end, None)]
        for first, last, attribute in parts:
            kept = pattern(_TRIMMED).match(text, first, last)
            if kept and not pattern(_HEADING).fullmatch(kept[1]):
                yield TextNotApplied(" ".join(original[slice(*kept.span(1))].split()), attribute)
