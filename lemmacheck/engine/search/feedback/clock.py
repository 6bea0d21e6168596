"""CPU time of the cases. A pause that depends on what else the process holds must not change a search."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_OLDEST_GENERATION = 2  # only its collection takes long


class CaseClock:
    def __init__(self) -> None:
        self._paused_for = self._collection_started = 0.0

    def seconds(self) -> float:
        return time.process_time() - self._paused_for

    @contextmanager
    def paused(self) -> Iterator[None]:
        before = self.seconds()
        try:
            yield
        finally:
            self._paused_for += self.seconds() - before

    def skip_collection(self, phase: str, details: dict[str, int]) -> None:
        """For `gc.callbacks`."""
        if details["generation"] == _OLDEST_GENERATION:
            if phase == "start":
                self._collection_started = self.seconds()
            else:
                self._paused_for += self.seconds() - self._collection_started
