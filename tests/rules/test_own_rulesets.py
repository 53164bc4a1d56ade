import msgspec
import pytest

import rollseal
from rollseal.errors import InvalidRequestError
from rollseal.rules.builtin import RULESETS
from rollseal.rules.compensation import compensate, read_choice
from rollseal.rules.orders import order_character
from tests.support.scripted import ScriptedDice


def own(**fields):
    method = {"type": "notation", "notation": "2d6"}
    return {"name": "ours", "attributes": ["Grit", "Wits"], "method": method, **fields}


def charts(*rows_of_each):
    return {"type": "charts", "sides": 6, "charts": rows_of_each}


def scores(ruleset, *faces):
    return [each.score for each in order_character(ruleset).roll(ScriptedDice(*faces)).attributes]


@pytest.mark.parametrize("name", RULESETS)
def test_a_built_in_rule_set_sent_as_data_rolls_the_same(name):
    data = msgspec.json.decode(msgspec.json.encode(RULESETS[name]))
    for seed in ("low-7", "cap-739", "guardians"):
        assert rollseal.character(data, seed=seed) == rollseal.character(name, seed=seed)


def test_a_name_is_read_in_any_case():
    assert rollseal.character(" DnD 4d6", seed=1) == rollseal.character("dnd-4d6", seed=1)


def test_the_dnd_presets():
    assert scores("dnd-4d6", *[1, 6, 2, 5] * 6) == [13] * 6
    assert scores("dnd-3d6", *[1, 6, 2] * 6) == [9] * 6


def test_each_method_rolls_by_the_callers_data():
    halved = {"type": "notation", "notation": "1d6/2", "dialect": "roll20"}
    assert scores(own(method=halved), 5, 6) == [2, 3]

    pool = {"type": "pool", "dice": "2d8+1", "bonus_dice": [{"earned_from": 10, "most": 1}]}
    assert scores(own(method=pool), 1, 8, 2, 8, 8) == [10, 19]

    first = [{"from": 1, "to": 5, "score": 1}, {"from": 6, "to": 6}]
    assert scores(own(method=charts(first, [{"from": 1, "to": 6, "score": 9}])), 5, 6, 1) == [1, 9]


@pytest.mark.parametrize(
    ("ruleset", "cause"),
    [
        (own(metod={}), "Did you mean method"),
        (own(attributes=[]), "ruleset.attributes"),
        (own(attributes=["Grit", "GRIT"]), "a name of its own"),
        (own(method={"type": "cards"}), "ruleset.method.type"),
        (own(method={"type": "notation", "notation": "2d"}), "ruleset.method"),
        (own(method={"type": "notation", "notation": "9000d6"}), "10,000 dice"),
        (own(method={"type": "pool", "dice": "N/A"}), "needs dice"),
        (own(method=charts([{"from": 1, "to": 5, "score": 1}])), "must cover 1 to 6"),
        (own(method=charts([{"from": 1, "to": 6}])), "last chart needs a score"),
        (own(bands=[{"name": "low", "from": 1}, {"name": "high", "from": 9}]), "highest"),
    ],
)
def test_a_faulty_rule_set_is_refused_with_its_cause(ruleset, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        rollseal.character(ruleset)


def test_a_notation_with_no_dice_is_never_low():
    fixed = own(method={"type": "notation", "notation": "5"}, compensation={})
    assert rollseal.character(fixed).compensation is None


def test_perception_takes_the_larger_bonus_where_it_is_an_attribute():
    order = order_character(own(attributes=["Grit", "Perception"], compensation={}))
    character = order.roll(ScriptedDice(1, 1, 1, 1, 4))
    final = compensate(order.sheet, character, *read_choice(character, "grit", "perception"))
    assert ([each.score for each in final.attributes], final.perception) == ([11, 5], 0)


def test_a_dialect_is_named_in_any_case():
    halved = {"type": "notation", "notation": "1d6/2", "dialect": " Roll20"}
    assert scores(own(method=halved), 5, 6) == [2, 3]
    assert rollseal.roll("3d6e6", "Avrae", seed=1) == rollseal.roll("3d6e6", "avrae", seed=1)


def test_a_callers_names_stay_text_in_chat():
    text = rollseal.character(own(attributes=["@everyone", "**Grit**\n<@1>"])).text
    assert not {"*", "\n", "<"} & set(text)
    assert "@everyone" not in text


def test_only_a_percentile_chart_prints_100_as_00():
    rows = [{"from": 1, "to": 100, "score": 1}, {"from": 101, "to": 200, "score": 2}]
    order = order_character(own(method={"type": "charts", "sides": 200, "charts": [rows]}))
    rolled = order.roll(ScriptedDice(100, 200))
    assert [each.rolls[0].row for each in rolled.attributes] == ["01-100", "101-200"]


def test_a_long_notation_is_read_once_however_many_attributes_roll_it():
    method = {"type": "notation", "notation": "3d6 # " + "a long note " * 80}
    ruleset = {"name": "wordy", "attributes": [f"A{n}" for n in range(50)], "method": method}
    assert len(rollseal.character(ruleset).attributes) == 50
