import pytest

from rollseal.stat_blocks import read_name, read_stat_block

NAMES = ("IQ", "ME", "MA", "PS", "PP", "PE", "PB", "Spd")
OWN = ("Strength", "Mental-Strength", "STR", "Luck (raw)", "Größe", "HP")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("PS", "PS"),
        ("p.s.", "PS"),
        (" P S ", "PS"),
        ("Physical Strength", "PS"),
        ("mental_affinity", "MA"),
        ("Speed", "Spd"),
        ("spd.", "Spd"),
        ("P.P.E.", None),
        ("Endurance", None),
        ("", None),
    ],
)
def test_a_spelling_gives_the_name_on_the_sheet(text, name):
    assert read_name(text, NAMES) == name


def test_a_rule_set_has_its_own_names():
    spellings = ("strength", "mental strength", "S.T.R.", "GRÖSSE", "Speed")
    assert [read_name(text, OWN) for text in spellings] == [*OWN[:3], "Größe", None]


def test_its_own_name_comes_before_another_name_in_full():
    assert read_name("strength", ("PS", "Strength")) == "Strength"


def test_names_that_differ_only_in_punctuation_must_be_given_exactly():
    names = ("A-B", "AB")
    assert [read_name(text, names) for text in ("A-B", "AB", "a.b.")] == ["A-B", "AB", None]


def test_a_stat_block_may_use_a_rule_sets_own_names():
    text = "Mental Strength 2d6, strength 4d6, Str 12, luck (raw): 1d20, größe 9, H.P. 5d8"
    found = {name: str(dice) for name, dice in read_stat_block(text, OWN).dice.items()}
    assert found == dict(zip(OWN, ["4d6", "2d6", "12", "1d20", "9", "5d8"], strict=True))
