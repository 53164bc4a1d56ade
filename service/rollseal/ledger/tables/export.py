"""A table's whole log, streamed as JSON Lines for an audit or as CSV for a spreadsheet."""

import csv
import io
import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime

from rollseal.ledger.ledger import Ledger
from rollseal.ledger.rolls.answers import CharacterRoll, DiceRoll, HiddenRoll, ShownRoll
from rollseal.ledger.rolls.records import Record, sequence_of, show
from rollseal.ledger.tables.log import records_of
from rollseal.ledger.tables.seats import Seat
from rollseal.load.pacing import give_way
from rollseal.receipts.audit import ExportLine
from rollseal.receipts.claims import FORMAT, HeadClaims
from rollseal.store.snapshot import encode

_COLUMNS = ("sequence", "kind", "time", "player", "total", "attempt", "text", "context", "id", "superseded_by")  # fmt: skip # noqa: E501
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_NUMBER_OR_DATE = re.compile(r"\W*\d[\d\WEe]*")
_CHUNK_CHARACTERS = 64_000


def export_jsonl(ledger: Ledger, seat: Seat) -> Iterator[str]:
    """The head goes first, so that a download cut short still says how long it should be."""
    head = HeadClaims(
        v=FORMAT,
        iss=ledger.issuer,
        iat=int(time.time()),
        table=seat.table_id,
        name=seat.table.name,
        length=seat.head.value.length,
        last_hash=seat.head.value.last_hash,
    )
    chunk = io.StringIO()
    chunk.write(encode(ExportLine(head=ledger.sign(head))).decode() + "\n")
    for record in _whole_log(ledger, seat):
        stub = record.stub_for(seat)
        receipt = None if stub else record.receipt
        line = ExportLine(sequence=sequence_of(record.id), receipt=receipt, stub=stub)
        chunk.write(encode(line).decode() + "\n")
        yield from _if_full(chunk)
    yield chunk.getvalue()


def export_csv(ledger: Ledger, seat: Seat) -> Iterator[str]:
    chunk = io.StringIO()
    chunk.write("\ufeff")  # without it Excel reads UTF-8 as a local code page
    sheet = csv.DictWriter(chunk, _COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
    chunk.write(",".join(_COLUMNS) + "\r\n")
    for record in _whole_log(ledger, seat):
        sheet.writerow(_row(show(record, seat)))
        yield from _if_full(chunk)
    yield chunk.getvalue()


def _whole_log(ledger: Ledger, seat: Seat) -> Iterator[Record]:
    for record in records_of(ledger, seat, after=0, limit=seat.head.value.length):
        yield record
        give_way()


def _if_full(chunk: io.StringIO) -> Iterator[str]:
    if chunk.tell() >= _CHUNK_CHARACTERS:
        yield chunk.getvalue()
        chunk.seek(0)
        chunk.truncate()


def _row(roll: ShownRoll) -> dict[str, object]:
    row: dict[str, object] = {"sequence": roll.sequence, "kind": roll.__struct_config__.tag}
    if isinstance(roll, HiddenRoll):
        return row
    return row | {
        "time": f"{datetime.fromtimestamp(roll.created, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "player": roll.table and _as_text_cell(roll.table.player),
        "total": roll.result.total if isinstance(roll, DiceRoll) else None,
        "attempt": roll.attempt if isinstance(roll, CharacterRoll) else None,
        "text": _as_text_cell(roll.result.text),
        "context": _as_text_cell(encode(roll.context).decode()) if roll.context else None,
        "id": roll.id,
        "superseded_by": roll.superseded_by,
    }


def _as_text_cell(text: str) -> str:
    """Disarms a formula at the start, and after each `;`, where some locales split a line."""
    if _NUMBER_OR_DATE.fullmatch(text):
        text = f"'{text}"  # or the player 007 would become 7
    return ";".join(
        f"'{part}" if part.lstrip(' "').startswith(_FORMULA_STARTS) else part
        for part in text.split(";")
    )
