"""Printing for people and for programs."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from rollseal.stat_blocks import StatBlockReading


def print_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def print_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def reading_notes(reading: "StatBlockReading | None") -> Iterator[str]:
    if reading and reading.defaulted:
        yield f"Not in the stat block, so left as usual: {', '.join(reading.defaulted)}"
    if reading:
        yield from (f"Not applied: {each.text}" for each in reading.not_applied)


def printable(text: str) -> str:
    """Someone else's text, with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else "\ufffd" for c in text)
