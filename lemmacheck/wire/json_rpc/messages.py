"""Lines of JSON-RPC. A program that writes anything else is refuted, unless it has failed to start."""

import json
import shlex
import time
from abc import abstractmethod
from functools import partial
from json.encoder import encode_basestring_ascii as quoted
from typing import Any, TypeAlias

from lemmacheck.engine.tracebacks import describe_exit
from lemmacheck.processes.child import Closed, Flooded
from lemmacheck.processes.keeper import CANNOT_START
from lemmacheck.wire import failures
from lemmacheck.wire.commands import LONGEST_LINE, Command
from lemmacheck.wire.connection import SECONDS_TO_EXIT, Connection
from lemmacheck.wire.guest.values import CannotCarry

Message: TypeAlias = dict[str, Any]

_CHARACTERS_SHOWN = 300
_SECONDS_BETWEEN_LOOKS = 0.01
_parse = json.JSONDecoder().raw_decode


class BadLine(BaseException):
    def __init__(self, line: bytes | bytearray, what: str = "a line that is no message") -> None:
        self.line, self.what = line, what


def request_line(number: int, method: str, params: bytes) -> bytes:
    return b'{"jsonrpc": "2.0", "id": %d, "method": %b, "params": %b}\n' % (
        number,
        quoted(method).encode(),
        params,
    )


class LineConnection(Connection[Message]):
    def __init__(self, command: Command, *, has_run_before: bool) -> None:
        super().__init__(command)
        self.has_started = has_run_before  # if not, an exit before it has read anything is no verdict

    @abstractmethod
    def _result_of(self, request: Message) -> str:
        """Runs a callback, and gives its result as JSON."""

    @abstractmethod
    def _error_for(self, error: BaseException) -> Message:
        """What the program is told of an error in a callback."""

    def _request(self, number: int, method: str, params: bytes) -> bytes:
        return request_line(number, method, params)

    def _take_message(self, seconds: float | None) -> None:
        line = self.process.read_line(seconds)
        message = self._parse_line(line)
        if "method" in message:
            self._serve(message)
        elif "result" in message or message.get("error") is not None:
            self._answers[self._call_answered(message, line)] = message
        else:
            raise BadLine(line)
        self.has_started = True

    def _parse_line(self, line: bytes | bytearray) -> Message:
        try:
            text = line.decode(errors="replace").strip()
            message, end = _parse(text)
        except (json.JSONDecodeError, RecursionError):
            raise BadLine(line) from None
        except ValueError as error:
            raise CannotCarry(f"it wrote an integer that is too long to read: {error}") from None
        if type(message) is not dict or end < len(text):
            raise BadLine(line)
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
        raise BadLine(line, "an answer whose id is that of no open request")

    def _serve(self, request: Message) -> None:
        outcome = self._run_callback(partial(self._result_of, request))
        if isinstance(outcome, BaseException):
            member = f'"error": {json.dumps(self._error_for(outcome))}'
        else:
            member = f'"result": {outcome}'
        if "id" in request:  # or else it is a notification
            number = request["id"] if type(request["id"]) is int else json.dumps(request["id"])
            self._send(f'{{"jsonrpc": "2.0", "id": {number}, {member}}}\n'.encode())

    def _failure(self, error: BaseException) -> BaseException:
        if isinstance(error, Flooded):
            if (unread := self.process.peek()).lstrip().startswith(b"{"):
                error = CannotCarry(f"it wrote over {LONGEST_LINE >> 20} MiB at once, which is the limit")
            else:
                error = BadLine(unread)
        if isinstance(error, BadLine | Closed) and (cause := self._why_it_did_not_start(error)):
            return failures.cannot_start(f"{shlex.join(self._command.words)}: cannot start: {cause}")
        self.has_started = True
        if isinstance(error, BadLine):
            return failures.refuted(f"it wrote {error.what}", "a JSON-RPC message", _shown(error.line))
        return super()._failure(error)

    def _why_it_did_not_start(self, error: BadLine | Closed) -> str:
        """Empty unless it has ended without reading. A compiler, say, may complain and then give up."""
        status = self._exit_status_unless_it_reads()
        if status is None or (self.has_started and status != CANNOT_START):
            return ""
        if isinstance(error, BadLine) and status == 0:
            return ""
        printed = _shown(error.line if isinstance(error, BadLine) else self.process.peek())
        if status == CANNOT_START and printed:
            return printed
        return f"it ended with {describe_exit(status)} before reading anything\n{printed}".rstrip()

    def _exit_status_unless_it_reads(self) -> int | None:
        status, deadline = None, time.monotonic() + SECONDS_TO_EXIT
        while self.process.has_read_nothing():
            if status is not None or time.monotonic() > deadline:
                return status
            status = self.process.exit_status(_SECONDS_BETWEEN_LOOKS)
        return None


def _shown(line: bytes | bytearray) -> str:
    return line[:_CHARACTERS_SHOWN].decode(errors="backslashreplace").rstrip()
