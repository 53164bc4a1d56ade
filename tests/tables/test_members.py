from functools import partial
from uuid import uuid4

import pytest

from tests.support.tables import FRAIL, GameMaster, at_once, claims_of


def test_a_member_sees_the_table_and_its_players(gm, ana, bo):
    character = ana.character()
    gm.remove(bo)
    seen = ana.get(gm.path)
    assert (seen["name"], seen["length"]) == ("Friday night", 1)
    assert (
        seen["players"]
        == [seen["you"]]
        == [
            {
                "id": ana.id,
                "name": "Ana",
                "attempts": 1,
                "attempts_left": None,
                "characters": [character["id"]],
                "final": [],
            }
        ]
    )
    assert seen["expires"] - character["created"] == pytest.approx(365 * 86_400, abs=5)
    assert gm.get(gm.path)["you"]["id"] == "gm"


def test_the_name_on_a_roll_is_the_tables_and_not_the_rollers_claim(gm, ana):
    assert claims_of(ana.roll(context={"player": "Bo"})["receipt"])["table"]["player"] == "Ana"
    assert claims_of(gm.roll()["receipt"])["table"]["player"] == "Game master"


@pytest.mark.parametrize(
    ("name", "twins"),
    [
        ("Ana Lee", ["ana lee", "  ANA \t LEE ", "AnaLee", "Ana\xa0Lee", "Ａｎａ Lee"]),
        ("Ana", ["A\u200bna", "Ana\ufe0f", "Ana\u3164", "Ana\u2800", "An\xada", "A\u034fna"]),
        ("Zoë Strauß", ["zoe\u0308 strauss", "ZOË STRAUSS", "Zoe\u200d\u0308 Strauß"]),
        ("Bo", ["Game master", "GAMEMASTER"]),
    ],
)
def test_a_name_is_taken_whatever_its_case_or_spacing(gm, name, twins):
    gm.seat(name)
    for twin in twins:
        assert gm.post(f"{gm.path}/players", {"name": twin}, 409)["field"] == "name"


def test_names_that_look_different_are_different(gm):
    names = ["Zoe", "Zoë", "Zoe 2", "Zoe 🎲", "Zoe \U0001fae8", "佐伊"]
    assert len({gm.seat(name).id for name in names}) == len(names)
    assert [player["name"] for player in gm.get(gm.path)["players"]] == names


@pytest.mark.parametrize(
    "name", ["", " ", "\u200b", "\u3164", "A\x1b[2J", "\u202eanA", "n" * 81, 7]
)
def test_a_name_must_be_plain_to_see(gm, name):
    assert gm.post(f"{gm.path}/players", {"name": name}, 422)["field"] == "name"


def test_racing_seats_each_name_once(gm, replica):
    answers = at_once(
        [
            partial(each.send, "POST", f"{gm.path}/players", {"name": name})
            for each in (gm, gm.on(replica))
            for name in ("Ana", "ANA", "Bo", "Cy")
        ]
    )
    assert sorted(answer.status_code for answer in answers) == [201] * 3 + [409] * 5
    seated = sorted(player["name"].lower() for player in gm.get(gm.path)["players"])
    assert seated == ["ana", "bo", "cy"]


def test_a_removed_player_leaves_their_rolls_and_comes_back_to_their_seat(api):
    gm = GameMaster(api, max_attempts=2)
    ana = gm.seat("Ana")
    first = ana.character()
    gm.remove(ana)
    assert [roll["id"] for roll in gm.log()] == [first["id"]]

    back = gm.seat("ANA")
    ana.roll(expect=403)
    second = back.scrap(first)
    assert (back.id, second["attempt"], second["table"]["player"]) == (ana.id, 2, "Ana")
    back.character(409)


def test_a_new_token_keeps_the_seat_and_the_character(gm, ana):
    character = ana.character(ruleset=FRAIL)
    gm.new_token_for(ana).compensate(character, to="Grit")


def test_a_game_master_who_loses_the_reply_with_their_new_token_can_retry(gm):
    key = str(uuid4())
    renewed = gm.new_token_for(gm, key)
    assert gm.new_token_for(gm, key).token == renewed.token
    gm.roll(expect=403)
    renewed.roll(hidden=True)


def test_a_retry_seats_a_player_once(gm, replica):
    call, key = (f"{gm.path}/players", {"name": "Ana"}), str(uuid4())
    assert gm.post(*call, key=key) == gm.on(replica).post(*call, key=key)


def test_only_a_seated_player_can_be_removed_reset_or_given_a_token(gm, ana):
    gm.remove(ana)
    for player in (ana.id, "nobody"):
        gm.delete(f"{gm.path}/players/{player}", 404)
        gm.post(f"{gm.path}/players/{player}/token", expect=404)
        gm.post(f"{gm.path}/players/{player}/reset", expect=404)
    gm.delete(f"{gm.path}/players/gm", 422)
