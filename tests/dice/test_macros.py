"""Whole chat messages, and lines with several rolls."""

import msgspec
import pytest

import rollseal
from rollseal.dice.notation import parse
from rollseal.errors import InvalidRequestError, TooMuchWorkError
from tests.dice.test_notation import refusal
from tests.dice.test_roller import rolled


@pytest.mark.parametrize(
    ("message", "parts"),
    [
        ("1d20+4; 2d6", [(None, "1d20+4"), (None, "2d6")]),
        ("/r 1d20 attack ;2d6[fire];", [("attack", "1d20"), ("fire", "2d6")]),
        ("1d20[a;b]；d4 # one; two", [("a;b", "1d20"), ("one; two", "1d4")]),
        ("Two blows\r\n1 D 20\r\n+2\r\n\r\n2d6\r\n", [(None, "1d20+2"), (None, "2d6")]),
        ("!rr 2 1d8 arrow", [("arrow", "1d8")] * 2),
        ("/me cuts for [[1d20]], dealing [[2d6]].", [("cuts for", "1d20"), ("dealing", "2d6")]),
        ("[[1d20]] to hit, [[2d6[fire]]] damage", [("to hit", "1d20"), ("damage", "2d6")]),
        ("Use [[/r 1d20]]{Bow} or [[/r d4]]{Fist}", [("Bow", "1d20"), ("Fist", "1d4")]),
        ("/em aims\n/roll 1d20 vs [[15]]", [(None, "1d20"), ("vs", "15")]),
        (r"/roll 1d20 \n/roll 2d6", [(None, "1d20"), (None, "2d6")]),
        (
            "&{template:x} {{note=Keep one.\n2d6 at most}} {{Hit=[[ {d4, [[d6]]}kh1 ]]}}\n"
            "{{again=$[[0]]}} {{Hurt=[[2d6r1]] fire}}",
            [("Hit", "{d4, [[d6]]}kh1"), ("Hurt", "2d6r1")],
        ),
    ],
)
def test_each_roll_in_a_message_is_a_part(message, parts):
    found = [(label, part.root) for label, part in parse(message).parts]
    assert found == [(label, parse(formula, "roll20").root) for label, formula in parts]


@pytest.mark.parametrize(
    ("message", "formula"),
    [
        ("Kick [[d8+2]] damage plus knockdown.", "1d8+2"),
        ("Kim's Climb check:&#x00A;/roll d100", "1d100"),
        ("Fireball\n8d6", "8d6"),
        ("[[/r 3d6#Drain]]{10 (3d6)}", "3d6"),
        ("[[1d20]] + [[1d4]]", "1d20+1d4"),
        ("1d20 + [[1d4 bless]] + 1", "1d20+1d4+1"),
        ("1d20 # or 2d6; or [[1d4]]", "1d20"),
        ("!rr 1 1d20", "1d20"),
    ],
)
def test_one_roll_has_no_parts(message, formula):
    assert (parse(message).root, parse(message).parts) == (parse(formula).root, ())


@pytest.mark.parametrize(
    ("message", "position", "cause"),
    [
        ("Hit: [[1d8]] + 2", 12, "would not be rolled"),
        ("Hit: 1d20+[[5]]", 6, "would not be rolled"),
        ("Hit: [[2]]d6", 10, "would not be rolled"),
        ("Best: {[[d6]], [[d8]]}kh1", 21, "would not be rolled"),
        ("[[1d8]] slashing + 2d6", 17, "would not be rolled"),
        ("[[2d20]] higher", 9, "would not be rolled"),
        ("4d6\ndrop lowest", 4, "would not be rolled"),
        ("Drop the lowest\n4d6", 0, "would not be rolled"),
        ("/r 4d6 keep [[3]]", 7, "would not be rolled"),
        ("max([[1d6]], [[1d8]])", 0, "no function"),
        ("6 - {[[1d6]], 2}kh1 ,", 20, "found ','"),
        ("/r 1d20\n2d6", 8, "show this line as text"),
        ("/em waves", 0, "holds no roll"),
        ("1d20 attack\n/w gm ;\n!ammo [[1]]", 20, "only the tabletop has"),
        ("Hit [[1d20]] %{Kim|hurt}", 13, "only the tabletop has"),
        ("@{whisper}&{template:x} {{a=[[d4]]}}", 0, "'whisper' is unknown"),
        ("&{template:x} {{a=[[d4]]\n/r d6", 30, "no }}"),
        ("Hit [[1d20]", 4, "no ]]"),
        ("1d20>1d20", 6, "drop every die"),
        ("1d20; 2d6 +", 11, "found the end"),
        ("Hit [[1d20]], hurt [[1d6/0]]", 24, "divide by zero"),
    ],
)
def test_nothing_in_a_message_is_lost_silently(message, position, cause):
    error = refusal(message, "roll20")
    assert (error.position, cause in error.detail) == (position, True), error.detail


@pytest.mark.parametrize(
    ("secrecy", "messages"),
    [
        ("open", ["1d20", "/pr 1d20", "/em [[d4]]", "1d20 attack /w sword", "1d20 # /gmroll"]),
        ("hidden", ["/GMROLL d4", "/gr d4", "/sr d4", "[[/gmr d4]]", "d4; /selfroll d6"]),
        ("hidden", ["/w gm [[d4]]", '/w "Old Tom" hi [[d4]]', "/w gm d4", "/r d4 hit\n/w gm hi"]),
        ("hidden", ["@Kim /gr [[d4]]", "`/w Kim [[d4]]`", "Hit [[d4]]; /sr [[d6]]", r"\gr [[d4]]"]),
        ("hidden", ["&{template:x}/w Kim {{a=[[d4]]}}", "d4 Stealth /gmroll", "d4 Hide /w GM"]),
        ("open", ["Hit [[d4]] /w sword", "Cost [[d4]] gp/gr", "&{template:x} {{a=[[d4]]</br>}}"]),
        ("blind", ["Trap: /blindroll [[d4]]"]),
        ("blind", ["/blindroll d4", "/w gm [[d4]] and [[/br d6]]", "!rr 2 /br d4"]),
    ],
)
def test_the_strictest_command_says_who_may_see(secrecy, messages):
    assert {parse(message).secrecy for message in messages} == {secrecy}


def test_parts_are_shown_each_by_itself_and_add_up():
    result = rolled("&{template:x} {{name=Axe}} {{Hit=[[d20/2]]}} [[2d6]]", None, 9, 1, 2)
    assert result.text == "“Axe” “Hit” d20 [9] / 2 = 4.5; 2d6 [1, 2] = 3"
    assert result.total == 7.5
    assert msgspec.to_builtins(result.parts) == ({"total": 4.5, "label": "Hit"}, {"total": 3})
    assert [term.sides for term in result.dice] == [20, 6]


def test_arithmetic_that_a_field_leaves_to_its_reader_is_shown():
    result = rolled("&{template:x} {{Hurt=[[1d4]] x10}} {{Hit=[[d20]] - 2}}", None, 3, 9)
    assert result.text == "“Hurt” 1d4 [3] “x10” = 3; “Hit” d20 [9] “- 2” = 9"


def test_text_around_a_roll_stays_text():
    result = rolled("/em 100% @everyone <b>” = 20 [[1d4]] *%s*", None, 3)
    assert result.text == "“100％ ＠everyone ‹b›' = 20” 1d4 [3] “％s” = 3"


def test_each_part_has_its_own_odds():
    odds = rollseal.odds("Hit [[1d20+4]], hurt [[2d6]]")
    assert [(part.label, part.mean) for part in odds.parts] == [("Hit", 14.5), ("hurt", 7)]
    assert odds.parts[1].outcomes == rollseal.odds("2d6").outcomes
    assert odds.outcomes == rollseal.odds("1d20+4+2d6").outcomes


@pytest.mark.parametrize(
    ("within", "past"), [("d6;" * 100, "d6;" * 101), ("5000d6; 5000d6", "5000d6; 5001d6")]
)
def test_the_limits_hold_for_all_the_parts_together(within, past):
    assert parse(within).work >= len(rollseal.roll(within).dice)
    assert type(refusal(past)) is TooMuchWorkError


def test_a_repeat_stands_alone():
    with pytest.raises(InvalidRequestError, match="stands alone"):
        parse("!rr 2 1d20; 2d6")
