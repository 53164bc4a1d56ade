"""Expressions already read."""

from collections.abc import Callable

from rollseal.dice.tree import Expression

_CHARACTERS = 100_000  # at most some 15 MB


class Recent(dict[tuple[str, str | None], Expression]):
    """By text and dialect. It is bounded by their size, and starts afresh when full."""

    def __init__(self, read: Callable[[str, str | None], Expression]) -> None:
        self._read, self._size = read, 0

    def __missing__(self, key: tuple[str, str | None]) -> Expression:
        expression = self._read(*key)
        if self._size > _CHARACTERS:
            self.clear()
            self._size = 0
        self._size += len(key[0]) + len(expression.template) + len(expression.captions)
        self[key] = expression
        return expression
