"""Calls between this process and one other, in both directions. A subclass gives the format of the messages.

Method: a call sends its request, and then serves the other process's own requests, which are callbacks, until
its answer comes. Calls may nest in both directions. A callback may end the case, as a failed `premise` does.
That exception is held until the outermost call has been answered, so that the process can serve on.

Limits: calls from several threads take turns.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Generic, TypeVar

from lemmacheck.engine.tracebacks import describe_exit
from lemmacheck.processes.child import Closed
from lemmacheck.wire import failures
from lemmacheck.wire.commands import Command
from lemmacheck.wire.guest.values import CannotCarry

Answer = TypeVar("Answer")
T = TypeVar("T")

SECONDS_TO_EXIT = 1.0  # for a process that has closed a pipe
# Once the case has ended, a process that does not give up soon is stopped.
_CALLBACKS_AFTER_THE_END = 100
_SECONDS_AFTER_THE_END = 2.0


class Connection(ABC, Generic[Answer]):
    def __init__(self, command: Command) -> None:
        self.process, self._command = command.start(), command
        self._turn = threading.RLock()
        self._calls = 0
        self._answers: dict[int, Answer | None] = {}  # of the calls that are open
        self._end_of_case: BaseException | None = None  # each of them is to raise it
        self._callbacks_refused = 0

    @abstractmethod
    def _request(self, number: int, method: str, params: bytes) -> bytes:
        """The message that makes a call."""

    @abstractmethod
    def _take_message(self, seconds: float | None) -> None:
        """Reads one message. An answer goes in `_answers`, and a callback through `_run_callback`."""

    def _exchange(self, method: str, params: bytes) -> Answer:
        """Sends a request, and serves callbacks until its answer comes. Call it with `_turn` held."""
        if not self.process.is_running:
            raise failures.undecided("it uses a function or an object of a process that has ended")
        self._calls = number = self._calls + 1
        answers = self._answers
        answers[number] = None
        try:
            self._send(self._request(number, method, params))
            while (answer := answers[number]) is None:
                self._take_message(_SECONDS_AFTER_THE_END if self._end_of_case else None)
        except BaseException as error:
            try:
                self._end_of_case = self._end_of_case or self._failure(error)
            finally:
                self.process.stop()
        finally:
            del answers[number]
            end_of_case = self._end_of_case
            if not answers:
                self._end_of_case, self._callbacks_refused = None, 0
        if end_of_case:
            raise end_of_case
        assert answer is not None
        return answer

    def _send(self, message: bytes) -> None:
        self.process.write(message)

    def _run_callback(self, callback: Callable[[], T]) -> T | BaseException:
        """Its result, or the error that the other process is to be told of."""
        if self._end_of_case:
            self._callbacks_refused += 1
            if self._callbacks_refused > _CALLBACKS_AFTER_THE_END:
                raise self._end_of_case
            return self._end_of_case
        outcome: T | BaseException
        try:
            outcome = callback()
        except BaseException as error:
            if not isinstance(error, Exception):
                self._end_of_case = self._failure(error)
            outcome = error
        if not self.process.is_running:  # it ended in a call that the callback made
            raise Closed("output")
        return outcome

    def _failure(self, error: BaseException) -> BaseException:
        """What the caller is to raise."""
        if isinstance(error, CannotCarry):
            return failures.undecided(str(error))
        if not isinstance(error, Closed):
            return error
        if (status := self.process.exit_status(SECONDS_TO_EXIT)) is None:
            return failures.refuted(f"it closed its standard {error}", "an answer", "a closed pipe")
        how = describe_exit(status)
        return failures.refuted(f"it ended the process with {how}", "an answer", how)
