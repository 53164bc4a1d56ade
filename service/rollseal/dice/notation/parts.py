"""Makes one expression of the rolls in a line."""

from collections.abc import Sequence

from msgspec.structs import replace

from rollseal.dice.limits import LimitCheck, LimitError
from rollseal.dice.notation.commands import strictest
from rollseal.dice.notation.refusal import UnrollableError
from rollseal.dice.notation.scanner import quoted
from rollseal.dice.tree import Expression, Group

MAX_PARTS = 100

_TOTAL = " = %s"


def joined(
    parts: Sequence[tuple[str | None, Expression]], at: int, shows_sum: bool = False
) -> Expression:
    """`at` is the place to blame if together they pass the limits."""
    if len(parts) == 1:
        return parts[0][1]
    root, check = Group(tuple([part.root for _, part in parts])), LimitCheck()
    try:
        check.span(root)
    except LimitError as error:
        raise UnrollableError.past(error, at) from None
    return Expression(
        root,
        check.work,
        f"%s; sum{_TOTAL}" if shows_sum else "%s%.0s",
        tuple([caption for _, part in parts for caption in part.captions]),
        strictest(*[part.secrecy for _, part in parts]),
        parts=tuple(parts),
    )


def with_text(expression: Expression, before: str | None, after: str | None = None) -> Expression:
    """The expression, with a label before its chat line and a comment before its total."""
    template = expression.template
    if before and (words := quoted(before)):
        template = f"{words} {template}"
    if after and (words := quoted(after)):
        template = f"{template.removesuffix(_TOTAL)} {words}{_TOTAL}"
    return replace(expression, template=template)
