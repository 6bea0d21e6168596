"""The connection to the guest in another interpreter. guest/frames.py has its messages."""

import json
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Any

from lemmacheck.engine.state import active
from lemmacheck.engine.tracebacks import describe_exit
from lemmacheck.processes.child import Closed, Flooded
from lemmacheck.wire import failures
from lemmacheck.wire.commands import Command, executable
from lemmacheck.wire.connection import SECONDS_TO_EXIT, Connection
from lemmacheck.wire.guest import errors, frames, start
from lemmacheck.wire.guest.packing import Packer
from lemmacheck.wire.guest.proxies import carry_out
from lemmacheck.wire.guest.values import CannotCarry

_OF_OUR_INTERPRETER = ("PYTHONPATH", "PYTHONHOME", "PYTHONOPTIMIZE")
_MOST_LINES_BEFORE_GREETING = 1000
_CHARACTERS_SHOWN = 300


def guest_command(python: str, target: str, import_from: Sequence[str]) -> Command:
    environment = {name: value for name, value in os.environ.items() if name not in _OF_OUR_INTERPRETER}
    found = executable(python)
    return Command(found, [found, "-u", start.__file__, target, *import_from], environment)


class PythonConnection(Connection[tuple[int, bytearray]]):
    """An answer is the kind and the content of a message."""

    def __init__(self, command: Command, role: str, target: str, python: str) -> None:
        super().__init__(command)
        self._role, self._python = role, python
        self._packer = Packer(self.call)
        self._seedings = 0  # of `active`, when the guest last got the seed
        try:
            self.files: list[str] = self._await_greeting(target)["files"]
        except BaseException:
            self.process.stop()
            raise

    def _await_greeting(self, target: str) -> dict[str, Any]:
        """It comes once the target is imported. A wrapper or a `sitecustomize` may print before it."""
        status, line = None, bytearray()
        try:
            for _ in range(_MOST_LINES_BEFORE_GREETING):
                if (line := self.process.read_line()).startswith(frames.GREETING):
                    greeting: dict[str, Any] = json.loads(line)["lemmacheck"]
                    if "refusal" in greeting:
                        raise failures.cannot_start(f"{greeting['refusal']} (in {self._python})")
                    return greeting
        except (Closed, Flooded):
            status = self.process.exit_status(SECONDS_TO_EXIT)
        how = "it is no Python" if status is None else f"it ended with {describe_exit(status)}"
        printed = (self.process.peek() or line)[:_CHARACTERS_SHOWN].decode(errors="replace")
        raise failures.cannot_start(
            f"{self._python}: cannot start and import {target}: {how}\n{printed}".strip()
        )

    def call(self, handle: int, member: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        with self._turn:
            seed = active.global_seed if active.seedings != self._seedings else None
            try:
                packed = self._packer.pack((handle, member, arguments, keywords, seed))
            except CannotCarry as error:
                raise failures.undecided(str(error)) from None
            self._seedings = active.seedings
            kind, content = self._exchange(member, packed)
            value = self._packer.unpack(content)
        if kind == frames.ERROR:
            raise _with_its_frames(errors.rebuild(value), value)
        return value

    def _request(self, number: int, method: str, params: bytes) -> bytes:
        return frames.message(frames.CALL, number, params)

    def _take_message(self, seconds: float | None) -> None:
        content = self.process.read_frame(seconds)
        kind, call = frames.HEADER.unpack_from(content)
        del content[: frames.HEADER.size]
        if kind in (frames.RESULT, frames.ERROR):
            self._answers[call] = kind, content
        elif kind == frames.CALL:
            self._serve(call, content)
        elif kind == frames.GIVE_UP:
            self._end_of_case = self._end_of_case or failures.undecided(content.decode())
        else:
            cause = f"{self._python}: {self._role} needs numpy there: {content.decode()}"
            self._end_of_case = self._end_of_case or failures.cannot_start(cause)

    def _serve(self, call: int, content: bytearray) -> None:
        outcome = self._run_callback(partial(self._result, content))
        if isinstance(outcome, BaseException):
            self._send(frames.message(frames.ERROR, call, self._packer.pack(errors.describe(outcome))))
        else:
            self._send(frames.message(frames.RESULT, call, outcome))

    def _result(self, content: bytearray) -> bytes:
        handle, member, arguments, keywords, _ = self._packer.unpack(content)
        return self._packer.pack(carry_out(self._packer.lent[handle], member, arguments, keywords))


def _with_its_frames(error: BaseException, description: dict[str, Any]) -> BaseException:
    """The other interpreter's frames become real ones, so that they are shown and judged as any others."""
    for file, line, name in reversed(description["frames"]):
        code = compile("here()", file, "eval").replace(co_name=name, co_firstlineno=line)
        frame = eval(code, {"here": sys._getframe, "__name__": Path(file).stem})
        error.__traceback__ = TracebackType(error.__traceback__, frame, -1, line)
    if description["cause"] and (cause := error.__cause__ or error.__context__):
        _with_its_frames(cause, description["cause"])
    return error
