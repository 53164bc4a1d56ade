"""Which reading of notation this is. It is raised when an accepted request changes its meaning."""

from collections.abc import Mapping

ENGINE = 2


def reading_changed(
    notation: str, dialect: str | None, variables: Mapping[str, int | float | str], since: int
) -> bool:
    return False
