"""The connection to guest.py in another interpreter."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType
from typing import Any

from lemmacheck.engine.state import active
from lemmacheck.engine.tracebacks import describe_exit
from lemmacheck.processes.child import Closed, Flooded
from lemmacheck.wire import failures
from lemmacheck.wire.commands import SECONDS_TO_EXIT, Command, executable
from lemmacheck.wire.connection import Connection, Message
from lemmacheck.wire.guest import main as guest
from lemmacheck.wire.guest import packing
from lemmacheck.wire.guest.packing import CannotCarry, Packer

_OF_OUR_INTERPRETER = ("PYTHONPATH", "PYTHONHOME", "PYTHONOPTIMIZE")
_MOST_LINES_BEFORE_GREETING = 1000


def guest_command(python: str, target: str, import_from: Sequence[str]) -> Command:
    environment = {name: value for name, value in os.environ.items() if name not in _OF_OUR_INTERPRETER}
    found = executable(python)
    return Command(found, [found, "-u", guest.__file__, target, *import_from], environment)


class PythonConnection(Connection):
    def __init__(self, command: Command, role: str, python: str) -> None:
        super().__init__(command, has_run_before=True)
        self._role, self._python = role, python
        self._to_attach: list[bytes] = []
        self._packer = Packer(self.call, self._to_attach.append)
        self._seedings = 0
        try:
            self.files: list[str] = self._greeting()["files"]
        except BaseException:
            self.process.stop()
            raise

    def _greeting(self) -> Message:
        """It comes once the target is imported. A wrapper or a `sitecustomize` may print before it."""
        status, line = None, b""
        try:
            for _ in range(_MOST_LINES_BEFORE_GREETING):
                if (line := bytes(self.process.read_line())).startswith(guest.GREETING.encode()):
                    greeting: Message = json.loads(line)["params"]
                    if "refusal" in greeting:
                        raise failures.cannot_start(f"{greeting['refusal']} (in {self._python})")
                    return greeting
        except (Closed, Flooded):
            status = self.process.exit_status(SECONDS_TO_EXIT)
        how = f"it ended with {describe_exit(status)}" if status is not None else "it is no Python"
        target, printed = (
            self._command.words[3],
            (self.process.peek() or line)[:300].decode(errors="replace"),
        )
        raise failures.cannot_start(
            f"{self._python}: cannot start and import {target}: {how}\n{printed}".strip()
        )

    def call(self, handle: int, member: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        with self._turn:
            seed = active.global_seed if active.seedings != self._seedings else None
            try:
                params = self._packer.packed((handle, member, arguments, keywords, seed))
            except CannotCarry as error:
                raise failures.undecided(str(error)) from None
            self._seedings = active.seedings
            answer = self._exchange(self._role if handle == packing.TARGET else member, f"[{params}]")
            if "result" in answer:
                return self._packer.unpacked(answer["result"])
            raise self._error_in(answer["error"])

    def _error_in(self, told: Message) -> BaseException:
        if told["code"] == packing.NOT_CARRIED:
            return failures.undecided(told["message"])
        if told["code"] == packing.NEEDS_NUMPY:
            return failures.cannot_start(f"{self._python}: {self._role} needs numpy there: {told['message']}")
        return _with_its_frames(self._packer.error_in(told), told["data"])

    def _send(self, line: bytes) -> None:
        while self._to_attach:
            self.process.write(self._to_attach.pop())
        self.process.write(line)

    def _serve(self, request: Message) -> None:
        if "id" not in request and request["method"] == "attach":
            number, _ = request["params"]
            self._packer.attached[number] = self.process.read_frame()
        else:
            super()._serve(request)

    def _result_of(self, request: Message) -> str:
        if "id" not in request:
            raise CannotCarry(*request["params"])
        handle, member, arguments, keywords, _ = self._packer.unpacked(request["params"][0])
        return self._packer.packed(self._packer.serve(handle, member, arguments, keywords))

    def _error_for(self, error: BaseException) -> Message:
        return self._packer.error_for(error)


def _with_its_frames(error: BaseException, data: Message) -> BaseException:
    """The other interpreter's frames become real ones, so that they are shown and judged as any others."""
    for file, line, name in reversed(data["frames"]):
        code = compile("here()", file, "eval").replace(co_name=name, co_firstlineno=line)
        frame = eval(code, {"here": sys._getframe, "__name__": Path(file).stem})
        error.__traceback__ = TracebackType(error.__traceback__, frame, -1, line)
    if data["cause"] and (cause := error.__cause__ or error.__context__):
        _with_its_frames(cause, data["cause"])
    return error
