"""A race given as names and dice, in any spelling that a stat block may use."""

from collections.abc import Mapping

from rollseal.errors import InvalidRequestError
from rollseal.stat_blocks import AttributeDice, read_dice, read_name

Race = Mapping[str, AttributeDice | None]
RaceAsWritten = Mapping[str, str | int | None]


def read_race(written: RaceAsWritten, names: tuple[str, ...]) -> Race:
    if not isinstance(written, Mapping) or not all(isinstance(name, str) for name in written):
        raise InvalidRequestError(
            "attributes: Expected dice by name, such as {'PS': '2d6+6'}. Text goes in stat_block.",
            field="attributes",
        )
    race: dict[str, AttributeDice | None] = {}
    for spelling, dice in written.items():
        name = spelling if spelling in names else read_name(spelling, names)
        if name is None:
            raise InvalidRequestError(
                f"attributes: {spelling[:40]!r} is not an attribute. "
                f"Choose from {', '.join(names)}.",
                field="attributes",
            )
        field = f"attributes.{name}"
        if name in race:
            raise InvalidRequestError(f"attributes: {name} is given twice.", field=field)
        try:
            race[name] = None if dice is None else read_dice(str(dice))
        except InvalidRequestError as error:
            raise InvalidRequestError(f"{field}: {error.detail}", field=field) from None
    return race
