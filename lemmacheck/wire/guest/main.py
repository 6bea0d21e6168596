"""What runs in the other interpreter of `--python`: `guest.py TARGET FOLDER...` serves the target.

It needs only the standard library of Python 3.8. Messages are JSON-RPC, with the values packed in one string.
"""

# ruff: noqa: PTH100, PTH118, PTH119, PTH120, PTH123 - importing pathlib would slow each restart
from __future__ import annotations

import faulthandler
import importlib
import importlib.util
import itertools
import json
import os
import random
import sys
import sysconfig
import threading
import traceback
import types
from collections import deque
from functools import reduce
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING or __package__:
    from lemmacheck.wire.guest import packing
else:  # under a name that no module of the user's has
    _spec = importlib.util.spec_from_file_location(
        "lemmacheck_packing", os.path.join(os.path.dirname(__file__), "packing.py")
    )
    packing = sys.modules[_spec.name] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(packing)

GREETING = '{"jsonrpc": "2.0", "method": "ready"'


class _Guest:
    def __init__(self) -> None:
        # The messages get streams of their own, so that the code may print and read as it likes.
        self._input, self._output = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.packer, self._process = packing.Packer(self._call, self._write), os.getpid()
        self._calls = itertools.count(1)
        self._answers: dict[int, dict[str, Any]] = {}
        self._writing, self._reading, self._news = threading.Lock(), threading.Lock(), threading.Condition()
        self._waiting = 0
        self._thread_errors: deque[BaseException] = deque(maxlen=1)
        threading.excepthook = self._note_thread_error

    def _note_thread_error(self, event: Any) -> None:
        if not isinstance(event.exc_value, SystemExit):
            self._thread_errors.append(event.exc_value)

    def send(self, text: str) -> None:
        self._write(f"{text}\n".encode())

    def _write(self, content: bytes) -> None:
        with self._writing:
            self._output.write(content)
            self._output.flush()

    def _call(self, handle: int, member: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if os.getpid() != self._process:
            self.give_up("a child process cannot call a function of another interpreter")
        number, params = next(self._calls), self.packer.packed((handle, member, arguments, keywords, None))
        self.send(f'{{"jsonrpc": "2.0", "id": {number}, "method": "{member}", "params": [{params}]}}')
        answer = self.serve_until(number)
        if "result" in answer:
            return self.packer.unpacked(answer["result"])
        raise self.packer.error_in(answer["error"])

    def give_up(self, reason: str) -> NoReturn:
        """The case is undecided, whatever the code does next."""
        self.send(json.dumps({"jsonrpc": "2.0", "method": "give up", "params": [reason]}))
        raise packing.CannotCarry(reason)

    def serve_until(self, call: int | None) -> dict[str, Any]:
        """Of the threads that wait for answers, one reads. It keeps the others' answers for them."""
        while call not in self._answers:
            if not self._reading.acquire(False):
                self._wait_for_the_reader(call)
                continue
            try:
                message = None if call in self._answers else self._read()
            finally:
                self._reading.release()
                if self._waiting:
                    with self._news:
                        self._news.notify_all()
            if message:
                self._serve(message)
        return self._answers.pop(call)

    def _wait_for_the_reader(self, call: int | None) -> None:
        with self._news:
            self._waiting += 1
            if self._reading.locked() and call not in self._answers:
                self._news.wait()
            self._waiting -= 1

    def _read(self) -> dict[str, Any] | None:
        """The next message, if it is a request."""
        if not (line := self._input.readline()):
            os._exit(0)
        message: dict[str, Any] = _parse(line.decode())[0]
        if "id" not in message:
            number, size = message["params"]
            self.packer.attached[number] = self._input.read(8 + size)[8:]
        elif "method" in message:
            return message
        else:
            self._answers[message["id"]] = message
        return None

    def _serve(self, request: dict[str, Any]) -> None:
        try:
            handle, member, arguments, keywords, seed = self.packer.unpacked(request["params"][0])
            if seed is not None:  # as in process, a case gets the same global random numbers on a replay
                random.seed(seed)
                if "numpy" in sys.modules:
                    sys.modules["numpy"].random.seed(seed % 2**32)
            result = self.packer.serve(handle, member, arguments, keywords)
            if self._thread_errors:
                raise self._thread_errors.pop()
            outcome = f'"result": {self.packer.packed(result)}'
        except BaseException as error:
            self._thread_errors.clear()
            outcome = f'"error": {json.dumps(self.packer.error_for(error))}'
        if os.getpid() != self._process:  # a fork of the code's has returned too
            os._exit(0)
        self.send(f'{{"jsonrpc": "2.0", "id": {request["id"]}, {outcome}}}')


_parse = json.JSONDecoder().raw_decode


def _imported(home: str, folders: list[str]) -> types.ModuleType:
    file = os.path.abspath(home) if home.endswith(".py") else None
    # The user's folders come before all others but the standard library's, as they do in process.
    sys.path[:] = [path for path in sys.path if path != os.path.dirname(os.path.realpath(__file__))]
    standard = sysconfig.get_path("stdlib")
    after = max(
        (at for at, path in enumerate(sys.path, 1) if path in (standard, f"{standard}/lib-dynload")),
        default=0,
    )
    sys.path[after:after] = map(os.path.abspath, [*([os.path.dirname(file)] if file else []), ".", *folders])
    if not file:
        return importlib.import_module(home)
    name = os.path.basename(file)[: -len(".py")]
    found = importlib.util.find_spec(name) if name.isidentifier() and name not in sys.modules else None
    module = types.ModuleType(name if found and found.origin == file else "lemmacheck_user")
    sys.modules[module.__name__], module.__file__ = module, file
    with open(file, "rb") as source:
        code = compile(source.read(), file, "exec", dont_inherit=True)
    exec(code, vars(module))
    return module


def _greeting(guest: _Guest, target: str, folders: list[str]) -> dict[str, Any]:
    home, _, name = target.rpartition(":")
    if not home or not name:
        return {"refusal": f"{target}: a target is module:name or file.py:name"}
    try:
        module = _imported(home, folders)
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f"{frame.lineno}:" for frame in frames if frame.filename == os.path.abspath(home)]
        return {
            "refusal": f"{home}:{''.join(lines[-1:])} cannot be imported: {type(error).__name__}: {error}"
        }
    try:
        guest.packer.lent[packing.TARGET] = reduce(getattr, name.split("."), module)
    except AttributeError:
        return {"refusal": f"{home}: has nothing named {name}"}
    if not callable(guest.packer.lent[packing.TARGET]):
        return {"refusal": f"{home}: {name} is not callable"}
    installed = (sysconfig.get_path("stdlib"), __file__, packing.__file__)
    files = [getattr(it, "__dict__", {}).get("__file__") for it in list(sys.modules.values())]
    own = [file for file in files if isinstance(file, str) and not file.startswith(installed)]
    own = [file for file in own if "/site-packages/" not in file and "/dist-packages/" not in file]
    return {"files": [*own, *filter(None, [getattr(module, "__file__", None)])]}


def _main(target: str, *folders: str) -> None:
    guest = _Guest()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    faulthandler.enable(all_threads=False)
    sys.argv, sys.breakpointhook = sys.argv[:1], lambda *_, **__: guest.give_up("it calls breakpoint()")
    guest.send(f'\n{GREETING}, "params": {json.dumps(_greeting(guest, target, list(folders)))}}}')
    guest.serve_until(None)


if __name__ == "__main__":
    _main(*sys.argv[1:])
