"""Rules out, at a glance, dialects that cannot read a roll, to spare reading it in each of them.

It must never rule out one that can. A test holds it to the readers themselves.
"""

import re
from functools import lru_cache

from rollseal.dice.notation.dialects import CANDIDATES, Dialect
from rollseal.dice.notation.words import EVERY_WORD

# No label, comment, command or function, in which anything might stand; and a sign that the
# dialects do not share.
_PAST_COMMON_GROUND = re.compile(r"(?=[^<>=,]*+[<>=,])(?:[-+*(),<>=0-9 ]|(?<![ ,])[a-z]++(?!\())++")
# A number that is no die's, and then a comparison; or a list in round brackets.
_ON_TOTALS = re.compile(r"(?:[+*(]|[0-9)] *-) *[0-9]+ *[<>=]|,")
_WORDS = re.compile(rf"d[0-9]+(?!d|x|adv)({'|'.join(EVERY_WORD)})")


def narrowed(source: str) -> tuple[Dialect, ...] | None:
    """None when the text is not of a kind that can be judged at a glance."""
    if not _PAST_COMMON_GROUND.fullmatch(source):
        return None
    return _having(bool(_ON_TOTALS.search(source)), *_WORDS.findall(source)[:2])


@lru_cache(maxsize=256)
def _having(acts_on_totals: bool, *words: str) -> tuple[Dialect, ...]:
    able = [each for each in CANDIDATES if all(word in each.words for word in words)]
    return tuple([each for each in able if not (acts_on_totals and each.braces)])
