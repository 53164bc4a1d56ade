"""A receipt is checked against its ticket, even one that the service's own key has signed."""

import json

import pytest
from msgspec.structs import replace

from rollseal.dice.stream import Stream
from rollseal.ledger.key_file import read_keyring
from rollseal.receipts.jws import RECEIPTS, Signer
from rollseal.rules.orders import order_dice
from tests.support.tables import GameMaster, sha256
from tests.support.terminal import rollseal

NONCE = "the same for every ticket here"


def rolled_ticket(api):
    body = {"request": {"notation": "1d20"}, "nonce_hash": sha256(NONCE)}
    ticket = api.post("/v1/tickets", body)
    return ticket, api.post(f"/v1/tickets/{ticket['id']}/roll", {"nonce": NONCE})


def by_a_cheating_operator(service, roll, notation="1d20", **changes):
    """A receipt that is signed well, and whose dice replay."""
    claims, order = replace(RECEIPTS.trusted(roll["receipt"]), **changes), order_dice(notation)
    claims = replace(claims, request=order.request, result=order.roll(Stream(claims.seed)))
    return Signer(read_keyring(service.folder / "keys.json").active("genuine")).sign(claims)


def reason_against(api, receipt, **body):
    verdict = api.verify(receipt, **body)
    assert verdict["verdict"] == "invalid"
    assert "claims" not in verdict
    return verdict["reason"]


def test_the_seed_must_hold_the_committed_secret_and_the_nonce(api, service):
    _, roll = rolled_ticket(api)
    assert api.verify(by_a_cheating_operator(service, roll))["verdict"] == "genuine"
    other_secret = by_a_cheating_operator(service, roll, seed=f"{'0' * 64}:{NONCE}")
    assert "commitment" in reason_against(api, other_secret)
    other_nonce = by_a_cheating_operator(service, roll, seed=roll["seed"] + "!")
    assert "nonce" in reason_against(api, other_nonce)
    assert "disagree" in reason_against(api, by_a_cheating_operator(service, roll, ticket=None))


def test_only_the_signed_ticket_shows_a_swapped_commitment_or_request(api, service):
    ticket, roll = rolled_ticket(api)
    link = replace(RECEIPTS.trusted(roll["receipt"]).ticket, commitment=sha256("0" * 64))
    for receipt in (
        by_a_cheating_operator(service, roll, seed=f"{'0' * 64}:{NONCE}", ticket=link),
        by_a_cheating_operator(service, roll, "1d100"),
    ):
        assert api.verify(receipt)["verdict"] == "genuine"
        assert "not the roll of" in reason_against(api, receipt, ticket=ticket["ticket"])


def test_a_ticket_vouches_for_no_other_roll(api):
    (ticket, roll), (_, other) = rolled_ticket(api), rolled_ticket(api)
    same_dice = api.roll("1d20", seed=roll["seed"])
    for stranger in (other, same_dice, api.roll("1d20")):
        reason = reason_against(api, stranger["receipt"], ticket=ticket["ticket"])
        assert "not the roll of" in reason


def test_the_ticket_must_be_a_signed_ticket(api):
    (ticket, roll), (other, _) = rolled_ticket(api), rolled_ticket(api)
    forged = ticket["ticket"].rpartition(".")[0] + "." + other["ticket"].rpartition(".")[2]
    for pretender in (forged, roll["receipt"], ticket["id"]):
        assert "ticket is invalid" in reason_against(api, roll["receipt"], ticket=pretender)


@pytest.mark.parametrize("noun", ["ticket", "stub", "head"])
def test_nothing_else_that_is_signed_passes_as_a_receipt(api, noun):
    gm = GameMaster(api)
    gm.roll(hidden=True)
    head, hidden = map(json.loads, gm.seat("Ana").export().splitlines())
    signed = rolled_ticket(api)[0] | head | hidden
    assert reason_against(api, signed[noun]) == f"This is a {noun}, not a receipt."


def test_the_command_checks_a_ticket_offline(api, service):
    (ticket, roll), (other, _) = rolled_ticket(api), rolled_ticket(api)
    command = "verify", roll["receipt"], "--ticket"
    assert rollseal(*command, ticket["ticket"], data_dir=service.folder).startswith("genuine")
    refusal = rollseal(*command, other["ticket"], expect=1, data_dir=service.folder)
    assert refusal.startswith("invalid")
