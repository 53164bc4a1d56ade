import pytest
from hypothesis import given
from hypothesis import strategies as st

from rollseal.errors import StatBlockError
from rollseal.stat_blocks import AttributeDice, read_dice

statics = st.integers(-1_000_000, 1_000_000)
rolled = st.builds(
    AttributeDice, st.integers(1, 100), st.integers(2, 1000), st.integers(1, 10_000), statics
)
fixed = st.builds(AttributeDice, st.just(0), st.just(0), st.just(1), statics)


@pytest.mark.parametrize(
    ("text", "dice"),
    [
        ("2D6 + 6", "2d6+6"),
        ("12+2d6", "2d6+12"),
        ("1D4x10+20", "1d4x10+20"),
        ("20 + 1D4 x 10", "1d4x10+20"),
        ("1d6*10", "1d6x10"),
        ("3D6 × 10", "3d6x10"),
        ("10x1d4", "1d4x10"),
        ("d6", "1d6"),
        ("4d6−2", "4d6-2"),
        ("3D6 plus 4", "3d6+4"),
        ("2d4 times 10 minus 5", "2d4x10-5"),
        ("(1D4x10)+20", "1d4x10+20"),
        ("(2d6+6)x10", "2d6x10+60"),
        ("1d4x1,000", "1d4x1000"),
        ("\ufeff２Ｄ６\xa0＋\xa0１\r\n", "2d6+1"),
        ("12", "12"),
        ("0", "0"),
    ],
)
def test_dice_are_read_as_people_write_them(text, dice):
    assert str(read_dice(text)) == dice


@pytest.mark.parametrize("text", ["N/A", "n/a", "n.a.", "None", "not applicable", "-", "—", "--"])
def test_a_race_may_lack_an_attribute(text):
    assert read_dice(text) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "write dice such as"),
        ("+12", "write dice such as"),
        ("3d6 flying", "write dice such as"),
        ("4d6kh3", "write dice such as"),
        ("1 2", "write dice such as"),
        ("1.5", "write dice such as"),
        ("12-2d6", "write dice such as"),
        ("(2d6", "write dice such as"),
        ("3-18", "a range"),
        ("1d4+1d6", "more than one set of dice"),
        ("2d6+6x10", "what is multiplied"),
        ("0d6", "1 to 100"),
        ("101d6", "1 to 100"),
        ("3d1", "2 to 1,000"),
        ("3d1001", "2 to 1,000"),
        ("3d6x0", "1 to 10,000"),
        ("3d6x10001", "1 to 10,000"),
        ("3d6-1000001", "1,000,000"),
        ("1000001", "1,000,000"),
        ("9" * 5000, "over 100 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_anything_else_is_refused_with_its_cause(text, cause):
    with pytest.raises(StatBlockError, match=cause):
        read_dice(text)


@given(rolled | fixed)
def test_dice_read_back_from_their_own_text(dice):
    assert read_dice(str(dice)) == dice
