"""CPU time of the cases. A pause that depends on what else the process holds must not change a search."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

_OLDEST = 2  # generation; only its collection takes long


class _Clock:
    def __init__(self) -> None:
        self._paused_for = self._paused_at = 0.0
        self._pauses = 0  # they nest
        gc.callbacks.append(self._on_collection)

    def seconds(self) -> float:
        return time.process_time() - self._paused_for

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._pause()
        try:
            yield
        finally:
            self._resume()

    def _on_collection(self, phase: str, details: dict[str, int]) -> None:
        if details["generation"] == _OLDEST:
            self._pause() if phase == "start" else self._resume()

    def _pause(self) -> None:
        if not self._pauses:
            self._paused_at = time.process_time()
        self._pauses += 1

    def _resume(self) -> None:
        self._pauses = max(self._pauses - 1, 0)
        if not self._pauses:
            self._paused_for += time.process_time() - self._paused_at


clock = _Clock()
