"""The game master accepts a character."""

from uuid import uuid4

import pytest

from tests.support.tables import FRAIL, GameMaster


@pytest.fixture
def gm(api):
    return GameMaster(api, ruleset=FRAIL)


def path_of(roll):
    return f"/v1/characters/{roll['id']}"


def test_a_final_character_takes_no_follow_up_and_outlives_the_next(api, gm, ana):
    hero = ana.character()
    assert api.verify(hero["receipt"])["final"] is False
    accepted = gm.post(f"{path_of(hero)}/final")
    assert (accepted["final"], accepted) == (True, ana.get(path_of(hero)))
    ana.scrap(hero, 409)
    ana.compensate(hero, 409, to="Grit")

    horse, mule = ana.character(), ana.character()
    assert (horse["attempt"], "replaces" in horse, mule["replaces"]) == (2, False, horse["id"])
    you = ana.view()["you"]
    assert (you["characters"], you["final"]) == ([hero["id"], mule["id"]], [hero["id"]])
    verdict = api.verify(hero["receipt"])
    assert (verdict["final"], verdict["superseded_by"]) == (True, None)


@pytest.mark.parametrize("named", [0, 1], ids=["character", "compensation"])
def test_compensation_is_final_with_its_character(api, gm, ana, named):
    hero = ana.character()
    taken = ana.compensate(hero, to="Grit")
    assert gm.post(f"{path_of([hero, taken][named])}/final")["id"] == hero["id"]
    ana.character()
    verdict = api.verify(taken["receipt"])
    assert (verdict["final"], verdict["superseded_by"]) == (True, None)


def test_once_undone_it_is_scrapped_like_any_other(api, gm, ana):
    hero = ana.character()
    gm.post(f"{path_of(hero)}/final")
    horse = ana.character()
    gm.delete(f"{path_of(hero)}/final")
    assert api.verify(hero["receipt"])["final"] is False
    third = ana.character()
    assert [ana.get(path_of(each))["superseded_by"] for each in (hero, horse)] == [third["id"]] * 2
    assert ana.view()["you"]["characters"] == [third["id"]]


def test_only_a_standing_character_at_a_table_can_be_final(api, gm, ana):
    scrapped, _ = ana.character(), ana.character()
    gm.post(f"{path_of(scrapped)}/final", expect=409)
    gm.post(f"{path_of(ana.roll())}/final", expect=404)
    gm.post(f"{path_of(api.character())}/final", expect=422)
    gm.post("/v1/characters/nothing/final", expect=404)


@pytest.mark.parametrize("ruleset", [FRAIL, "palladium", "utaemia"])
def test_a_retry_gets_its_first_answer_and_accepts_nothing_again(api, ruleset):
    gm = GameMaster(api, ruleset=ruleset)
    ana = gm.seat("Ana")
    path, key = path_of(ana.character()), str(uuid4())
    first = gm.post(f"{path}/final", key=key)
    assert first == gm.get(path)
    gm.delete(f"{path}/final")
    ana.character()
    assert gm.post(f"{path}/final", key=key) == first
    assert gm.get(path)["final"] is False
