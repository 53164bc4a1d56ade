"""Names in running text, grouped where they share a value, and the setting that each stands in."""

from collections.abc import Sequence

from msgspec import Struct

from rollseal.stat_blocks import words
from rollseal.stat_blocks.names import Mention
from rollseal.stat_blocks.statements import Certainty, Statement
from rollseal.stat_blocks.text import pattern, quoted
from rollseal.stat_blocks.values import NONE

REACH = 60  # how far from a name its setting is looked for

_AND = r"\s*+(?:[,/&]\s*+(?:and\s++)?|and\s++)"
_CSV_VALUE = r"\ *+,\ *+\d"
_FORMULA = rf"(?:\+|\bplus|\d\ ?x|\b{words.OTHER_STAT}\.?\ ?[:=])\s*+(?:(?:the|equal\sto)\ )*+\Z"
_IN_POINTS = rf"(?:\d\ ?\+|\b{words.POINTS}\.?\ ?[:=])\ *+\Z"
_UP_TO_NEXT_HEADING = r"(?:\([^()\n]*+\)|(?![a-z]{4}\ *+:|none\b)[^)\n])*+"
_OTHER_LIST = rf"""
    \b(?<!with\ )(?<!including\ )
    (?:{words.OTHER_LIST}|(?:{words.OTHER_LIST}|{words.CHANGE})\ to\ [a-z ]{{1,30}}+)
    \ *+:\s*+{_UP_TO_NEXT_HEADING}
"""
_OTHER_SECTION = rf"(?m)^\ *+{words.OTHER_SECTION}\ *+:{_UP_TO_NEXT_HEADING}"


class Label(Struct, frozen=True):
    """One or more `names` as `written`, the text just `before`, and where the next label starts."""

    names: tuple[str, ...]
    written: str
    start: int
    end: int
    before: str
    limit: int
    in_other_list: bool
    in_other_section: bool

    def follows(self, ending: str) -> bool:
        return bool(pattern(rf"\b{ending}\ ++\Z").search(self.before))

    def is_in_sentence(self) -> bool:
        return self.follows(rf"(?!{words.REMARK}|{words.OTHER_GAIT}|{NONE})(?<!/)[a-z]++")

    def is_in_formula(self) -> bool:
        """As P.E. is in `Hit Points: P.E. + 1D6`."""
        return bool(pattern(_FORMULA).search(self.before))

    def is_in_points(self) -> bool:
        """A formula so surely that even a value after the name is not the attribute's."""
        return bool(pattern(_IN_POINTS).search(self.before))

    def is_everyday_word(self) -> bool:
        everyday = pattern(r"(?:me|ma|[\w\ ]{4,})\.?").fullmatch(self.written)
        return bool(everyday) and not self.written.isupper()


def find_labels(text: str, mentions: Sequence[Mention]) -> list[Label]:
    groups: list[list[Mention]] = []
    for mention in mentions:
        if groups and _joined(text, groups[-1][-1], mention) and not _is_echo(text, groups):
            groups[-1].append(mention)
        else:
            groups.append([mention])
    lists, sections = _covered(text, _OTHER_LIST), _covered(text, _OTHER_SECTION)
    labels, previous_end = [], 0
    limits = [group[0].start for group in groups[1:]] + [len(text)]
    for group, limit in zip(groups, limits, strict=False):
        start, end = group[0].start, group[-1].end
        names = tuple(dict.fromkeys(mention.name for mention in group))
        before = text[max(previous_end, start - REACH) : start]
        in_passing = start in sections and bool(pattern(r"[a-z:]\ ++\Z").search(before))
        setting = start in lists, in_passing
        labels.append(Label(names, text[start:end], start, end, before, limit, *setting))
        previous_end = end
    return labels


def unclear(text: str, label: Label, fault: str) -> Statement:
    shown = text[label.start : min(label.limit, label.end + REACH)].partition("\n")[0]
    fault = f"{quoted(shown.rstrip(' ,;'))} {fault}"
    return Statement(label.names[0], Certainty.UNCLEAR, (label.start, label.end), fault=fault)


def _covered(text: str, source: str) -> set[int]:
    return {place for match in pattern(source).finditer(text) for place in range(*match.span())}


def _is_echo(text: str, groups: Sequence[list[Mention]]) -> bool:
    """As the last word of `P.S. 4D6 supernatural strength` is, which shares nothing."""
    last = groups[-1][-1]
    if len(groups) < 2 or groups[-2][-1].name != last.name:
        return False
    return bool(pattern(r"\w\ \Z").search(text, groups[-2][-1].end, last.start))


def _joined(text: str, first: Mention, second: Mention) -> bool:
    """`I.Q. and M.E.`, or one name twice: `Speed (Spd)`."""
    between = r"\ *+[-(/]\ *+" if first.name == second.name else _AND
    # In CSV, a line `ME,` has an empty cell, and shares nothing with the next line.
    in_csv = "\n" in text[first.end : second.start] and pattern(_CSV_VALUE).match(text, second.end)
    return not in_csv and bool(pattern(between).fullmatch(text, first.end, second.start))
