"""Each modifier on scripted faces. These draws are frozen: stored receipts hold them."""

import msgspec
import pytest

from rollseal.dice.notation import parse
from rollseal.dice.result import RollResult
from rollseal.dice.roller import roll
from rollseal.dice.stream import Stream
from tests.support.scripted import ScriptedDice


def rolled(notation, dialect, *faces):
    dice = ScriptedDice(*faces)
    result = roll(parse(notation, dialect), dice)
    assert dice.left == []
    return result


LINES = {
    None: [
        ("4d6kh3", [5, 1, 4, 3], "4d6kh3 [5, (1), 4, 3] = 12"),
        ("3d6dl1", [2, 2, 5], "3d6dl1 [(2), 2, 5] = 7"),
        ("3d6kl1", [2, 2, 5], "3d6kl1 [2, (2), (5)] = 2"),
        ("2d6kh5", [2, 5], "2d6kh5 [2, 5] = 7"),
        ("(1d8+4)*2", [3], "(1d8 [3] + 4) × 2 = 14"),
        ("2D6x10-d4", [1, 2, 3], "2d6 [1, 2] × 10 - d4 [3] = 27"),
        ("d%", [100], "d% [100] = 100"),
        ("3dF", [1, 2, 3], "3dF [-1, 0, 1] = 0"),
        ("(1d4)d(1d8)", [2, 5, 4, 1], "(1d4 [2])d(1d8 [5]) [4, 1] = 5"),
        ("(1+1)d(2*3)", [4, 1], "(2)d(6) [4, 1] = 5"),
        ("2d6! [fire] hot", [6, 2, 6, 1], "2d6! [6!, 6!, 1, 2] “fire” “hot” = 15"),
        ("0d6+1", [], "0d6 [] + 1 = 1"),
    ],
    "roll20": [
        ("2d6r<2", [2, 5, 1, 3], "2d6r＜2 [(2r), (1r), 3, 5] = 8"),
        ("2d6ro<2", [2, 5, 1], "2d6ro＜2 [(2r), 1, 5] = 6"),
        ("1d6r1ro2", [2, 1, 2], "1d6r1ro2 [(2r), (1r), 2] = 2"),
        ("2d6!!kh1", [6, 5, 6, 1], "2d6!!kh1 [6!+6!+1, (5)] = 13"),
        ("1d6!p", [6, 6, 1], "1d6!p [6!, 6→5!, 1→0] = 11"),
        ("1d6!r", [1, 6, 1, 3], "1d6!r [(1r), 6!, (1r), 3] = 9"),
        ("2d6kh1!", [6, 2, 4], "2d6kh1! [6!, (4), (2)] = 6"),
        ("3d6>4f1", [4, 1, 3], "3d6>4f1 [4✓, 1✗, 3] = 0"),
        ("3d6sd", [1, 6, 3], "3d6sd [6, 3, 1] = 10"),
        ("1d20cs>19cf1", [20], "1d20cs>19cf1 [20] = 20"),
        ("{2d6+1d8+1}k2", [1, 6, 7], "{2d6 [(1), 6] + 1d8 [7] + 1}k2 = 14"),
        ("{2d20+5}>15", [10, 9], "{2d20 [10✓, 9] + 5}>15 = 1"),
        ("{[[2d6]]}>7", [3, 4], "{(2d6 [3, 4])}>7 [7✓] = 1"),
        ("{1d6,1d8}d1", [3, 2], "{1d6 [3], 1d8 [2]}d1 [3, (2)] = 3"),
        ("[[{-1,2}kh1]]d6", [3, 2], "(2)d6 [3, 2] = 5"),
        ("-1d8%3 + round(-1.5)", [7], "-1d8 [7] % 3 + round(-1.5) = -2"),
        ("-2**2**1d2", [2], "-2 ^ 2 ^ 1d2 [2] = -16"),
        ("1d6/4", [3], "1d6 [3] / 4 = 0.75"),
        ("3d6>2f<3", [1, 3, 4], "3d6>2f＜3 [1✗, 3✓✗, 4✓] = 0"),
        ("{1d6+1}>3f<4", [3], "{1d6 [3✓✗] + 1}>3f＜4 = 0"),
        ("2d6>[[1d6]]", [4, 3, 4], "2d6>(1d6 [4]) [3, 4✓] = 1"),
        ("(1d2)d6kh[[1d4]]", [1, 2, 3, 4], "(1d2 [2])d6kh(1d4 [1]) [(3), 4] = 4"),
        ("{1d20+5}>[[2d6]]", [6, 3, 4], "{1d20 [4✓] + 5}>(2d6 [6, 3]) = 1"),
        ("{1d0,1d8}kl1 + 1d0!", [5], "{1d0 [0], 1d8 [5]}kl1 [0, (5)] + 1d0! [0] = 0"),
        ("{3+d0}>1", [], "{3 + d0 [0✓]}>1 = 1"),
        ("1d(1d2-1)", [1], "1d(1d2 [1] - 1) [0] = 0"),
        ("[[{3,6}=6]]d4*1e-2", [4], "(1)d4 [4] × 1e-2 = 0.04"),
        ("[[1d6+2)]]+1}", [4], "(1d6 [4] + 2) + 1 = 7"),
    ],
    "foundry": [
        ("2d6r1", [1, 5, 1], "2d6r1 [(1r), 1, 5] = 6"),
        ("3d6r2<3", [1, 2, 1, 6, 5], "3d6r2＜3 [(1r), 6, (2r), 5, 1] = 12"),
        ("1d6rr<3", [1, 2, 3], "1d6rr＜3 [(1r), (2r), 3] = 3"),
        ("1d6xo", [6, 6], "1d6xo [6!, 6] = 12"),
        ("2d6x2>4", [5, 6, 6, 6], "2d6x2>4 [5!, 6!, 6, 6] = 23"),
        ("2d6kh0", [2, 3], "2d6kh0 [(2), 3] = 3"),
        ("2d6min3max5", [1, 6], "2d6min3max5 [1→3, 6→5] = 8"),
        ("2d6min3r1", [1, 2, 1], "2d6min3r1 [(1→3r), 1, 2→3] = 4"),
        ("1d6xcs>3", [6, 5], "1d6xcs>3 [6!✓, 5✓] = 2"),
        ("1d20adv2", [4, 9, 9], "1d20adv2 [(4), 9, (9)] = 9"),
        ("1d20r1dis", [1, 9, 12], "1d20r1dis [(1r), 12, (9)] = 12"),
        ("2d6adv", [6, 1, 4, 4], "2d6adv [(6), (1), 4, 4] = 8"),
        ("2d6dis", [6, 1, 4, 3], "2d6dis [6, 1, (4), (3)] = 7"),
        ("3d6cs>3df", [4, 1, 3], "3d6cs>3df [4✓, 1✗, 3✗] = -1"),
        ("3d6cs>3df1", [4, 1, 3], "3d6cs>3df1 [4✓, 1✗, 3] = 0"),
        ("2d6cf<3", [2, 3], "2d6cf＜3 [2✗, 3] = 1"),
        ("2d6sf<3", [2, 6], "2d6sf＜3 [2✗, 6] = 4"),
        ("3d6odd", [1, 2, 3], "3d6odd [1✓, 2, 3✓] = 2"),
        ("2d6ms10", [1, 2], "2d6ms10 [1, 2] = -7"),
        ("2d6ms<10", [1, 2], "2d6ms＜10 [1, 2] = 7"),
        ("2dc", [1, 2], "2dc [0, 1] = 1"),
        ("{2d6+1d8}k2", [1, 6, 7], "{2d6 [1, 6] + 1d8 [7]}k2 [14] = 14"),
        ("clamp(1d20, 5, 9)", [12], "clamp(1d20 [12], 5, 9) = 9"),
        ("floor(1d8**(1/3))", [8], "floor(1d8 [8] ^ (1 / 3)) = 2"),
        ("log2(1d8)+cbrt(-27)", [8], "log2(1d8 [8]) + cbrt(-27) = 0"),
        ("sqrt(1d2)", [2], "sqrt(1d2 [2]) = 1.4142135623730951"),
    ],
    "avrae": [
        ("3d6k3", [3, 6, 3], "3d6k3 [3, (6), 3] = 6"),
        ("3d6kh1kl1", [2, 4, 6], "3d6kh1kl1 [2, (4), 6] = 8"),
        ("3d6kh1kl1", [4, 4, 4], "3d6kh1kl1 [4, (4), (4)] = 4"),
        ("2d6rol1", [3, 2, 1], "2d6rol1 [3, (2r), 1] = 4"),
        ("2d6ra6", [6, 6, 6], "2d6ra6 [6!, 6, 6] = 18"),
        ("2d6mi3e3", [1, 5, 2], "2d6mi3e3 [1→3!, 2, 5] = 10"),
        ("d%", [1], "d% [0] = 0"),
        ("-1d8/2", [7], "-1d8 [7] / 2 = -3"),
        ("-1d8//2", [7], "-1d8 [7] // 2 = -4"),
        ("2d6>=7", [3, 4], "2d6 [3, 4] ≥ 7 = 1"),
        ("!r 1d20+1 dis", [9, 4], "2d20kl1 [(9), 4] + 1 = 5"),
        ("!rr 2 1d6/2", [3, 5], "1d6 [3] / 2 = 1; 1d6 [5] / 2 = 2; sum = 3"),
    ],
    "rpg-dice-roller": [
        ("3d6u", [2, 2, 3, 2, 3, 1], "3d6u [2, (2r), (2r), 3, (3r), 1] = 6"),
        ("2d6uo", [2, 2, 2], "2d6uo [2, (2r), 2] = 4"),
        ("1d6r!", [6, 1, 6], "1d6r! [6!, (1r), 6] = 12"),
        ("2d6r=2r=4", [2, 4, 1], "2d6r=2r=4 [2, (4r), 1] = 3"),
        ("1d6!!p", [6, 3], "1d6!!p [6!+3→2] = 8"),
        ("4d6kh3dl1", [1, 2, 3, 4], "4d6kh3dl1 [(1), 2, 3, 4] = 9"),
        ("2d6kh1kl1", [1, 2], "2d6kh1kl1 [(1), (2)] = 0"),
        ("3dF.1", [1, 5, 6], "3dF.1 [-1, 0, 1] = 0"),
        ("{2d6*2d8}k3", [1, 6, 7, 2], "{2d6 [(1), 6] × 2d8 [7, 2]}k3 = 54"),
        ("{1d6-1d8}k1", [3, 3], "{1d6 [(3)] - 1d8 [3]}k1 = -3"),
        ("{2d6}>4", [1, 6], "{2d6 [1, 6]}>4 [7✓] = 1"),
        ("1d6/3 // a third", [2], "1d6 [2] / 3 “a third” = 0.67"),
    ],
}


@pytest.mark.parametrize(
    ("dialect", "notation", "faces", "text"),
    [(dialect, *line) for dialect, lines in LINES.items() for line in lines],
)
def test_faces_give_this_line(dialect, notation, faces, text):
    result = rolled(notation, dialect, *faces)
    assert result.text == text
    assert text.endswith(f"= {result.total}")
    assert sum(len(term.rolls) for term in result.dice) == len(faces)


def test_dice_are_listed_in_the_order_drawn_with_their_fates():
    result = rolled("2d6!!r1kh1 [fire] + 1dF>1", "roll20", 6, 1, 2, 3, 3)
    assert msgspec.json.decode(msgspec.json.encode(result.dice)) == [
        {
            "sides": 6,
            "label": "fire",
            "rolls": [
                {"face": 6, "fate": "kept", "value": 9, "exploded": True},
                {"face": 1, "fate": "rerolled"},
                {"face": 2, "fate": "dropped"},
                {"face": 3, "fate": "compounded"},
            ],
        },
        {"sides": 3, "kind": "fate", "rolls": [{"face": 1, "fate": "success"}]},
    ]


def test_dice_behind_a_dropped_total_are_dropped():
    low, high = rolled("{2d6r1, 1d20}kh", "foundry", 1, 2, 3, 15).dice
    assert [die.fate for die in low.rolls] == ["rerolled", "dropped", "dropped"]
    assert [die.fate for die in high.rolls] == ["kept"]


def test_a_whole_total_is_an_int():
    assert type(rolled("1d6/2", "roll20", 4).total) is int


def test_a_result_survives_json():
    result = roll(parse("4d6!min1.5kh3 / 8", "rpg-dice-roller"), Stream("json"))
    assert msgspec.json.decode(msgspec.json.encode(result), type=RollResult) == result
