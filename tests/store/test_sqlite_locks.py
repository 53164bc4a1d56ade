import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from rollseal.store import Change
from rollseal.store.sqlite_backend import SqliteBackend
from rollseal.store.sqlite_file import create_database


def test_a_worker_gets_its_turn_beside_one_that_hardly_lets_go(tmp_path):
    path, done = tmp_path / "store.sqlite3", threading.Event()
    create_database(path)
    backend = SqliteBackend(path)

    def hog():
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            while not done.wait(0.003):
                connection.execute("BEGIN IMMEDIATE")
                time.sleep(0.08)
                connection.rollback()

    with ThreadPoolExecutor(1) as other_worker:
        hogging = other_worker.submit(hog)
        try:
            for _ in range(12):
                time.sleep(0.02)
                assert backend.commit([[Change("group", {"a": b"1"}, keep_for=60)]]) == [True]
        finally:
            done.set()
    hogging.result()
