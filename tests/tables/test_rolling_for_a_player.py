"""A bot or a tabletop's host needs only the game master's token."""

import pytest

from tests.support.tables import FRAIL, GameMaster


@pytest.fixture
def gm(api):
    return GameMaster(api, ruleset=FRAIL, max_attempts=2)


@pytest.fixture
def for_ana(ana):
    return {"for": ana.id}


def names(roll):
    return roll["table"]["player"], roll["table"].get("owner")


def test_the_roll_names_its_sender_and_its_owner(gm, ana, for_ana):
    fair = gm.fairly()
    roll = gm.roll(**fair, **for_ana)
    assert (names(roll), roll["fair"]["commitment"]) == (("Game master", "Ana"), fair["commitment"])
    gm.roll(expect=409, **ana.fairly(), **for_ana)
    assert [names(each) for each in gm.batch(["1d6"], **for_ana)] == [("Game master", "Ana")]
    assert names(gm.roll(**{"for": "gm"})) == ("Game master", None)


def test_a_character_counts_as_the_players_own(gm, ana, for_ana):
    first = ana.character()
    second = gm.character(**gm.fairly(), **for_ana)
    assert (second["attempt"], second["replaces"]) == (2, first["id"])
    assert ana.view()["you"]["characters"] == [second["id"]]
    assert gm.view()["commitment"] == second["fair"]["next"]
    gm.character(409, **for_ana)
    ana.character(409)
    assert names(ana.compensate(second, to="Grit", owner_token=None)) == ("Ana", None)


def test_the_game_master_follows_up_a_players_character_only_for_them(gm, ana, bo, for_ana):
    first = ana.character()
    gm.character(403, replaces=first["id"])
    gm.character(403, replaces=first["id"], **{"for": bo.id})
    second = gm.character(replaces=first["id"], **for_ana)
    taken = gm.compensate(second, to="Grit", owner_token=None, **for_ana)
    assert names(taken) == ("Game master", "Ana")


def test_approved_compensation_is_the_players(gm, ana):
    character = ana.character(attributes={"Grit": "1d6"})
    taken = gm.compensate(character, to="Grit", gm_approved=True, owner_token=None)
    assert names(taken) == ("Game master", "Ana")


def test_its_player_sees_it_when_it_is_hidden(gm, ana, bo, for_ana):
    roll = gm.roll(hidden=True, **for_ana)
    assert ana.log() == [roll]
    assert (bo.log()[0]["player"], bo.log()[0]["owner"]) == ("Game master", "Ana")
    ana.reveal(1)


def test_only_the_game_master_rolls_for_a_player_who_is_seated(api, gm, ana, bo, for_ana):
    bo.roll(expect=403, **for_ana)
    assert api.roll(expect=422, **for_ana)["field"] == "for"
    gm.remove(ana)
    assert gm.roll(expect=404, **for_ana)["field"] == "for"
    assert gm.log() == []


def test_approval_for_one_player_does_not_reach_anothers_character(gm, ana, bo, for_ana):
    character = bo.character(attributes={"Grit": "1d6"})
    approved = {"to": "Grit", "gm_approved": True, "owner_token": None}
    assert "`for`" in gm.compensate(character, 403, **approved, **for_ana)["detail"]
    assert names(gm.compensate(character, **approved, **{"for": bo.id})) == ("Game master", "Bo")
