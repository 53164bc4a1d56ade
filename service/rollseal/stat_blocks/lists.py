"""Attributes in running text: `I.Q. 2D6, M.E. and M.A. 3D6`, or the other way, `2D6 I.Q.`."""

from collections.abc import Sequence

from msgspec.structs import replace

from rollseal.stat_blocks import words
from rollseal.stat_blocks.labels import REACH, Label, find_labels, unclear
from rollseal.stat_blocks.names import THE_REST, Mention
from rollseal.stat_blocks.speeds import is_speed, speed_on_foot
from rollseal.stat_blocks.statements import Certainty, Span, Statement, read_statement
from rollseal.stat_blocks.text import pattern
from rollseal.stat_blocks.values import DICE, NONE, SUM

# A dash that touches a number is its sign, unless it touches the name too.
_GAP = rf"""
    (?:[,;](?=\S)|\ *+[,;](?=\ *+[-+*\w]++\ *+(?:\n|\Z))|-(?=d?\d)|,?\ which)?
    (?>[\s:=|>…→]++|[.)]++(?!d\d)|-++(?!d?\d)|--|\([^()\d]{{0,40}}\)|{words.LINK}){{0,12}}?
"""
_VALUE_AFTER = rf"{_GAP}({SUM}|{NONE}|-++(?=[ \t]*+(?:[,;|]|\s*+\Z)))"
_VALUE_BEFORE = rf"(?<![-+\w.])(?<![-+x]\ )({SUM}|{NONE})(?:[ \t:=|]|for|-\ )*+\Z"
_OTHERS_VALUE = rf"\b(?:{words.OTHER_STAT}\.?:|(?!roll|use)[a-z]++\.?)\ *+\d[-+\w]*+\ *+\Z"
_OPENS_WITH_VALUE = rf"{DICE}[-+x\d]*+\ *+\Z|(?:\A|\n)\ *+\d++\ *+\Z"
_UNEVEN_ROW = r"[^\w\n]*+\n\W*+\d[^,;\n]*+[,;][^\d\n]*+\d | [^.;\n]*?\brespectively"


def list_statements(text: str, mentions: Sequence[Mention]) -> list[Statement]:
    labels = [label for label in find_labels(text, mentions) if not _is_page(text, label)]
    forwards: list[Statement] = []
    end = len(text)  # a value's setting runs on to the next name that has one
    for label in reversed(labels):
        match = pattern(_VALUE_AFTER).match(text, label.end, label.limit)
        found = _with_value(text, label, match.span(1), end) if match else _without(text, label)
        forwards += [replace(found, name=name) for name in label.names] if found else []
        end = label.start if match else end
    backwards = _values_before(text, labels, {found.name for found in forwards})
    if backwards and (not forwards or any(found.fault for found in forwards)):
        return backwards
    if backwards and pattern(_OPENS_WITH_VALUE).search(labels[0].before):
        fault = "there is a value on each side of it; put commas between the attributes."
        return [replace(backwards[0], fault=fault)]
    return forwards


def _is_page(text: str, label: Label) -> bool:
    return bool(pattern(r"(?-i:pp)\.\s*+\d++(?!\ ?[d+])").match(text, label.start))


def _with_value(text: str, label: Label, value: Span, end: int) -> Statement | None:
    if fault := _fault_in_setting(text, label, value):
        return unclear(text, label, fault)
    has_remark = pattern(r"\([^()]*+\)").search(text, label.end, value[0])
    name_end = label.end if has_remark else value[0]
    found = read_statement(label.names[0], text, value, end, ((label.start, name_end),))
    rolled = pattern(DICE).search(text, *value)
    in_prose = label.is_everyday_word() and label.is_in_sentence()
    if THE_REST in label.names:
        return found if rolled and not label.follows("to") else None
    if in_prose and label.written.lower() in ("me", "ma"):
        fault = "may be an ordinary word; write the name in capitals."
        return unclear(text, label, fault) if rolled or not found.fault else None
    if is_speed(label):
        found = speed_on_foot(text, label, found, end)
    in_passing = label.follows("(?:an?|the|its|their)") or (in_prose and label.written.islower())
    return replace(found, certainty=Certainty.ASIDE) if in_passing else found


def _fault_in_setting(text: str, label: Label, value: Span) -> str | None:
    """Why the value beside a name is no score for it."""
    if (
        label.in_other_list
        or label.follows(rf"(?:{words.LIMIT}|{words.CHANGE})[.:]?(?:\ an?|\ of)?")
        or pattern(rf"\(\ *+(?:{words.LIMIT}|{words.OTHER_LIST})").search(text, label.end, value[0])
    ):
        return "is a requirement or a bonus, not a score; give its dice."
    if label.in_other_section or label.is_in_points():
        return "stands under another heading, so it may not be the score; give its dice."
    if len(label.names) > 1 and pattern(_UNEVEN_ROW).match(text, label.end, label.limit):
        return "heads a row that does not have one value for each column."
    return None


def _without(text: str, label: Label) -> Statement | None:
    """A name with no value is doubtful, unless it is plainly there for another reason."""
    after = text[label.end : min(label.limit, label.end + REACH)]
    like_a_label = pattern(rf"\ *+(?:[:=|+]|\S{{0,3}}\d)|[^:.\n]{{0,30}}?\b{DICE}").match(after)
    if THE_REST in label.names or label.is_in_formula():
        return None
    if label.is_everyday_word() and not like_a_label:
        return None
    if pattern(r"[\s:=|]*+[-+x]\ ?\d").match(after):
        fault = "changes a score but does not give one; write the whole, such as 3d6+2."
        return unclear(text, label, fault)
    return unclear(text, label, "gives no value; write dice, a number or N/A, or leave it out.")


def _values_before(text: str, labels: Sequence[Label], wanted: set[str]) -> list[Statement]:
    """Nothing, unless every one of the `wanted` names has a value before it."""
    if labels and pattern(_OTHERS_VALUE).search(labels[0].before):
        return []
    statements = []
    for label in labels:
        match = pattern(_VALUE_BEFORE).search(text, label.start - len(label.before), label.start)
        if match and not (label.in_other_list or label.in_other_section):
            value = match.span(1)
            spans = ((value[1], label.end),)
            statements += [
                read_statement(name, text, value, value[1], spans) for name in label.names
            ]
        elif not wanted.isdisjoint(label.names):
            return []
    return statements
