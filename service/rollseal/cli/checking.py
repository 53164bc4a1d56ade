"""`rollseal verify` and `rollseal audit`. Both work offline."""

import os
import re
from argparse import Namespace
from datetime import UTC, datetime
from typing import Any

import msgspec

from rollseal.cli.inputs import decode_json, open_text, read_json, read_text
from rollseal.cli.output import print_json, print_table, printable
from rollseal.config import read_settings
from rollseal.errors import InvalidRequestError
from rollseal.ledger.key_file import read_keyring
from rollseal.receipts import audit as auditing
from rollseal.receipts import verification
from rollseal.receipts.claims import CharacterClaims, Claims, CompensationClaims
from rollseal.receipts.public_keys import PublicKeys
from rollseal.receipts.verification import Verification

_EXIT_STATUS = {"genuine": 0, "invalid": 1, "seeded": 3}
_APPROVALS = {"game_master": "by the game master", "caller": "only on the caller's word"}
_SUSPECT_BELOW = 0.001
_LONGEST_LINE = 32_000_000  # far past any receipt; a file with no line ends is not read whole
# The start of a JWS header, or a run longer than any file's name.
_TOKEN = re.compile(r"eyJ|[\w-]{256}")


def verify(arguments: Namespace) -> int:
    roll = _holding(arguments.receipt, "receipt")
    ticket = arguments.ticket and _holding(arguments.ticket, "ticket")["ticket"]
    verdict = verification.verify(roll["receipt"], _keys(arguments), ticket)
    if verdict.claims and (edited := _edited_field(roll, verdict.claims)):
        reason = f"The receipt is sound, but the {edited} beside it is not the one that it signs."
        verdict = Verification("invalid", reason)
    if arguments.json:
        print_json(verdict)
    else:
        print(printable(f"{verdict.verdict}: {verdict.reason}"))
        if verdict.claims:
            _print_claims(verdict.claims)
    return _EXIT_STATUS[verdict.verdict]


def audit(arguments: Namespace) -> int:
    keys = _keys(arguments)
    with open_text(arguments.file) as file:
        report = auditing.audit(iter(lambda: file.readline(_LONGEST_LINE), ""), keys)
    if arguments.json:
        print_json(report)
    else:
        _print_audit(report)
    return 0 if report.intact else 1


def _keys(arguments: Namespace) -> PublicKeys:
    if arguments.keys is not None:
        return PublicKeys.read(read_json(arguments.keys))
    key_file = read_settings().key_file
    if not key_file.exists():
        raise InvalidRequestError("Save the service's /v1/keys to a file, and name it with --keys.")
    return read_keyring(key_file).public()


def _holding(given: str, field: str) -> dict[str, Any]:
    """From the token itself, or a file that holds it bare or in the JSON that it came in."""
    # os.path, as pathlib raises on a name as long as a token.
    is_token = _TOKEN.search(given) and not os.path.exists(given)  # noqa: PTH110
    text = given if is_token else read_text(given)
    if not text.lstrip().startswith("{"):
        return {field: text}
    answer: dict[str, Any] = decode_json(text, f"The {field}")
    if not isinstance(answer.get(field), str):
        raise InvalidRequestError(
            f"That JSON has no {field} at its top level. Give the service's answer for one."
        )
    return answer


def _edited_field(roll: dict[str, Any], claims: Claims) -> str | None:
    """People read the JSON around a receipt, so a verdict on the file must cover that too."""
    for field in ("result", "request", "seed", "origin", "context", "attempt"):
        signed = getattr(claims, field, None)
        try:
            if field in roll and msgspec.convert(roll[field], type(signed)) != signed:
                return field
        except msgspec.ValidationError:
            return field
    return None


def _print_claims(claims: Claims) -> None:
    rows = [
        ("Result", claims.result.text),
        ("Id", claims.jti),
        ("Issuer", claims.iss),
        ("Rolled", _when(claims.iat)),
        ("Seed", claims.seed),
        ("Request", msgspec.json.encode(claims.request).decode()),
    ]
    if isinstance(claims, CharacterClaims | CompensationClaims):
        rows.append(("Attempt", str(claims.attempt)))
    if isinstance(claims, CompensationClaims) and claims.approved_by:
        rows.append(("Approved", _APPROVALS[claims.approved_by]))
    if claims.context:
        rows.append(("Context", msgspec.json.encode(claims.context).decode()))
    if link := claims.table:
        rows.append(("Table", f"{link.id}, roll {link.sequence}, by {link.player}"))
    print_table(rows)


def _print_audit(report: auditing.Audit) -> None:
    if fault := report.first_break:
        print(printable(f"broken at line {fault.line}, roll {fault.sequence}: {fault.reason}"))
    else:
        print("intact: every signature, replay and link holds.")
    if head := report.head:
        print(printable(f"Table {head.name} ({head.table}), as exported at {_when(head.iat)}"))
        print(
            f"Checked {report.rolls:,} of {head.length:,} rolls, {report.hidden:,} of them hidden"
        )
        if head.last_hash:
            print(f"Hash of the last roll: {head.last_hash}")
    if report.players:
        print()
        players = [(each.player, each.rolls, each.attempts) for each in report.players]
        print_table([("Player", "Rolls", "Attempts"), *players])
    if report.fairness:
        print()
        dice = [(f"d{each.sides}", each.throws, _judged(each.p_value)) for each in report.fairness]
        print_table([("Die", "Throws", "Fairness (chi-square)"), *dice])


def _judged(p_value: float | None) -> str:
    if p_value is None:
        return "too few throws to judge"
    return f"p = {p_value:.3g}, {'suspect' if p_value < _SUSPECT_BELOW else 'as fair dice fall'}"


def _when(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S} UTC"
