"""Gathers concurrent callers into one call. Under gevent, its thread is a greenlet."""

import copy
import queue
import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

Ask = TypeVar("Ask")
Answer = TypeVar("Answer")

_MOST_CALLERS = 256


class Pending(Generic[Ask, Answer]):
    """One caller's part of a batch."""

    __slots__ = ("answers", "asks", "error", "unanswered")
    answers: Sequence[Answer]

    def __init__(self, asks: Sequence[Ask]) -> None:
        self.asks = asks
        self.error: Exception | None = None
        self.unanswered = threading.Lock()
        self.unanswered.acquire()

    def wait(self) -> Sequence[Answer]:
        self.unanswered.acquire()
        if self.error:
            # A copy, or the callers would all add to one traceback.
            raise copy.copy(self.error) from self.error
        return self.answers


class Batcher(Generic[Ask, Answer]):
    """`answer_all` gives one answer for each ask. `linger` may wait for more callers to come."""

    def __init__(
        self,
        answer_all: Callable[[Sequence[Ask]], Sequence[Answer]],
        linger: Callable[[], None] = lambda: None,
    ) -> None:
        self._answer_all = answer_all
        self._linger = linger
        self._waiting: queue.SimpleQueue[Pending[Ask, Answer]] = queue.SimpleQueue()
        threading.Thread(target=self._run, daemon=True).start()

    def __call__(self, asks: Sequence[Ask]) -> Sequence[Answer]:
        return self.submit(asks).wait()

    def submit(self, asks: Sequence[Ask]) -> Pending[Ask, Answer]:
        pending: Pending[Ask, Answer] = Pending(asks)
        self._waiting.put(pending)
        return pending

    def _run(self) -> None:
        while True:
            self._serve([self._waiting.get()])

    def _serve(self, batch: list[Pending[Ask, Answer]]) -> None:
        self._linger()
        while len(batch) < _MOST_CALLERS and not self._waiting.empty():
            batch.append(self._waiting.get())
        try:
            answers = self._answer_all([ask for pending in batch for ask in pending.asks])
            end = 0
            for pending in batch:
                start, end = end, end + len(pending.asks)
                pending.answers = answers[start:end]
        except Exception as error:
            for pending in batch:
                pending.error = error
        for pending in batch:
            pending.unanswered.release()
