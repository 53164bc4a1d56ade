"""Text after a roll is a comment, unless it asks for something."""

import pytest

from rollseal.dice.notation import parse
from tests.dice.test_notation import refusal

COMMENTS = """Stealth|vs AC 15|fire, half on a save|attack 2|Roll for Initiative|High Jump|to hit
|low light perception|Drop kick|loot drop|best guess|Explosive Runes|hp|MDC|PV|DC15|goblin2
|hit dice|for 3 rounds|two-handed axe|Half-orc rage|half damage on a save|cast at higher level
|damage plus knockdown|Count Strahd|max hp|Keep watch|bonus action|Add to inventory|🎲|за атаку
|lower deck|highest tower|higher ground|exploding barrel|for Max|do my best|good times|ki|gg
|Potion of Healing (Greater)|Elf, High|Dropping to 0 Hit Points|vantage point|adventure
|fire, Dex save for half|Reflex DC 17 half|save halves|Acid Flask (Greater)|Invisibility, Greater
|vs Deep Ones|History (1920s)|for 1 min|v AC|lv 3|Dex + Brawl|range 80/320|merchant quarter"""
REQUESTS = """discard lowest|less 1|higher|six times|ie|IE|ek|t7|ie6|difficulty 7|tn 8|ignore ones
|remove the worst|dropping low|drop the bad one|drop-lowest|keephighest|keep|open-ended|aces
|count sixes|hits on 5|hits >7|on 7+|10 again|8 or more|per level|max damage|half damage|3x
|fire, halved|and 2|bonus die|take 10|best of three|toss the lowest one for strength|str kh3
|pick whichever is higher|use better roll|6 sets|no duplicates|minus dex|attack 4dF
|drop_lowest|drop lowset|one more die|decreased by 1|dif 6|mal 10|más 2|½|for each of 3|disad
|advantge|con ventaja|mit Vorteil|elven accuracy|for Max damage|higher ground, drop lowest
|x ten|damage X Level|the lesser|div 2|up by 2|no more than 5|for each stat|count evens
|drop l|adding dex|best3|halfed|doubling|dbl damage|tenfold|quarter damage|fire/2|two less
|keep all but one|limit 4|with a boon|disavantage|for 6 stats|to the power of 2|no repeats|к6
|sided die|saved, half damage|save for half, drop lowest"""
IDLE_ON_ONE_DIE = """to lower the bridge|aim high|Stealth, staying low|Higher Mathematics
|Lower City|to feel better|attack the last one|hit the biggest|hope for the best"""
ASKED_OF_ONE_DIE = """take the higher|use the better|higher|the best|attack (higher)|best of two
|best out of 3|whichever is higher|need 15 or higher|no lower than 10|lower it by 2|one lower
|at least 5|Stealth highest|best possible|prefer higher|aim high, reroll ones"""


@pytest.mark.parametrize("text", COMMENTS.replace("\n", "").split("|"))
def test_a_comment_changes_nothing(text):
    assert parse(f"4d6+1 {text}").root == parse("4d6+1").root


@pytest.mark.parametrize("text", REQUESTS.replace("\n", "").split("|"))
def test_a_request_in_words_is_refused_but_can_be_made_a_comment(text):
    for dialect in (None, "roll20", "avrae"):
        assert refusal(f"4d6 {text}", dialect).position >= 4
    assert refusal(f"1 + [[4d6 {text}]]", "roll20").position >= 10
    assert parse(f"4d6 # {text}").root == parse("4d6").root


@pytest.mark.parametrize("text", IDLE_ON_ONE_DIE.replace("\n", "").split("|"))
def test_a_word_of_choosing_is_a_comment_where_one_die_leaves_no_choice(text):
    assert parse(f"/r 1d20 + 5[dex] {text}").root == parse("1d20+5").root
    assert "would not be rolled" in refusal(f"2d20+5 {text}").detail


@pytest.mark.parametrize("text", ASKED_OF_ONE_DIE.replace("\n", "").split("|"))
def test_one_die_can_still_be_asked_for_more(text):
    assert "would not be rolled" in refusal(f"1d20+5 {text}").detail


@pytest.mark.parametrize(
    ("notation", "cause"),
    [
        ("6#4d6k3", "separate rolls"),
        ("/r 3# d20+5", "separate rolls"),
        (r"2d6\*2", "backslash"),
        (r"2d6 \* 10 gold", "backslash"),
        (r"8d6\2", "backslash"),
        ("2d6d8", "drop every die"),
        ("1d20 d", "drop every die"),
        ("1d20 -d 1d6", "drop every die"),
    ],
)
def test_the_habits_of_chat_lose_no_part_of_a_roll(notation, cause):
    assert cause in refusal(notation).detail


@pytest.mark.parametrize(
    ("notation", "formula"),
    [("7 # 2d6 at its mean", "7"), (r"1d20+5 \ +5 Initiative", "1d20+5"), ("1d6d1", "1d6dl1")],
)
def test_what_only_resembles_those_habits_is_rolled(notation, formula):
    assert parse(notation).root == parse(formula).root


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
