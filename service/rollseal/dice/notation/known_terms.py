"""Notations vary without end, but their terms are mostly the same few: each is read once."""

import re

from msgspec import Struct

from rollseal.dice.notation.formula import FormulaReader, keeps_some
from rollseal.dice.notation.scanner import ENDS_A_TERM
from rollseal.dice.tree import Caption, Node, Throw

# Dice, modifiers and a label that nothing around them can change, with the sign that ends them.
_PLAIN_TERM = re.compile(
    r"\s*+([0-9]{0,5}d[0-9]{1,4}[a-z0-9<>=!]{0,20}(?: ?\[[^\[\]]{1,30}\])?) ?(?!,000)"
    rf"[{re.escape(ENDS_A_TERM)}]"
)
_MOST_TERMS = 2000


class _Term(Struct, frozen=True):
    throw: Throw
    line: list[str]
    caption: Caption
    keeps: bool


_terms: dict[tuple[str, bool, str], _Term] = {}


class RememberingReader(FormulaReader):
    def _operand(self) -> Node:
        scanner, dialect = self.scanner, self.dialect
        if self.advantage or not (plain := _PLAIN_TERM.match(scanner.text, scanner.at)):
            return super()._operand()
        (start, end), line = plain.span(1), scanner.line
        key = dialect.name, dialect.guessed, scanner.source[start : plain.end()]
        if term := _terms.get(key):
            self.places[id(term.throw)], scanner.at = start, end
            line += term.line
            self.captions.append(term.caption)
            self.keeps |= term.keeps
            self.labels = label = term.caption.label
            if label:
                self._labels_read.append(label)
            return term.throw
        mark, node = len(line), super()._operand()
        if isinstance(node, Throw) and scanner.at == end and not self.fault:
            if len(_terms) >= _MOST_TERMS:
                _terms.clear()
            _terms[key] = _Term(node, line[mark:], self.captions[-1], keeps_some(node.modifiers))
        return node
