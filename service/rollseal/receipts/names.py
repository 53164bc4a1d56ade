"""When two players' names are the same name."""

import re
import unicodedata

BLANK = re.compile(
    r"[\s\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\u2800\ufe00-\ufe0f\ufeff\ufff9-\ufffb\U000e0000-\U000e0fff]"
)


def name_key(name: str) -> str:
    """The same for names that differ only in case, spacing or invisible characters."""
    visible = BLANK.sub("", unicodedata.normalize("NFKD", name))
    return unicodedata.normalize("NFKC", visible.casefold())
