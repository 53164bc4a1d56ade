"""People read the JSON around a receipt, so a verdict on that JSON must cover it too."""

import unicodedata
from typing import Any

import msgspec

from rollseal.receipts.causes import UnverifiedError
from rollseal.receipts.claims import Claims
from rollseal.receipts.jws import RECEIPTS, payload_of
from rollseal.receipts.marks import without_spaces
from rollseal.receipts.pasted import find_one

_WHAT_WAS_ROLLED = ("result", "request", "seed", "origin", "context", "attempt")
# Compared only beside a `result`: in a ticket, or in an app's own JSON, these mean other things.
_OF_THE_ROLL = ("table", "ticket", "fair", "replaces", "parent", "approved_by")


def require_faithful(copy: dict[str, Any], receipt: str, replayed: Claims) -> None:
    """The copy may have the signed wording, or today's."""
    signed = RECEIPTS.trusted(receipt)
    for field, value in _fields_of(signed, whole="result" in copy).items():
        if field in copy and not (
            _matches(copy[field], value)
            or (field == "result" and _matches(copy[field], replayed.result))
        ):
            raise _differs(field)
    if _has_unknown_fields(copy.get("result"), signed.result) and not _matches(
        copy["result"], msgspec.json.decode(payload_of(receipt))["result"]
    ):
        raise _differs("result")
    if copy.get("packed") is not None and not _holds(copy["packed"], receipt):
        raise _differs("packed receipt")


def _fields_of(claims: Claims, whole: bool) -> dict[str, object]:
    fields = {name: getattr(claims, name, None) for name in _WHAT_WAS_ROLLED}
    if whole:
        fields |= {name: getattr(claims, name, None) for name in _OF_THE_ROLL}
        fields |= {
            "id": claims.jti,
            "kind": claims.__struct_config__.tag,
            "created": claims.iat,
            "sequence": claims.table and claims.table.sequence,
        }
    return fields


def _has_unknown_fields(copied: object, known: object) -> bool:
    """A struct ignores these, so they stand only if a newer release signed them."""
    if isinstance(known, msgspec.Struct) and isinstance(copied, dict):
        return any(
            name not in known.__struct_fields__ or _has_unknown_fields(value, getattr(known, name))
            for name, value in copied.items()
        )
    if isinstance(known, tuple) and isinstance(copied, list):
        return any(map(_has_unknown_fields, copied, known))
    return False


def _matches(copied: object, signed: object) -> bool:
    """Mail rewraps spaces, editors change accents and apostrophes, and some JSON has 6.0 for 6."""
    try:
        return _meaning(copied, type(signed)) == _meaning(signed, type(signed))
    except (ValueError, RecursionError):
        return False


def _meaning(value: object, shape: type) -> object:
    # Decomposed, as composing would join an accent to the letter of an escape before it.
    text = unicodedata.normalize("NFD", without_spaces(msgspec.json.encode(value).decode()))
    text = text.replace("\u2018", "'").replace("\u2019", "'")
    return msgspec.json.decode(text, type=shape, strict=False)


def _holds(packed: object, receipt: str) -> bool:
    try:
        return isinstance(packed, str) and find_one(packed, RECEIPTS).token == receipt
    except UnverifiedError:
        return False


def _differs(field: str) -> UnverifiedError:
    return UnverifiedError(
        "altered", f"The receipt is sound, but the {field} beside it is not the one that it signs."
    )
