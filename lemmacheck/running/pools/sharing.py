"""The parent's side of sharing one slow case: who runs which piece. worker/pieces.py has the method."""

import threading
from collections.abc import Callable
from typing import Any

from lemmacheck.running.requests import Assignment, NeedsPiece, PieceOutcome


class PieceDealer:
    """Deals the pieces in order, to the claim's own worker and to its helpers, each on its own thread."""

    def __init__(self, pieces: list[Any], helpers: int) -> None:
        self._pieces = pieces
        self._lead = 4 * (helpers + 1)  # how far the claim's own worker may run ahead of a slow piece
        self._lock = threading.Condition()
        self._next = 0
        self._given_back: set[int] = set()
        self._done: dict[int, PieceOutcome] = {}

    def withdraw(self) -> None:
        with self._lock:
            self._next = len(self._pieces)

    def assign(self, need: NeedsPiece) -> Assignment:
        """To the claim's own worker. With nothing else to do, it waits a little, then runs the piece too."""
        needed = need.place
        with self._lock:
            is_all_taken = self._next >= min(len(self._pieces), needed + self._lead)
            if is_all_taken:
                self._lock.wait_for(lambda: needed in self._done or needed in self._given_back, need.patience)
            done, self._done = self._done, {}
            if needed in done:
                return Assignment(done, yours=None)
            if needed in self._given_back or is_all_taken:
                return Assignment(done, yours=needed)
            self._next += 1
            return Assignment(done, yours=self._next - 1)

    def help(self, run_piece: Callable[[Any], PieceOutcome | None]) -> None:
        """Runs pieces on another worker, until none is left or that worker cannot help."""
        while True:
            with self._lock:
                if (index := self._next) == len(self._pieces):
                    return
                self._next += 1
            outcome = run_piece(self._pieces[index])
            with self._lock:
                self._lock.notify()
                if outcome is None:
                    self._given_back.add(index)
                    return
                self._done[index] = outcome
