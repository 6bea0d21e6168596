"""What a worker has read, for `--changed`. saved/unchanged.py is the parent's side.

Python's audit events (PEP 578) show the files opened and the folders listed. Three things have no event, and
are watched directly: a query about a file (`os.stat`), an import that fails, and an environment variable.
What another process or a server reads cannot be seen at all, so a claim that uses one always runs.

While tests are collected, pytest and its plugins look around and start processes for their own ends. So
during loading, only what they open or fail to find counts, unless the user's code has called them.
"""

import os
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import wraps
from importlib.machinery import EXTENSION_SUFFIXES
from typing import Any, TypedDict

from lemmacheck.engine.tracebacks import is_installed, is_ours
from lemmacheck.running.worker.digests import OUR_LIBRARIES

CACHES = frozenset({"__pycache__", ".lemmacheck", ".hypothesis", ".pytest_cache"})
_READS = frozenset({"open", "sqlite3.connect", "ctypes.dlopen"})
_LISTINGS = frozenset({"os.listdir", "os.scandir"})
_OUT_OF_SIGHT = frozenset(
    {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "os.forkpty"}
    | {"socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"}
)
_EVENTS = _READS | _LISTINGS | _OUT_OF_SIGHT
_ABOUT_THE_MACHINE = ("/proc/", "/sys/", "/dev/null", "/dev/urandom", "/dev/random")


class Dependencies(TypedDict):
    files: list[str]  # also those that it looked for, and did not find
    folders: list[str]  # that it listed
    variables: list[str]
    has_compiled_code: bool  # which may open files without Python
    is_incomplete: bool  # it has used another process, or a connection
    has_grown: bool  # since loading; the next claim then needs a new worker, or it would inherit these


class DependencyWatcher:
    """It watches from its making to the end of the process, since a cache may keep what was read."""

    def __init__(self) -> None:
        self._files: set[str] = set()
        self._folders: set[str] = set()
        self._variables: set[str] = set()
        self._modules: set[str] = set()
        self._when_loaded: set[str | bool] | None = None
        storage = os.environ.get("HYPOTHESIS_STORAGE_DIRECTORY")
        hypothesis_caches = [f"{storage}/unicode_data", f"{storage}/constants"] if storage else []
        self._ignored = (*_ABOUT_THE_MACHINE, *hypothesis_caches)
        self._has_compiled_code = self._is_incomplete = False
        sys.addaudithook(self._on_audit_event)
        sys.meta_path.insert(0, self)
        self._watch_variables()
        for name in ("stat", "lstat", "access"):
            self._watch_file_queries(name)

    def so_far(self) -> Dependencies:
        return Dependencies(
            has_grown=self._users_files() != self._when_loaded,
            files=sorted(self._files),
            folders=sorted(self._folders),
            variables=sorted(self._variables),
            has_compiled_code=self._has_compiled_code,
            is_incomplete=self._is_incomplete,
        )

    def end_of_loading(self) -> None:
        self._when_loaded = self._users_files()

    def _users_files(self) -> set[str | bool]:
        self._add_modules()
        paths = [it for it in self._files | self._folders if not is_installed(it) and not is_ours(it)]
        return {self._is_incomplete, *filter(os.path.exists, paths)}

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> None:
        """As a finder of modules it finds none. It notes where a new file would change this import."""
        stem = name.rpartition(".")[2]
        for folder in sys.path if path is None else path:
            if isinstance(folder, str) and not is_installed(folder) and not is_ours(f"{folder}/"):
                for ending in (".py", "/__init__.py", EXTENSION_SUFFIXES[0]):
                    self._note(self._files, f"{folder or '.'}/{stem}{ending}")

    def _on_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or (event not in _READS and not self._may_be_the_users()):
            return
        caller = str(sys._getframe(1).f_globals.get("__name__"))
        if event in _OUT_OF_SIGHT:
            self._is_incomplete |= event != "os.fork" or not caller.startswith("lemmacheck.")
        elif event in _LISTINGS:
            if not caller.startswith(("importlib.", "_frozen_importlib")):
                self._note(self._folders, "." if arguments[0] is None else arguments[0])
        elif event == "open":
            if not arguments[2] & os.O_WRONLY:
                self._note(self._files, arguments[0])
        elif arguments[0] and not is_installed(name := os.fsdecode(arguments[0])):
            self._has_compiled_code |= event == "ctypes.dlopen" and "/" in name
            self._note(self._files, name.removeprefix("file:").partition("?")[0])

    def _may_be_the_users(self) -> bool:
        if self._when_loaded is not None:
            return True
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
        return any(not is_installed(file) and not is_ours(file) for file in files)

    def _note(self, paths: set[str], path: object) -> None:
        if isinstance(path, str | bytes | os.PathLike):  # and no descriptor
            name = os.fsdecode(path)
            try:
                name = name if name.startswith("/") else f"{os.getcwd()}/{name}"  # noqa: PTH109
            except OSError:
                self._is_incomplete = True
            if CACHES.isdisjoint(name.split("/")) and not name.startswith(self._ignored):
                paths.add(name)

    def _add_modules(self) -> None:
        """Python and our own libraries are known by their versions, which is much quicker."""
        for name in sys.modules.keys() - self._modules:
            self._modules.add(name)
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            package = name.partition(".")[0]
            is_known = package in sys.stdlib_module_names or package in OUR_LIBRARIES
            if isinstance(file, str) and not (is_known and is_installed(file)):
                self._note(self._files, file)
                self._has_compiled_code |= file.endswith(tuple(EXTENSION_SUFFIXES))

    def _watch_variables(self) -> None:
        names, may_be_the_users = self._variables, self._may_be_the_users

        class WatchedEnviron(os._Environ):  # type: ignore[type-arg]
            def __getitem__(self, name: str) -> str:
                if may_be_the_users():
                    names.add(str(name))
                return super().__getitem__(name)  # type: ignore[no-any-return]

        os.environ.__class__ = WatchedEnviron

    def _watch_file_queries(self, name: str) -> None:
        function: Callable[..., Any] = getattr(os, name)

        @wraps(function)
        def watched(path: Any, *arguments: Any, **keywords: Any) -> Any:
            is_found = False
            try:
                answer = function(path, *arguments, **keywords)
                is_found = bool(answer)
                return answer
            finally:
                if not is_found or self._may_be_the_users():
                    self._note(self._files, path)

        for supported in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if function in supported:
                supported.add(watched)
        setattr(os, name, watched)
