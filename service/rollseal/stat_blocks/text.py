"""Takes typography and markup out of pasted text, leaving every character in its place.

A position in the plain text is thus a position in the text as it was sent.
"""

import re
from functools import lru_cache

_LOOKALIKES = {
    " ": "\xa0\xad\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u200b\u200c\u200d\u200e\u200f\u202f\u205f\u2060\u3000\ufeff",
    "\n": "\r\v\f\x85\u2028\u2029",
    "-": "‐‑‒–—―−﹣",
    "x": "×✕✖⨯хХ",
    "*": "∗",
    "'": "‘’",
    '"': "“”„",
    "(": "[",
    ")": "]",
    "|": "│┃║",
}
_FULL_WIDTH = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)}
_PLAIN = _FULL_WIDTH | {ord(odd): usual for usual, odds in _LOOKALIKES.items() for odd in odds}

_MARKUP = r"""
      (?P<cell> </t[dh]>\s*+ | ^! | (?<=\ )(?:!!|\|\|)(?=\ [^|]) )
    | (?P<line> <(?:br|/p|/tr|/li|/div|/h\d)\ ?/?> | \\[nr] )
    | (?P<entity> &\#?\w{2,8}; )
    | </?[a-z][a-z0-9]*+(?:\s[^<>=]*+=[^<>]*+)?/?>      # other HTML
    | \(/?(?:[biu]|color|size|url)(?:=[^()]*+)?\)       # BBCode, whose brackets are round by now
    | \(?https?://[^\s,|]*+
    | ^[ \t>]*+(?:[-+*]|\d\d?[.)])\ (?=[ *_]*+[a-z])    # a list's bullets
    | ^(?=.{0,9}[-=]{2})[-=+:|\ \t]++$                  # a ruled line
    | ^[>\#]++ | ^\|-\ *+$
    | (?P<times> (?<=[\d)])\s*+\\?\*(?=[\s(]*+\d) )     # only a star between numbers multiplies
    | (?<![a-z\d])_++ | _++(?![a-z\d]) | (?<!\w)' | '(?!\w) | [*"`]++ | \\
"""


@lru_cache(maxsize=128)
def pattern(source: str) -> re.Pattern[str]:
    """Compiled at first use, so that importing stays cheap."""
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


def plain_characters(text: str) -> str:
    return text.replace("\r\n", " \n").translate(_PLAIN)


def plain_text(text: str) -> str:
    return pattern("(?m)" + _MARKUP).sub(_blanked, plain_characters(text))


def _blanked(markup: re.Match[str]) -> str:
    if markup.lastgroup == "entity":
        from html import unescape  # its table of entities takes milliseconds to load

        kept = plain_characters(unescape(markup[0]))
    elif markup.lastgroup == "times":
        kept = markup[0].replace("\\", "")
    else:
        kept = {"cell": "|", "line": "\n"}.get(markup.lastgroup or "", "")
    return kept.ljust(len(markup[0]))


def quoted(text: str) -> str:
    """A caller's text, made fit for a one-line message."""
    words = " ".join(text.split())
    return repr(words if len(words) <= 40 else words[:40] + "...")
