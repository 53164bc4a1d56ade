"""Attempts, scrapping and compensation at a table."""

from functools import partial
from uuid import uuid4

import pytest

from tests.support.tables import FRAIL, GameMaster, at_once, claims_of

NON_HUMAN = {"attributes": {"Grit": "1d6"}}


@pytest.fixture
def gm(api):
    return GameMaster(api, ruleset=FRAIL, max_attempts=3)


def standing(member):
    """The characters and compensations in the log that nothing has superseded."""
    return [roll["id"] for roll in member.log() if roll["superseded_by"] is None]


def test_a_new_character_scraps_the_last_and_counts_named_or_not(api, ana):
    first = ana.character()
    second = ana.scrap(first)
    third = ana.character()
    assert [each["attempt"] for each in (first, second, third)] == [1, 2, 3]
    assert [second["replaces"], third["replaces"]] == [first["id"], second["id"]]
    ana.character(409)
    ana.scrap(third, 409)

    assert [roll["receipt"] for roll in ana.log()] == [e["receipt"] for e in (first, second, third)]
    assert standing(ana) == [third["id"]]
    assert ana.get(f"/v1/characters/{second['id']}")["status"] == "scrapped"
    assert api.verify(second["receipt"])["superseded_by"] == third["id"]


def test_a_scrapped_set_has_no_other_follow_up(gm, ana):
    first = ana.character()
    ana.character()
    ana.scrap(first, 409)
    ana.compensate(first, 409, to="Grit")
    gm.compensate(first, 409, to="Grit", gm_approved=True)


def test_attempts_are_each_players_own_and_dice_use_none(gm, ana, bo):
    for _ in range(4):
        ana.roll()
        gm.character()
    assert [ana.character()["attempt"], bo.character()["attempt"]] == [1, 1]
    assert len(standing(gm)) == 10


def test_a_reset_gives_all_attempts_again_and_the_next_set_still_scraps(gm, ana):
    last = [ana.character() for _ in range(3)][-1]
    assert gm.reset(ana)["attempts"] == 0
    again = [ana.character() for _ in range(3)]
    assert (again[0]["attempt"], again[0]["replaces"]) == (4, last["id"])
    ana.character(409)


def test_one_more_try_can_be_given_once_however_it_is_retried(gm, ana):
    for _ in range(3):
        ana.character()
    key = str(uuid4())
    assert gm.add_attempts(ana, 1, key=key) == gm.add_attempts(ana, 1, key=key) == ana.view()["you"]
    assert ana.view()["you"]["attempts_left"] == 1
    assert ana.character()["attempt"] == 4
    ana.character(409)
    assert gm.reset(ana)["attempts_left"] == 3
    assert gm.add_attempts(ana, 0, 422)["field"] == "add"


def test_a_new_token_gives_no_new_attempts(gm, ana):
    for _ in range(3):
        ana.character()
    gm.new_token_for(ana).character(409)


def test_racing_over_two_replicas_gets_no_extra_attempt(ana, replica):
    call = "POST", "/v1/characters", {"table": ana.table}
    answers = at_once([partial(each.send, *call) for each in [ana, ana.on(replica)] * 6])
    assert sorted(answer.status_code for answer in answers) == [201] * 3 + [409] * 9
    log = ana.log()
    assert [roll["attempt"] for roll in log] == [1, 2, 3]
    assert standing(ana) == [log[-1]["id"]]


def test_racing_follow_ups_leave_one_set_standing(gm, replica):
    for number in range(5):
        player = gm.seat(f"Player {number}")
        first = player.character()
        owned, path = {"owner_token": first["owner_token"]}, f"/v1/characters/{first['id']}"
        calls = [
            (player, "/v1/characters", {"replaces": first["id"], **owned}),
            (player.on(replica), f"{path}/compensation", {"to": "Grit", **owned}),
            (gm, f"{path}/compensation", {"to": "Grit", "gm_approved": True}),
        ]
        answers = at_once([partial(who.send, "POST", *call) for who, *call in calls])
        assert sorted(answer.status_code for answer in answers) == [201, 409, 409]
    assert len(standing(gm)) == 5


def test_a_retry_uses_no_attempt_even_after_the_last(ana, replica):
    keys = [str(uuid4()) for _ in range(3)]
    firsts = []
    for key in keys:
        one, other = at_once([partial(each.character, key=key) for each in (ana, ana.on(replica))])
        assert one == other
        firsts.append(one)
    assert [ana.character(key=key) for key in keys] == firsts
    assert len(ana.log()) == 3


def test_a_follow_up_stays_at_its_table(api, ana):
    elsewhere = GameMaster(api).seat("Ana")
    character, loose = ana.character(), api.character(ruleset=FRAIL)
    assert elsewhere.scrap(character, 422)["field"] == "table"
    assert ana.scrap(loose, 422)["field"] == "table"
    assert ana.compensate(loose, 422, to="Grit", table=ana.table)["field"] == "table"
    unnamed = {"replaces": character["id"], "owner_token": character["owner_token"]}
    assert ana.post("/v1/characters", unnamed)["table"]["id"] == ana.table


def test_the_seats_token_does_for_the_owner_token(ana, bo):
    character = ana.character(replaces=ana.character()["id"])
    bo.compensate(character, 403, to="Grit", owner_token=None)
    ana.compensate(character, 403, to="Grit", owner_token="wrong")
    assert ana.compensate(character, to="Grit", owner_token=None)["sequence"] == 3


def test_a_new_character_after_compensation_scraps_the_compensation(ana):
    first = ana.character()
    final = ana.compensate(first, to="Grit")
    assert ana.get(f"/v1/characters/{first['id']}")["status"] == "compensated"
    second = ana.character()
    assert (second["attempt"], second["replaces"]) == (2, final["id"])
    assert ana.get(f"/v1/characters/{first['id']}")["status"] == "scrapped"
    assert standing(ana) == [second["id"]]


def test_a_non_human_is_compensated_only_by_the_game_master(gm, ana):
    character = ana.character(**NON_HUMAN)
    assert ana.compensate(character, 422, to="Grit")["field"] == "gm_approved"
    ana.compensate(character, 403, to="Grit", gm_approved=True)
    final = gm.compensate(character, to="Grit", gm_approved=True, owner_token=None)
    assert claims_of(final["receipt"])["approved_by"] == "game_master"
    assert ana.get(f"/v1/characters/{character['id']}")["status"] == "compensated"
