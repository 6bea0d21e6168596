"""Code in another process, as a callable."""

import os
import shlex
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from lemmacheck.engine.exceptions import CannotStart
from lemmacheck.errors import InputError
from lemmacheck.wire import failures
from lemmacheck.wire.commands import Command, executable
from lemmacheck.wire.failures import ProgramError
from lemmacheck.wire.guest.packing import TARGET
from lemmacheck.wire.json_rpc.connection import NO_SUCH_METHOD, JsonConnection
from lemmacheck.wire.json_rpc.large_integers import ReaderProbe
from lemmacheck.wire.python_connection import PythonConnection, guest_command

C = TypeVar("C", JsonConnection, PythonConnection)


class _Remote(ABC, Generic[C]):
    """One process serves many calls. Another is started if it has ended, and in each fork."""

    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._connection: C | None = None

    @abstractmethod
    def _connect(self) -> C: ...

    def _connected(self) -> C:
        with self._starting:
            if not self._connection or not self._connection.process.is_running:
                self._connection = self._connect()
            return self._connection

    def close(self) -> None:
        """Ends the process, and all that it has started. A later call starts another."""
        if self._connection:
            self._connection.process.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Program(_Remote[JsonConnection]):
    """One method of a program."""

    def __init__(self, command: Command, method: str) -> None:
        super().__init__()
        self._command, self._method, self._reader = command, method, ReaderProbe(command)
        self.is_role = False
        self.files = [word for word in command.words if os.path.isfile(word)] or [command.executable]  # noqa: PTH113

    def _connect(self) -> JsonConnection:
        has_run_before = bool(self._connection and self._connection.has_started)
        return JsonConnection(self._command, self._reader, has_run_before=has_run_before)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        try:
            return self._connected().call(self._method, arguments, keywords)
        except ProgramError as error:
            if error.code == NO_SUCH_METHOD and error.__cause__ is None:  # and it passes on no error of ours
                problem = f"{shlex.join(self._command.words)}: has no method {self._method}: {error}"
                if self.is_role:
                    raise failures.cannot_start(problem) from None
                failures.excuse_with(lambda: CannotStart(problem))  # a check may expect this error
            raise

    def __repr__(self) -> str:
        return f"program({shlex.join(self._command.words)!r}, {self._method!r})"


class PythonTarget(_Remote[PythonConnection]):
    """A target in another interpreter. It is imported at once, so that bad input shows early."""

    def __init__(self, role: str, target: str, python: str, import_from: Sequence[str]) -> None:
        super().__init__()
        self._command = guest_command(python, target, import_from)
        self._role, self._target, self._python = role, target, python
        self.files = self._connected().files

    def _connect(self) -> PythonConnection:
        return PythonConnection(self._command, self._role, self._target, self._python)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._connected().call(TARGET, "__call__", arguments, keywords)


def program(command: str | Path | Sequence[str | Path], method: str) -> Program:
    """A method of a program that speaks JSON-RPC on its standard streams, as a callable.

    The command is split as a shell would, unless it is a list, and no shell runs it. The program starts at
    the first call, in the folder that is current now.
    """
    if isinstance(command, Path):
        command = [command.absolute()]
    try:
        words = shlex.split(command) if isinstance(command, str) else [os.fspath(word) for word in command]
    except (ValueError, TypeError) as error:
        raise InputError(f"the command {command} cannot be split: {error}") from None
    if not words or not words[0] or any("\0" in word for word in words):
        raise InputError(f"{command!r} is no command")
    if not isinstance(method, str):
        raise InputError(f"a program's method is a string, not this {type(method).__name__}")
    return Program(Command(executable(words[0]), words), method)


def remote_code(
    role: str, target: str, python: str | None, import_from: Sequence[str]
) -> Program | PythonTarget:
    """The role's code: the command `target`, or with `python` a target in that interpreter."""
    if python:
        return PythonTarget(role, target, python, import_from)
    served = program(target, role)
    served.is_role = True
    return served
