from typing import Any

from rollseal.api.blueprint import Blueprint
from rollseal.api.call import Call
from rollseal.api.schemas import VerifyBody
from rollseal.ledger.rolls.answers import ShownRoll
from rollseal.ledger.rolls.dice import look_up
from rollseal.ledger.verifying import verify_online
from rollseal.receipts.public_keys import JwkSet, PublicKeys
from rollseal.receipts.verification import Verification

routes = Blueprint("Receipts", "Stored rolls, verifying, and the public keys.")


@routes.endpoint("GET /v1/receipts/<id>", reply=ShownRoll, errors=(401, 403, 404, 503))
def get_receipt(call: Call, id: str) -> ShownRoll:
    """Look up a stored roll

    A table's roll needs a token of that table.
    """
    return look_up(call.ledger, call.caller, id)


@routes.endpoint(
    "POST /v1/receipts/verify",
    body=VerifyBody,
    example={"receipt": "the receipt that came with a roll"},
    reply=Verification,
)
def verify_receipt(call: Call, body: dict[str, Any]) -> Verification:
    """Verify a receipt

    Checks the signature, then replays the dice. It works with the store down.
    """
    return verify_online(call.ledger, **body)


@routes.endpoint("GET /.well-known/jwks.json", reply=JwkSet, metered=False)
def get_jwks(call: Call) -> JwkSet:
    """Get the keys of genuine rolls

    A stock JWT library that uses these rejects every roll whose seed the caller chose.
    """
    return call.ledger.keys.public().genuine


@routes.endpoint("GET /v1/keys", reply=PublicKeys, metered=False)
def get_keys(call: Call) -> PublicKeys:
    """Get all the public keys"""
    return call.ledger.keys.public()
