"""JSON-RPC 2.0 with one process, in both directions. How values are written is left to a subclass.

Method: a call sends its request and then serves the process's own requests, which are callbacks, until its
answer comes. Calls may nest in both directions. A signal that ends the case inside a callback is held until
the outermost call has been answered, so that the process can serve the next case.

Limits: no batches, and calls from several threads take turns.
Reference: https://www.jsonrpc.org/specification
"""

import json
import shlex
import threading
from abc import ABC, abstractmethod
from json.encoder import encode_basestring_ascii as quoted
from typing import Any, TypeAlias

from lemmacheck.engine.exceptions import CannotStart
from lemmacheck.engine.tracebacks import describe_exit
from lemmacheck.errors import StartError
from lemmacheck.processes.child import Closed, Flooded
from lemmacheck.processes.keeper import CANNOT_START
from lemmacheck.wire import failures
from lemmacheck.wire.commands import LONGEST_LINE, SECONDS_TO_EXIT, Command
from lemmacheck.wire.guest.packing import CannotCarry

Message: TypeAlias = dict[str, Any]

# Once a callback has ended the case, a program that does not give up soon is stopped.
_CALLBACKS_AFTER_A_SIGNAL = 100
_SECONDS_AFTER_A_SIGNAL = 2.0
_CHARACTERS_SHOWN = 300
_parse = json.JSONDecoder().raw_decode


class NoMessage(BaseException):
    """Its arguments say what is wrong with a line, and give the line."""


class Connection(ABC):
    def __init__(self, command: Command, *, has_run_before: bool) -> None:
        self.process, self._command = command.start(), command
        self.has_started = has_run_before  # or else an exit before it has read anything is no verdict
        self._turn = threading.RLock()  # calls from several threads go one after the other
        self._calls = 0
        self._answers: dict[int, Message | None] = {}  # of the calls that are open
        self._signal: BaseException | None = None  # it ends all of them
        self._callbacks_refused = 0

    @abstractmethod
    def _result_of(self, request: Message) -> str:
        """Runs a callback, and gives its result as JSON."""

    @abstractmethod
    def _error_for(self, error: BaseException) -> Message:
        """What the process is told of an error in a callback."""

    def _exchange(self, method: str, params: str) -> Message:
        """Sends a request, and serves callbacks until its answer comes. Call it with `_turn` held."""
        if not self.process.is_running:
            raise failures.undecided("it uses a function or an object of a process that has ended")
        self._calls = number = self._calls + 1
        answers, request = self._answers, f'"id": {number}, "method": {quoted(method)}, "params": {params}'
        answers[number] = None
        try:
            self._send(f'{{"jsonrpc": "2.0", {request}}}\n'.encode())
            while not (answer := answers[number]):
                self._take(self.process.read_line(_SECONDS_AFTER_A_SIGNAL if self._signal else None))
        except BaseException as error:
            try:
                self._signal = self._signal or self._failure(error)
                self.has_started |= not isinstance(self._signal, CannotStart | StartError)
            finally:
                self.process.stop()
        finally:
            del answers[number]
            signal = self._signal
            if not answers:
                self._signal, self._callbacks_refused = None, 0
        if signal:
            raise signal
        assert answer
        return answer

    def _send(self, line: bytes) -> None:
        self.process.write(line)

    def _take(self, line: bytes | bytearray) -> None:
        message = self._message_in(line)
        if "method" in message:
            self._serve(message)
        elif "result" in message or message.get("error") is not None:
            self._answers[self._call_answered(message, line)] = message
        else:
            raise NoMessage("a line that is no message", line)
        self.has_started = True

    def _message_in(self, line: bytes | bytearray) -> Message:
        try:
            text = line.decode(errors="replace").strip()
            message, end = _parse(text)
        except (json.JSONDecodeError, RecursionError):
            raise NoMessage("a line that is no message", line) from None
        except ValueError as error:
            raise CannotCarry(f"it wrote an integer that is too long to read: {error}") from None
        if type(message) is not dict or end < len(text):
            raise NoMessage("a line that is no message", line)
        return message

    def _call_answered(self, answer: Message, line: bytes | bytearray) -> int:
        number = answer.get("id")
        if type(number) is int and number in self._answers:
            return number
        if number is None and answer.get("error") is not None:  # it could not read the request
            return max(self._answers)
        for call in self._answers:
            if number in (call, str(call)):
                return call
        raise NoMessage("an answer whose id is that of no open request", line)

    def _serve(self, request: Message) -> None:
        if self._signal:
            self._callbacks_refused += 1
            if self._callbacks_refused > _CALLBACKS_AFTER_A_SIGNAL:
                raise self._signal
            outcome = f'"error": {json.dumps(self._error_for(self._signal))}'
        else:
            try:
                outcome = f'"result": {self._result_of(request)}'
            except BaseException as error:
                if not isinstance(error, Exception):
                    self._signal = self._failure(error)
                outcome = f'"error": {json.dumps(self._error_for(error))}'
        if not self.process.is_running:  # it ended in a call that the callback made
            raise Closed("output")
        if "id" in request:
            name = request["id"] if type(request["id"]) is int else json.dumps(request["id"])
            self._send(f'{{"jsonrpc": "2.0", "id": {name}, {outcome}}}\n'.encode())

    def _failure(self, error: BaseException) -> BaseException:
        """What the caller is to raise."""
        if isinstance(error, CannotCarry):
            return failures.undecided(str(error))
        if isinstance(error, Flooded):
            if (unread := self.process.peek()).lstrip().startswith(b"{"):
                return failures.undecided(
                    f"it wrote over {LONGEST_LINE >> 20} MiB at once, which is the limit"
                )
            error = NoMessage("a line that is no message", unread)
        if isinstance(error, NoMessage):
            what, line = error.args[0], _shown(error.args[1])
            # A compiler may complain on standard output, and then give up.
            may_be_starting = not self.has_started or self.process.has_read_nothing()
            status = self._exit_status_unless_it_reads() if may_be_starting else None
            if status and self._has_not_started(status):
                return self._cannot_start(status, line)
            return failures.refuted(f"it wrote {what}", "a JSON-RPC message", line)
        if isinstance(error, Closed):
            if (status := self.process.exit_status(SECONDS_TO_EXIT)) is None:
                return failures.refuted(f"it closed its standard {error}", "an answer", "a closed pipe")
            if self._has_not_started(status):
                return self._cannot_start(status, _shown(self.process.peek()))
            how = describe_exit(status)
            return failures.refuted(f"it ended the process with {how}", "an answer", how)
        return error

    def _exit_status_unless_it_reads(self) -> int | None:
        for _ in range(100):
            status = self.process.exit_status(SECONDS_TO_EXIT / 100)
            if status is not None or not self.process.has_read_nothing():
                break
        return status

    def _has_not_started(self, status: int) -> bool:
        return (status == CANNOT_START or not self.has_started) and self.process.has_read_nothing()

    def _cannot_start(self, status: int, printed: str) -> BaseException:
        is_explained = status == CANNOT_START and printed
        cause = "" if is_explained else f"it ended with {describe_exit(status)} before reading anything"
        told = "\n".join(filter(None, [cause, printed]))
        return failures.cannot_start(f"{shlex.join(self._command.words)}: cannot start: {told}")


def _shown(line: bytes | bytearray) -> str:
    return line[:_CHARACTERS_SHOWN].decode(errors="backslashreplace").rstrip()
