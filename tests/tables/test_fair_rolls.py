"""A seat commits to its secret before it learns the player's nonce."""

from uuid import uuid4

import pytest

import rollseal
from tests.support.tables import FRAIL, claims_of, sha256

NONCE = "a-nonce-of-my-own"


def secret_of(roll):
    return roll["seed"].partition(":")[0]


def test_the_seed_is_the_committed_secret_and_the_nonce(api, ana):
    commitment = ana.view()["commitment"]
    roll = ana.roll("8d20", nonce=NONCE, commitment=commitment.upper())
    assert (sha256(secret_of(roll)), roll["seed"]) == (commitment, f"{secret_of(roll)}:{NONCE}")
    assert roll["fair"] == {"commitment": commitment, "next": ana.view()["commitment"]}
    assert roll["fair"]["next"] != commitment
    assert (roll["origin"], claims_of(roll["receipt"])["fair"]) == ("server", roll["fair"])
    assert roll["result"]["text"] == rollseal.roll("8d20", seed=roll["seed"]).text
    assert api.verify(roll["receipt"])["verdict"] == "genuine"


def test_each_roll_gives_the_next_commitment_at_no_extra_request(ana):
    first = ana.roll(**ana.fairly())
    second = ana.character(nonce=NONCE, commitment=first["fair"]["next"])
    assert sha256(secret_of(second)) == first["fair"]["next"]


def test_each_seat_has_its_own_secret_which_only_its_fair_rolls_change(gm, ana, bo):
    before = ana.view()["commitment"]
    assert len({before, bo.view()["commitment"], gm.view()["commitment"]}) == 3
    assert "fair" not in ana.roll()
    ana.character()
    bo.roll(**bo.fairly())
    gm.roll(**gm.fairly(), **{"for": ana.id})
    gm.remove(gm.new_token_for(ana))
    assert gm.seat("Ana").view()["commitment"] == before


def test_a_commitment_that_is_not_the_seats_rolls_nothing(ana, bo):
    used = ana.fairly()
    ana.roll(**used)
    for fair in (used, bo.fairly()):
        refusal = ana.character(409, **fair)
        assert (refusal["type"], refusal["field"]) == (
            "urn:rollseal:stale-commitment",
            "commitment",
        )
    assert (len(ana.log()), ana.view()["you"]["attempts"]) == (1, 0)


def test_a_refused_request_leaves_the_commitment_good(ana):
    fair = ana.fairly()
    ana.roll("1d", 422, **fair)
    ana.roll(**fair)


def test_a_retry_gets_its_roll_though_the_commitment_has_moved_on(ana, replica):
    fair, key = ana.fairly(), str(uuid4())
    first = ana.roll(key=key, **fair)
    ana.roll(**ana.fairly())
    assert ana.on(replica).roll(key=key, **fair) == first


@pytest.mark.parametrize(
    "nonce", ["short", "n" * 201, f"{NONCE}:0", f"{NONCE}\n", "é" * 16, 10**17]
)
def test_a_nonce_is_long_and_plain(ana, nonce):
    assert ana.roll(expect=422, nonce=nonce, commitment="0" * 64)["field"] == "nonce"


def test_a_nonce_and_a_commitment_go_together_and_with_a_table(api, ana):
    fair = ana.fairly()
    assert ana.roll(expect=422, nonce=fair["nonce"])["field"] == "commitment"
    assert ana.roll(expect=422, commitment=fair["commitment"])["field"] == "nonce"
    assert api.roll(expect=422, **fair)["field"] == "nonce"
    assert api.character(422, **fair)["field"] == "nonce"


def test_compensation_carries_its_parents_commitment_and_no_next(api, ana):
    character = ana.character(ruleset=FRAIL, **ana.fairly())
    taken = ana.compensate(character, to="Grit")
    assert taken["fair"] == {"commitment": character["fair"]["commitment"]}
    assert api.verify(taken["receipt"])["verdict"] == "genuine"
    assert ana.view()["commitment"] == character["fair"]["next"]


def test_a_batch_is_numbered_in_a_row_and_shares_one_secret(api, ana):
    ana.roll()
    fair = ana.fairly()
    rolls = ana.batch(["1d20", "2d6", "1d8"], **fair)
    following, secret = ana.view()["commitment"], secret_of(rolls[0])
    for index, roll in enumerate(rolls):
        assert (roll["sequence"], roll["seed"]) == (index + 2, f"{secret}:{fair['nonce']}:{index}")
        assert roll["fair"] == {"commitment": fair["commitment"], "next": following, "index": index}
        assert api.verify(roll["receipt"])["verdict"] == "genuine"
    assert [roll["table"]["previous"] for roll in rolls[1:]] == [
        sha256(roll["receipt"]) for roll in rolls[:-1]
    ]
    assert ana.log()[1:] == rolls


def test_a_batch_of_one_has_its_index_too(ana):
    [roll] = ana.batch(["1d20"], **ana.fairly())
    assert (roll["seed"][-2:], roll["fair"]["index"]) == (":0", 0)
