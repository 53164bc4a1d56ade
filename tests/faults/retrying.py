"""Callers who send each roll again under its key until it is answered, loose and at tables."""

import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from tests.faults.load import assert_unavailable
from tests.support.servers import eventually


class RetryingLoad:
    def __init__(self, api, tables):
        self._api = api
        self._stopped = threading.Event()
        self.answered = {caller: [] for caller in (api, *tables)}
        self.refusals = 0

    def __enter__(self):
        callers = [self._api, *self.answered] * 2
        self._threads = ThreadPoolExecutor(len(callers))
        self._calls = [self._threads.submit(self._keep_rolling, caller) for caller in callers]
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._threads.shutdown()
        for call in self._calls:
            call.result()

    def roll_more(self, count=10):
        wanted = {caller: len(rolls) + count for caller, rolls in self.answered.items()}
        eventually(lambda: all(len(self.answered[each]) >= wanted[each] for each in wanted), 60)

    def roll_until_recovered(self):
        """Each worker learns of a new primary by itself, so one can still refuse after another."""

        def has_a_clear_second():
            refusals = self.refusals
            time.sleep(1)
            self.roll_more()
            return self.refusals == refusals

        eventually(has_a_clear_second, 60)

    def assert_one_effect_each(self, stored_loose_rolls):
        loose, *at_tables = self.answered.items()
        assert stored_loose_rolls == {roll["id"] for roll in loose[1]}
        for roll in loose[1]:
            assert self._api.get(f"/v1/receipts/{roll['id']}") == roll
        for table, rolls in at_tables:
            assert table.log() == sorted(rolls, key=lambda roll: roll["sequence"])

    def _keep_rolling(self, caller):
        body = {"notation": "4d6kh3"} | ({} if caller is self._api else {"table": caller.table})
        while not self._stopped.wait(0.03):
            key, deadline = str(uuid.uuid4()), time.monotonic() + 60
            while (answer := caller.send("POST", "/v1/rolls", body, key=key)).status_code != 201:
                assert_unavailable(answer)
                assert time.monotonic() < deadline
                self.refusals += 1
                time.sleep(0.1)
            self.answered[caller].append(answer.json())
