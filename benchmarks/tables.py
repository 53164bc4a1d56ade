"""What a table costs, on both stores.

Two replicas of one worker each, the store and this client all share the machine. Memory is read
from /proc, so this needs Linux.
"""

import itertools
import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from benchmarks.memory import peak_megabytes, worker_of
from benchmarks.report import print_table
from rollseal.app import open_store
from rollseal.config import read_settings
from rollseal.ledger.key_file import LiveKeys
from rollseal.ledger.ledger import Caller, Ledger
from rollseal.ledger.rolls.dice import roll_dice
from rollseal.ledger.rolls.inputs import DiceInput
from rollseal.store import Change, Key, Store
from tests.support.servers import ROLLSEAL, RedisServer, Service

READERS = 200
CLIENTS = 16
APPENDS = 2000
SHORT, LONG, LONGEST = 100, 10_000, 100_000

Figures = Iterator[tuple[str, str]]


class Table:
    def __init__(self, service: Service) -> None:
        made = service.api.post("/v1/tables", {"name": "Benchmark"})
        self.id, self.token = made["id"], made["gm_token"]
        self.headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}

    def ask(self, line: HTTPConnection, what: str) -> None:
        line.request("GET", f"/v1/tables/{self.id}/{what}", headers=self.headers)

    def page(self, line: HTTPConnection, after: int) -> bytes:
        self.ask(line, f"rolls?after={after}")
        return answer(line)

    def roll(self, line: HTTPConnection) -> bytes:
        body = json.dumps({"notation": "4d6kh3", "table": self.id}).encode()
        line.request("POST", "/v1/rolls", body, self.headers)
        return answer(line)


class Draftbook:
    """A store that holds its writes back, to fill a long log without a commit for each roll."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._values: dict[Key, str | None] = {}

    def read(self, keys: Sequence[Key]) -> list[str | None]:
        if missing := [key for key in keys if key not in self._values]:
            self._values.update(zip(missing, self._store.read(missing), strict=True))
        return [self._values[key] for key in keys]

    def write(self, changes: Sequence[Change]) -> bool:
        for change in changes:
            self._values.update({(change.group, name): text for name, text in change.put.items()})
        return True

    def flush(self) -> None:
        self._store.write([Change(key[0], {key[1]: text}) for key, text in self._values.items()])
        self._values.clear()


def connect(service: Service) -> HTTPConnection:
    return HTTPConnection("127.0.0.1", service.port)


def answer(line: HTTPConnection) -> bytes:
    response = line.getresponse()
    body = response.read()
    assert response.status < 300, body
    return body


def timed(deed: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    deed(*arguments)
    return time.perf_counter() - began


def spread(seconds: Sequence[float]) -> str:
    return f"{median(seconds) * 1000:.1f} / {max(seconds) * 1000:.0f}"


def filled(service: Service, length: int) -> Table:
    table, settings = Table(service), read_settings(service.env)
    book = Draftbook(open_store(settings))
    ledger = Ledger(book, LiveKeys(settings.key_file), settings.issuer, settings.keep_seconds)
    for sequence in range(1, length + 1):
        roll_dice(ledger, Caller(table.token), DiceInput(notation="4d6kh3", table=table.id))
        if sequence % 1000 == 0:
            book.flush()
    book.flush()
    return table


@contextmanager
def waiting(service: Service, table: Table, after: int) -> Iterator[list[HTTPConnection]]:
    with ExitStack() as stack:
        lines = [stack.enter_context(closing(connect(service))) for _ in range(READERS)]
        for line in lines:
            table.ask(line, f"rolls?after={after}&wait=30")
        time.sleep(0.5)  # for the service to take them all in
        yield lines


def delivery(service: Service, replica: Service) -> Figures:
    table, rolls, delays = Table(service), [], []
    for after in range(20):
        with waiting(replica, table, after) as lines, closing(connect(service)) as roller:
            began = time.perf_counter()
            rolls.append(timed(table.roll, roller))
            pages = [answer(line) for line in lines]
            delays.append(time.perf_counter() - began)
        assert all(len(json.loads(page)["rolls"]) == 1 for page in pages)
    yield (
        f"A roll to the last of {READERS} readers, ms (median / worst)",
        spread(delays),
    )
    yield "  that roll's own answer, ms (median / worst)", spread(rolls)


def rolls_in_a_row(service: Service, table: Table, count: int) -> list[float]:
    with closing(connect(service)) as line:
        return [timed(table.roll, line) for _ in range(count)]


def rolling_beside_readers(service: Service, replica: Service) -> Figures:
    table, alone, beside, slowest = Table(service), [], [], []
    for _ in range(10):
        alone += rolls_in_a_row(replica, table, 50)
        with waiting(replica, watched := Table(service), 0) as lines:
            beside += rolls_in_a_row(replica, table, 50)
            rolls_in_a_row(service, watched, 1)
            slowest.append(max(rolls_in_a_row(replica, table, 50)))
            for line in lines:
                answer(line)
        time.sleep(0.2)  # for the replica to close their connections
    yield "A roll on the readers' replica, ms (median / worst)", spread(alone)
    yield "  while they wait", spread(beside)
    yield "  the slowest while they are answered", spread(slowest)


def appends(service: Service, replica: Service) -> Figures:
    for where, services in (("one replica", [service]), ("two replicas", [service, replica])):
        table, homes = Table(service), itertools.cycle(services)
        began = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            runs = [
                pool.submit(rolls_in_a_row, next(homes), table, APPENDS // CLIENTS)
                for _ in range(CLIENTS)
            ]
        rate = APPENDS / (time.perf_counter() - began)
        yield f"Appends a second, {CLIENTS} clients on {where}", f"{rate:,.0f}"
        yield "  each, ms (median / worst)", spread([s for run in runs for s in run.result()])


def pages(service: Service, tables: dict[int, Table]) -> Figures:
    seconds: dict[int, list[float]] = {length: [] for length in tables}
    with closing(connect(service)) as line:
        for length, table in [*tables.items()] * 200:  # by turns, so that noise hits all alike
            seconds[length].append(timed(table.page, line, length - SHORT))
    for length in tables:
        yield f"The last {SHORT} rolls of {length:,}, ms (median / worst)", spread(seconds[length])


def download(service: Service, table: Table, file: Path) -> None:
    with closing(connect(service)) as line, file.open("wb") as saved:
        table.ask(line, f"export?format={file.suffix[1:]}")
        shutil.copyfileobj(line.getresponse(), saved)


def export(service: Service, table: Table, file: Path) -> Figures:
    worker = worker_of(service)
    Path(f"/proc/{worker}/clear_refs").write_text("5")  # starts its peak afresh
    before, other, rolls = peak_megabytes(worker), Table(service), []
    with ThreadPoolExecutor(1) as pool:
        exporting = pool.submit(timed, download, service, table, file)
        while not exporting.done():
            rolls += rolls_in_a_row(service, other, 1)
    memory = f"{before:.0f} to {peak_megabytes(worker):.0f} MB"
    yield f"  export as {file.suffix[1:]}", f"{exporting.result():.1f} s, {memory}"
    yield "    a roll meanwhile, ms (median / worst)", spread(rolls)


def audit(service: Service, file: Path) -> Figures:
    began, peak = time.perf_counter(), 0.0
    command = [ROLLSEAL, "audit", file]
    with subprocess.Popen(command, env=service.env, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, peak_megabytes(process.pid))
            time.sleep(0.05)
    assert process.returncode == 0
    yield "  audit", f"{time.perf_counter() - began:.1f} s, {peak:.0f} MB"


def measure(store: str) -> Figures:
    with ExitStack() as stack:
        folder, settings = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        if store == "Redis":
            settings["redis_url"] = stack.enter_context(RedisServer(folder / "redis")).url
        service, replica = (stack.enter_context(Service(folder, **settings)) for _ in range(2))
        for trial in (delivery, rolling_beside_readers, appends):
            yield from trial(service, replica)
        tables = {length: filled(service, length) for length in (SHORT, LONG, LONGEST)}
        yield from pages(service, tables)
        for length in (LONG, LONGEST):
            yield f"A log of {length:,} rolls: time, and peak memory", ""
            yield from export(service, tables[length], folder / "log.csv")
            yield from export(service, tables[length], folder / "log.jsonl")
            yield from audit(service, folder / "log.jsonl")


def main(options: object) -> None:
    pairs = zip([*measure("Redis")], [*measure("SQLite")], strict=True)
    rows = [(what, on_redis, on_sqlite) for (what, on_redis), (_, on_sqlite) in pairs]
    print_table("Tables", ["", "Redis", "SQLite"], rows)
