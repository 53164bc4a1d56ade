"""Verifying with what only the service knows."""

from msgspec.structs import replace

from rollseal.errors import NotFoundError, StoreUnavailableError
from rollseal.ledger.ledger import Ledger
from rollseal.ledger.rolls.records import find_record
from rollseal.receipts.verification import Verification, verify


def verify_online(ledger: Ledger, receipt: str, ticket: str | None = None) -> Verification:
    """Adds what only the store knows, if it can say."""
    verification = verify(receipt, ledger.keys.public(), ticket)
    if verification.claims is None:
        return verification
    try:
        record = find_record(ledger.store, verification.claims.jti).value
    except (NotFoundError, StoreUnavailableError):
        return verification
    return replace(verification, superseded_by=record.superseded_by)
