"""Text after a roll is a comment, unless it asks for something."""

import pytest

from rollseal.dice.notation import parse
from tests.dice.test_notation import refusal

COMMENTS = """Stealth|vs AC 15|fire, half on a save|attack 2|Roll for Initiative|High Jump|to hit
|low light perception|Drop kick|loot drop|best guess|Explosive Runes|hp|MDC|PV|DC15|goblin2
|hit dice|for 3 rounds|two-handed axe|Half-orc rage|half damage on a save|cast at higher level
|damage plus knockdown|Count Strahd|max hp|Keep watch|bonus action|Add to inventory|🎲|за атаку
|lower deck|highest tower|higher ground|exploding barrel|for Max|do my best|good times|ki|gg
|Potion of Healing (Greater)|Elf, High|Dropping to 0 Hit Points|vantage point|adventure"""
REQUESTS = """discard lowest|less 1|higher|six times|ie|IE|ek|t7|ie6|difficulty 7|tn 8|ignore ones
|remove the worst|dropping low|drop the bad one|drop-lowest|keephighest|keep|open-ended|aces
|count sixes|hits on 5|hits >7|on 7+|10 again|8 or more|per level|max damage|half damage|3x
|fire, halved|and 2|bonus die|take 10|best of three|toss the lowest one for strength|str kh3
|pick whichever is higher|use better roll|6 sets|no duplicates|minus dex|attack 4dF
|drop_lowest|drop lowset|one more die|decreased by 1|dif 6|mal 10|más 2|½|for each of 3|disad
|advantge|con ventaja|mit Vorteil|elven accuracy|for Max damage|higher ground, drop lowest
|x ten|damage X Level|the lesser|div 2|up by 2|no more than 5|for each stat|count evens
|drop l|adding dex"""


@pytest.mark.parametrize("text", COMMENTS.replace("\n", "").split("|"))
def test_a_comment_changes_nothing(text):
    assert parse(f"4d6+1 {text}").root == parse("4d6+1").root


@pytest.mark.parametrize("text", REQUESTS.replace("\n", "").split("|"))
def test_a_request_in_words_is_refused_but_can_be_made_a_comment(text):
    for dialect in (None, "roll20", "avrae"):
        assert refusal(f"4d6 {text}", dialect).position >= 4
    assert refusal(f"1 + [[4d6 {text}]]", "roll20").position >= 10
    assert parse(f"4d6 # {text}").root == parse("4d6").root


@pytest.mark.parametrize("form", ["{} with advantage", "{}\nwith advantage", "[[{}]] advantage"])
def test_advantage_is_a_comment_only_on_a_roll_that_keeps_dice(form):
    for formula in ("2d20kh1+5", "2d20dl1"):
        assert parse(form.format(formula)).root == parse(formula).root
    for formula in ("1d20+5", "1d20ro1+5", "1d20!+5"):
        assert "would not be rolled" in refusal(form.format(formula)).detail


@pytest.mark.parametrize(
    "notation", ["2d6 x STR", "2d6x level", "4d6kh three", "4d6 d one", "2d6 u wish", "2d6 x 🎲"]
)
def test_a_word_is_no_modifier_merely_because_one_dialect_has_it(notation):
    assert refusal(notation).position in (3, 4)


@pytest.mark.parametrize(
    ("notation", "formula"),
    [("1d8 s damage", "1d8"), ("1d6x fire", "1d6x"), ("2d20 kh two weapon fighting", "2d20kh")],
)
def test_a_modifier_with_no_number_can_have_a_comment(notation, formula):
    assert parse(notation).root == parse(formula).root
