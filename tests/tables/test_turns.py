"""A writer that has lost races for a while claims the table's next write."""

import time
from uuid import uuid4

import pytest

from rollseal.app import open_store
from rollseal.config import read_settings
from rollseal.errors import ConflictError
from rollseal.ledger.tables import table_turns
from tests.support.servers import eventually


@pytest.fixture(scope="module")
def store(service):
    return open_store(read_settings(service.env))


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr(table_turns, "_CLAIM_SECONDS", 600)
    return uuid4().hex


def nothing():
    return None, []


def impatient(store, table, draft=nothing):
    drafted = table_turns.in_turn(store, table, draft)
    time.sleep(0.1)
    return drafted


def newcomer_writes(store, table):
    _, changes = table_turns.in_turn(store, table, nothing)()
    return store.write(changes)


def test_others_at_the_table_wait_until_the_claimant_has_written(store, table):
    _, changes = impatient(store, table)()
    assert not newcomer_writes(store, table)
    assert not store.write(impatient(store, table)()[1])
    assert newcomer_writes(store, f"not {table}")
    assert store.write(changes)
    assert newcomer_writes(store, table)


def test_a_claimant_who_is_refused_lets_go(store, table):
    def refuse():
        raise ConflictError("No attempts are left.")

    with pytest.raises(ConflictError):
        impatient(store, table, refuse)()
    assert newcomer_writes(store, table)


def test_the_claim_of_a_worker_that_died_lapses(store):
    table = uuid4().hex
    impatient(store, table)()
    eventually(lambda: newcomer_writes(store, table))
