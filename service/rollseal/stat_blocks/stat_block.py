"""Reads a pasted stat block: gathers what it says of each attribute, and settles on one value."""

from collections.abc import Sequence
from itertools import chain, islice

from msgspec.structs import replace

from rollseal.errors import StatBlockError
from rollseal.stat_blocks.claims import Claim, Weight
from rollseal.stat_blocks.leftovers import leftovers, not_applied
from rollseal.stat_blocks.lists import list_claims
from rollseal.stat_blocks.misreadings import false_dice, false_scores, missed_values
from rollseal.stat_blocks.names import THE_REST, find_mentions
from rollseal.stat_blocks.plain import pattern, plain_text, quoted
from rollseal.stat_blocks.report import AttributeReading, StatBlock, StatBlockReading
from rollseal.stat_blocks.tables import table_claims

MAX_LENGTH = 20_000
MAX_MENTIONS = 400


def read_stat_block(text: str, names: tuple[str, ...]) -> StatBlock:
    """`names` are the rule set's attributes, in sheet order. Doubtful text is refused."""
    if len(text) > MAX_LENGTH:
        raise _refusal(f"A stat block may have {MAX_LENGTH:,} characters at most.", MAX_LENGTH)
    plain = plain_text(text)
    found = _settled(text, _claims(plain, names), names)
    dice = {claim.name: claim.dice for claim in found}
    defaulted = tuple(name for name in names if name not in dice)
    rest = leftovers(plain, found)
    missed = missed_values(plain, rest, tuple(dice), defaulted)
    for doubt in chain(false_scores(plain, found), false_dice(found), missed):
        raise _refusal(*doubt)
    attributes = tuple(_reported(text, claim) for claim in found)
    reading = StatBlockReading(attributes, defaulted, tuple(not_applied(text, plain, rest)))
    return StatBlock(dice, reading)


def _claims(plain: str, names: tuple[str, ...]) -> list[Claim]:
    mentions = list(islice(find_mentions(plain, names), MAX_MENTIONS + 1))
    if len(mentions) > MAX_MENTIONS:
        raise _refusal(
            f"A stat block may name attributes {MAX_MENTIONS} times at most; paste one race.",
            mentions[-1].start,
        )
    in_tables, others = table_claims(plain, mentions)
    claims = sorted(in_tables + list_claims(plain, others), key=lambda claim: claim.value)
    return _without_afterthoughts(plain, claims, names)


def _without_afterthoughts(plain: str, claims: list[Claim], names: tuple[str, ...]) -> list[Claim]:
    """Once every attribute is stated, a few numbers in the prose below are not scores."""
    wanted, count = set(names), 0
    while wanted and count < len(claims):
        if claims[count].weight == Weight.STATED:
            wanted.discard(claims[count].name)
        count += 1
    block, later = claims[:count], claims[count:]
    numbers = [each for each in later if each.dice and not each.dice.count]
    if not numbers or 2 * len({each.name for each in numbers}) >= len(names):
        return claims
    prose = pattern(r"[.\n(][^.\n(]*?[a-z]{4}").search(plain, block[-1].value[1])
    start = prose.end() if prose else len(plain)
    return block + [each for each in later if each not in numbers or min(each.spans)[0] < start]


def _settled(text: str, claims: Sequence[Claim], names: tuple[str, ...]) -> list[Claim]:
    """One claim for each attribute that has any, in sheet order."""
    weights = {claim.name: claim.weight for claim in sorted(claims, key=lambda c: c.weight)}
    if weights.keys() >= set(names):
        weights.pop(THE_REST, None)
    chosen: dict[str, Claim] = {}
    for claim in claims:
        if claim.weight != weights.get(claim.name):
            continue
        subject = claim.name or ", ".join(name for name in names if name not in weights)
        if claim.fault:
            raise _refusal(f"{subject}: {claim.fault}", claim.value[0])
        first = chosen.setdefault(claim.name, claim)
        if first.dice != claim.dice:
            one, other = (quoted(text[slice(*each.value)]) for each in (first, claim))
            raise _refusal(
                f"{subject}: given twice, as {one} and as {other}; keep the one to roll.",
                claim.value[0],
            )
    if not chosen:
        raise _refusal(
            f"No attribute was found; write names from {', '.join(names)} with their dice, "
            f"such as '{names[0]} 3d6'.",
            0,
        )
    if rest := chosen.get(THE_REST):
        chosen = {name: replace(rest, name=name) for name in names} | chosen
    return [chosen[name] for name in names if name in chosen]


def _reported(text: str, claim: Claim) -> AttributeReading:
    dice = str(claim.dice) if claim.dice else None
    return AttributeReading(claim.name, text[slice(*claim.value)], dice)


def _refusal(detail: str, position: int) -> StatBlockError:
    return StatBlockError(detail, field="stat_block", position=position)
