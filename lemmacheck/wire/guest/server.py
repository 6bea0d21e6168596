"""The guest's main loop: it imports the target, and then serves calls. Any of its threads may call back."""

from __future__ import annotations

import faulthandler
import itertools
import json
import os
import random
import sys
import sysconfig
import threading
from collections import deque
from pathlib import Path
from typing import Any, NoReturn

from ...errors import InputError  # noqa: TID252
from ...importing import import_target, make_importable  # noqa: TID252
from . import errors, frames
from .packing import TARGET, Packer
from .proxies import carry_out
from .values import CannotCarry, NeedsNumpy


class _Guest:
    def __init__(self) -> None:
        # The messages get streams of their own, so that the code may print and read as it likes.
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.packer, self._process = Packer(self._call), os.getpid()
        self._calls = itertools.count(1)
        self._answers: dict[int, tuple[int, bytes]] = {}  # the kind and content of each, by its call
        self._writing, self._reading, self._news = threading.Lock(), threading.Lock(), threading.Condition()
        self._threads_waiting = 0
        self._thread_errors: deque[BaseException] = deque(maxlen=1)
        threading.excepthook = self._note_thread_error

    def write(self, content: bytes) -> None:
        with self._writing:
            self._output.write(content)
            self._output.flush()

    def give_up(self, reason: str) -> NoReturn:
        """The case is undecided, whatever the code does next."""
        self.write(frames.message(frames.GIVE_UP, 0, reason.encode()))
        raise CannotCarry(reason)

    def _note_thread_error(self, event: Any) -> None:
        if not isinstance(event.exc_value, SystemExit):
            self._thread_errors.append(event.exc_value)

    def _call(self, handle: int, member: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if os.getpid() != self._process:
            self.give_up("a child process cannot call a function of another interpreter")
        call, packed = next(self._calls), self.packer.pack((handle, member, arguments, keywords, None))
        self.write(frames.message(frames.CALL, call, packed))
        kind, content = self.serve_until(call)
        if kind == frames.ERROR:
            raise errors.rebuild(self.packer.unpack(content))
        return self.packer.unpack(content)

    def serve_until(self, call: int) -> tuple[int, bytes]:
        """Of the threads that wait for answers, one reads. It keeps the others' answers for them."""
        while call not in self._answers:
            if not self._reading.acquire(False):
                self._wait_for_the_reader(call)
                continue
            try:
                request = None if call in self._answers else self._read()
            finally:
                self._reading.release()
                if self._threads_waiting:
                    with self._news:
                        self._news.notify_all()
            if request:
                self._serve(*request)
        return self._answers.pop(call)

    def _wait_for_the_reader(self, call: int) -> None:
        with self._news:
            self._threads_waiting += 1
            if self._reading.locked() and call not in self._answers:
                self._news.wait()
            self._threads_waiting -= 1

    def _read(self) -> tuple[int, bytes] | None:
        """The number and content of the next message, if it is a call."""
        if not (start := self._input.read(frames.START.size)):
            os._exit(0)
        length, kind, call = frames.START.unpack(start)
        content = self._input.read(length - frames.HEADER.size)
        if kind == frames.CALL:
            return call, content
        self._answers[call] = kind, content
        return None

    def _serve(self, call: int, content: bytes) -> None:
        try:
            answer = frames.message(frames.RESULT, call, self.packer.pack(self._result(content)))
        except BaseException as error:
            self._thread_errors.clear()
            answer = frames.message(frames.ERROR, call, self.packer.pack(errors.describe(error)))
            if isinstance(error, (CannotCarry, NeedsNumpy)):
                kind = frames.GIVE_UP if isinstance(error, CannotCarry) else frames.NEEDS_NUMPY
                answer = frames.message(kind, 0, str(error).encode()) + answer
        if os.getpid() != self._process:  # a fork of the code's has returned too
            os._exit(0)
        self.write(answer)

    def _result(self, content: bytes) -> Any:
        handle, member, arguments, keywords, seed = self.packer.unpack(content)
        if seed is not None:  # as in process, a case gets the same global random numbers on a replay
            random.seed(seed)
            if "numpy" in sys.modules:
                sys.modules["numpy"].random.seed(seed % 2**32)
        result = carry_out(self.packer.lent[handle], member, arguments, keywords)
        if self._thread_errors:
            raise self._thread_errors.pop()
        return result


def main(target: str, *folders: str) -> None:
    guest = _Guest()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    faulthandler.enable(all_threads=False)
    sys.argv, sys.breakpointhook = sys.argv[:1], lambda *_, **__: guest.give_up("it calls breakpoint()")
    greeting: dict[str, Any]
    try:
        for folder in folders:
            make_importable(Path(folder))
        guest.packer.lent[TARGET] = import_target(target)
        greeting = {"files": _users_files(target)}
    except InputError as error:
        greeting = {"refusal": str(error)}
    guest.write(b"\n" + frames.GREETING + json.dumps(greeting).encode() + b"}\n")
    guest.serve_until(0)  # no call has that number


def _users_files(target: str) -> list[str]:
    """Those that are loaded and not installed, and the target's own in any case."""
    not_the_users = (sysconfig.get_path("stdlib"), f"{Path(__file__).parents[2]}/")
    home, files = target.rpartition(":")[0], []
    for name, module in list(sys.modules.items()):
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str):
            is_installed = (
                file.startswith(not_the_users) or "/site-packages/" in file or "/dist-packages/" in file
            )
            if not is_installed or name == home or file == os.path.realpath(home):
                files.append(file)
    return files
