"""The chat commands of the tabletops, and who is to see a roll that is made with each."""

import re

from rollseal.dice.tree import Secrecy

ROLLS: dict[str, Secrecy] = {
    **dict.fromkeys(("r", "roll", "pr", "publicroll"), "open"),
    **dict.fromkeys(("gr", "gmr", "gmroll", "sr", "selfroll"), "hidden"),
    **dict.fromkeys(("br", "broll", "blindroll"), "blind"),
}

ROLL = re.compile(rf"\s*[/!]({'|'.join(ROLLS)})(?![a-z])")
REPEAT = re.compile(r"\s*!(?:rr|multiroll)\s+([0-9]+)(?=\s)")
_NAME = r"""(?:"[^"\n]*"|“[^”\n]*”|\[(?!\[)[^\]\n]*\]|[^\s&\[]+)"""
WHISPER = re.compile(rf"/(?:(?:w|whisper)\s+{_NAME}|gm(?![a-z]))")
SPEECH = re.compile(rf"/(?:(?:as|emas)\s+{_NAME}|(?:e|em|emote|me|desc|ooc|o|ic)(?![a-z]))")

_STRICTNESS: tuple[Secrecy, ...] = ("open", "hidden", "blind")


def strictest(*secrecies: Secrecy) -> Secrecy:
    return max(secrecies, key=_STRICTNESS.index)
