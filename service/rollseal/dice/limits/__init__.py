"""Proves, before any die is drawn, that a tree can be rolled whatever its dice show."""

from rollseal.dice.limits.check import LimitCheck
from rollseal.dice.limits.span import MAX_DICE, MAX_TOTAL, MAX_WORK, LimitError, Span

__all__ = ["MAX_DICE", "MAX_TOTAL", "MAX_WORK", "LimitCheck", "LimitError", "Span"]
