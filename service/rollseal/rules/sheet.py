"""A rule set made ready for one race. Rolling it draws the dice in the order of the rules."""

from collections.abc import Mapping

from rollseal.dice.chat import as_plain_text
from rollseal.dice.stream import Dice
from rollseal.errors import InvalidRequestError
from rollseal.rules.charts import ChartChain, row_for
from rollseal.rules.plain import PlainNotation
from rollseal.rules.pool import Pool, throw
from rollseal.rules.result import (
    Attribute,
    AttributeDie,
    CharacterResult,
    CompensationOffer,
    ExtraPoints,
)
from rollseal.rules.ruleset import ChartMethod, ExtraPointsRule, PoolMethod, RuleSet
from rollseal.rules.text import attributes_text, notes
from rollseal.stat_blocks import read_dice
from rollseal.stat_blocks.attribute_dice import AttributeDice

Race = Mapping[str, AttributeDice | None]
Roller = Pool | ChartChain | PlainNotation


class Sheet:
    def __init__(self, ruleset: RuleSet, race: Race) -> None:
        self.ruleset = ruleset
        self.chat_names = [as_plain_text(name) for name in ruleset.attributes]
        usual = _usual_roller(ruleset)
        self.chat_dice = as_plain_text(usual.label) if isinstance(usual, PlainNotation) else None
        self.rollers: dict[str, Roller | None] = dict.fromkeys(ruleset.attributes, usual)
        self.is_human = True
        if isinstance(usual, Pool):
            for name, dice in race.items():
                if dice != usual.dice:
                    self.rollers[name] = Pool(usual.method, dice) if dice else None
                    self.is_human = False
        self.work = sum(roller.work for roller in self.rollers.values() if roller)

    def roll(self, dice: Dice) -> CharacterResult:
        attributes = []
        for name, roller in self.rollers.items():
            if roller is None:
                attributes.append(Attribute(name, None, None, None, ()))
            else:
                score, rolls = roller.roll(dice)
                band = self.band_of(score)
                attributes.append(Attribute(name, score, roller.label, band, tuple(rolls)))
        offer = self._offer(attributes, dice)
        extra = _extra_points(self.ruleset.extra_points, dice)
        text = ". ".join([self.text_of(attributes), *notes(offer, extra)])
        return CharacterResult(tuple(attributes), offer, extra, text)

    def text_of(self, attributes: list[Attribute]) -> str:
        return attributes_text(self.chat_names, attributes, self.chat_dice)

    def band_of(self, score: int) -> str | None:
        for band in self.ruleset.bands:
            if band.lowest is None or score >= band.lowest:
                return band.name
        return None

    def highest_low_score(self, name: str) -> int | None:
        """None for an attribute that is never low."""
        rule, roller = self.ruleset.compensation, self.rollers[name]
        if rule is None or roller is None:
            return None
        if isinstance(roller, PlainNotation) and not roller.expression.captions:
            return None  # it has no dice
        if not isinstance(roller, Pool):
            return rule.low
        if not roller.dice.count:
            return None
        return rule.low + (roller.dice.static if rule.low_basis == "dice" else 0)

    def _offer(self, attributes: list[Attribute], dice: Dice) -> CompensationOffer | None:
        rule = self.ruleset.compensation
        low = tuple(attribute.name for attribute in attributes if self._is_low(attribute))
        if rule is None or not low:
            return None
        rolls: list[AttributeDie] = []
        face = throw(dice.faces(rule.sides), rule.sides, rule.reroll_ones, "kept", rolls)
        several = len(low) > 1
        return CompensationOffer(
            low=low,
            bonus=face + (rule.several_low if several else rule.one_low),
            second_bonus=rule.second if several else None,
            perception_bonus=rule.perception if several else None,
            needs_gm_approval=not self.is_human,
            rolls=tuple(rolls),
        )

    def _is_low(self, attribute: Attribute) -> bool:
        highest = self.highest_low_score(attribute.name)
        return highest is not None and attribute.score is not None and attribute.score <= highest


def _usual_roller(ruleset: RuleSet) -> Roller:
    method = ruleset.method
    try:
        if isinstance(method, PoolMethod):
            dice = read_dice(method.dice)
            if dice is None:
                raise InvalidRequestError("A pool needs dice, such as 3d6.")
            return Pool(method, dice)
        return ChartChain(method) if isinstance(method, ChartMethod) else PlainNotation(method)
    except InvalidRequestError as error:
        raise error.within("ruleset.method") from None


def _extra_points(rule: ExtraPointsRule | None, dice: Dice) -> ExtraPoints | None:
    if rule is None:
        return None
    roll = next(dice.faces(rule.sides))
    return ExtraPoints(roll, row_for(roll, rule.chart).points if rule.chart else None)
