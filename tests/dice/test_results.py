"""What a result tells a tabletop, besides the total."""

import msgspec
import pytest

import rollseal
from tests.dice.test_roller import rolled


@pytest.mark.parametrize(
    ("notation", "faces", "subtotals"),
    [
        ("1d6[fire]", [4], {"fire": 4}),
        ("(2d6+3)[fire] + 1d8[cold] - 1[fire]", [3, 4, 6], {"fire": 9, "cold": 6}),
        ("1d6[fire] - (1d4[ward] + [[2]][ward])", [5, 1], {"fire": 5, "ward": -3}),
        ("floor(1d6/2)[fire] + {1d4, 3}kh1[cold]", [5, 1], {"fire": 2, "cold": 3}),
        ("(1d6[fire] * 2)[fire] + 0.5[cold]", [5], {"fire": 10, "cold": 0.5}),
        ("1d6 + 3[fire]", [4], None),
        ("(1d6[fire] + 1d4[cold]) * 2", [4, 1], None),
        ("(1d6[fire] + 1)[cold]", [4], None),
        ("{1d6[fire], 1d4[cold]}kh1", [4, 1], None),
        ("abs(1d6[fire])", [4], None),
        ("1d6[fire]; 1d4[cold]", [4, 1], None),
    ],
)
def test_a_sum_of_labelled_terms_has_subtotals(notation, faces, subtotals):
    result = rolled(notation, "roll20", *faces)
    assert result.subtotals == subtotals
    assert subtotals is None or sum(subtotals.values()) == result.total


def test_a_total_that_is_rounded_has_no_subtotals():
    assert rolled("(1d6/2)[fire] + (1d6/2)[cold]", "avrae", 1, 2).subtotals is None


def test_the_label_of_a_bracket_reaches_its_dice():
    result = rolled("(1d6 + 1d4[cold])[fire] + 1d8", None, 1, 2, 3)
    assert [term.label for term in result.dice] == ["fire", "cold", None]


@pytest.mark.parametrize(
    ("notation", "dialect", "faces", "criticals"),
    [
        ("3d20cs>19cf1", "roll20", [19, 1, 18], ["success", "failure", None]),
        ("2d20cs>19", "rpg-dice-roller", [19, 20], [None, "success"]),
        ("2d20cs<1cf>20kl1", "roll20", [20, 1], ["failure", "success"]),
        ("{1d20cs20 + 1d4cf1}kh1", "roll20", [20, 1], ["success", "failure"]),
        ("{1d6cs6, 9}kh1", "roll20", [6], ["success"]),
        ("1d6cs>[[1d4]]", "roll20", [3, 3], [None, "success"]),
        ("1d20cs>19sa", None, [19], [None]),
        ("1d20cs>19", "foundry", [20], [None]),
        ("1d20", "roll20", [20], [None]),
    ],
)
def test_a_die_in_a_range_for_show_is_critical(notation, dialect, faces, criticals):
    result = rolled(notation, dialect, *faces)
    assert [die.critical for term in result.dice for die in term.rolls] == criticals


def test_a_die_that_succeeds_and_fails_is_worth_nothing():
    [term] = rolled("1d6>2f<3", "roll20", 3).dice
    assert msgspec.to_builtins(term.rolls) == ({"face": 3, "fate": "success", "value": 0},)


def test_a_d0_is_listed_with_no_dice():
    assert [(t.sides, len(t.rolls)) for t in rolled("2d0+d4", "roll20", 3).dice] == [(0, 0), (4, 1)]


def test_a_plain_result_has_no_empty_fields():
    assert list(msgspec.to_builtins(rollseal.roll("1d20"))) == ["total", "dice", "text"]
    assert "parts" not in msgspec.to_builtins(rollseal.odds("1d20"))
