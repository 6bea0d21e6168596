"""The parent's side of sharing one slow case: who runs which piece. `pieces.py` is the workers' side."""

import threading
from collections.abc import Callable
from typing import Any


class SharedCase:
    def __init__(self, offer: dict[str, Any], helpers: int) -> None:
        self._requests = offer.pop("requests")
        self._offer = offer
        self._lead = 4 * (helpers + 1)  # how far the others may run ahead of a slow piece
        self._lock = threading.Condition()
        self._next = 0
        self._given_back: set[int] = set()
        self._done: dict[int, str] = {}

    def withdraw(self) -> None:
        with self._lock:
            self._next = len(self._requests)

    def reply(self, needed: int, patience: float) -> dict[str, Any]:
        """To the claim's own worker. With nothing else to do, it waits a little, then runs the piece."""
        with self._lock:
            is_all_taken = self._next >= min(len(self._requests), needed + self._lead)
            if is_all_taken:
                self._lock.wait_for(lambda: needed in self._done or needed in self._given_back, patience)
            done, self._done = self._done, {}
            if needed in done:
                return {"done": done, "yours": None}
            if needed in self._given_back or is_all_taken:
                return {"done": done, "yours": needed}
            self._next += 1
            return {"done": done, "yours": self._next - 1}

    def help(self, run_piece: Callable[[dict[str, Any]], str | None]) -> None:
        """Runs pieces on one other worker, until none is left."""
        while True:
            with self._lock:
                if (index := self._next) == len(self._requests):
                    return
                self._next += 1
            outcome = run_piece({"offer": self._offer, "request": self._requests[index]})
            with self._lock:
                self._lock.notify()
                if outcome is None:
                    self._given_back.add(index)
                    return
                self._done[index] = outcome
