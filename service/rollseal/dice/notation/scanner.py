"""A cursor over the notation, which also writes the chat line for what has been read."""

import re
from fractions import Fraction
from functools import lru_cache

from rollseal.dice.chat import as_plain_text
from rollseal.dice.notation.refusal import RefusalError
from rollseal.dice.notation.variables import VARIABLE, name_of
from rollseal.dice.tree import Number

NUMBER = r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+"
END = "\x1f"  # follows the text, so that there is always a next character; it counts as a space
ENDS_A_TERM = "+-*),}" + END  # no modifier or remark starts with these
ROW = "\0"  # stands in the chat line for a row of dice

SPELT_OUT = {"≤": "<=", "≥": ">=", "≠": "!="}
# Slack reads <...> as a link, so the chat line has no plain "<".
CHAT_SIGNS = {"<": "＜", "<=": "≤", ">=": "≥", "!=": "≠", "<>": "≠", "*": "×", "x": "×", "**": "^"}

# One character for one, so that positions hold.
_FOLDED = {
    **{code: chr(code).lower() for code in range(0x80)},
    **{code + 0xFEE0: chr(code).lower() for code in range(0x21, 0x7F)},  # full-width forms
    **dict.fromkeys(map(ord, "−–—‐‑‒"), "-"),
    **dict.fromkeys(map(ord, "×✕✖∗⋅·"), "*"),
    **dict.fromkeys(map(ord, "÷∕"), "/"),
    **dict.fromkeys(map(ord, END + "\u200b\u200e\u200f\u2060\ufeff"), " "),
}
_QUOTES = str.maketrans('“”"', "'''")
_BRACKET = re.compile(r"[\[\]]")
_NOT_A_SPACE = re.compile(r"\S")
_WORD = re.compile(r"[a-z]{1,20}[0-9]{0,10}|[0-9]{1,20}|.", re.DOTALL)


class Scanner:
    __slots__ = ("at", "comment", "line", "source", "text")

    def __init__(self, source: str) -> None:
        self.source = source
        is_plain = source.isascii() and END not in source
        self.text = (source.lower() if is_plain else source.translate(_FOLDED)) + END
        self.at = 0
        self.line: list[str] = []
        self.comment: str | None = None  # the last one read

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def sees(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.match(self.text, self.at))

    def next_place(self) -> int:
        """Where the next token starts, past any spaces."""
        found = _NOT_A_SPACE.search(self.text, self.at)
        return found.start() if found else len(self.source)

    def skip(self, symbol: str) -> bool:
        place = self.next_place() if self.text[self.at].isspace() else self.at
        if not self.text.startswith(symbol, place):
            return False
        self.at = place + len(symbol)
        return True

    def closer_of(self, opener: int) -> int | None:
        """The end of the `]]` that closes the `[[` at `opener`."""
        depth = 0
        for bracket in _BRACKET.finditer(self.text, opener):
            depth += 1 if bracket[0] == "[" else -1
            if not depth:
                return bracket.end() if self.text[bracket.start() - 1] == "]" else None
        return None

    def quote(self, words: str) -> None:
        if in_quotes := quoted(words):
            self.line.append(f" {in_quotes}")

    def unexpected(self, expected: str, advice: str = "") -> RefusalError:
        at = self.next_place()
        if variable := VARIABLE.match(self.source, at):
            reason = f"The variable {name_of(variable)!r} is unknown"
            return RefusalError(at, reason, "Give its value in `variables`.")
        word = _WORD.match(self.text, at, len(self.source))
        found = repr(self.source[at : word.end()]) if word else "the end"
        return RefusalError(at, f"Expected {expected}, but found {found}", advice)


@lru_cache(maxsize=256)
def quoted(words: str) -> str:
    """A label or comment for the chat line, in quotes that it cannot close; or "" if blank."""
    plain = as_plain_text(words).translate(_QUOTES)
    return plain and f"“{plain}”"


def number_from(digits: str) -> Number:
    if "." not in digits and "e" not in digits:
        return int(digits)
    number = Fraction(digits)
    return number.numerator if number.denominator == 1 else number
