"""Work that a case starts and may never look at again: threads, futures, child processes and asyncio tasks.

Method: the functions of the standard library that start such work are wrapped, each when its module is first
imported. While a case runs, a wrapper adds a `Job` to the case's list, and another notes that the job's
result was retrieved. So a case that starts nothing costs nothing.

Limits: it does not see `subprocess`, `_thread`, or event loops other than asyncio's own.
"""

import importlib.util
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, wraps
from importlib.machinery import ModuleSpec
from typing import Any

from lemmacheck.engine.exceptions import Refutation

_CHARACTERS_KEPT = 1000


@dataclass
class Job:
    kind: str  # such as "a thread", for messages
    function: object  # what it runs
    wait: Callable[[float], object]  # for at most so many seconds
    is_done: Callable[[], bool]
    error: Callable[[], BaseException | None] = lambda: None  # asked only once it is done
    is_daemon: bool = False
    is_retrieved: bool = False


class Background:
    def __init__(self) -> None:
        self.jobs: dict[object, Job] | None = None  # by thread, future or the like; None between cases

    def add(self, handle: object, job: Job) -> None:
        if (jobs := self.jobs) is not None:
            jobs[handle] = job

    def mark_retrieved(self, handle: object) -> None:
        if (jobs := self.jobs) and handle in jobs:
            jobs[handle].is_retrieved = True


background = Background()


def _wrap(owner: type, name: str, wrapper: Callable[..., Any]) -> None:
    """During a case, `owner.name(...)` becomes `wrapper(original, ...)`."""
    original = getattr(owner, name)

    @wraps(original)
    def method(*arguments: Any, **keywords: Any) -> Any:
        if background.jobs is None:
            return original(*arguments, **keywords)
        return wrapper(original, *arguments, **keywords)

    setattr(owner, name, method)


def _retrieve(original: Any, handle: object, /, *arguments: Any, **keywords: Any) -> Any:
    background.mark_retrieved(handle)
    return original(handle, *arguments, **keywords)


def _hook_threads(module: Any) -> None:
    def start(original: Any, thread: threading.Thread) -> None:
        function = getattr(thread, "function", None) or getattr(thread, "_target", None)  # a Timer's, or any
        original(thread)
        # An executor's threads stay, idle, for as long as it does. Its futures are watched instead.
        if not str(getattr(function or thread, "__module__", "")).startswith("concurrent."):
            job = Job("a thread", function, thread.join, lambda: not thread.is_alive())
            job.is_daemon = thread.daemon
            background.add(thread, job)

    _wrap(module.Thread, "start", start)


def _hook_futures(module: Any) -> None:
    _wrap(module.Future, "result", _retrieve)
    _wrap(module.Future, "exception", _retrieve)


def _submit(original: Any, executor: Any, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    from concurrent.futures import wait

    future = original(executor, function, *arguments, **keywords)

    def error() -> BaseException | None:
        return None if future.cancelled() else future.exception()

    background.add(future, Job("a future", function, partial(wait, [future]), future.done, error))
    return future


def _hook_pools(module: Any) -> None:
    def start(original: Any, pool: Any, /, *arguments: Any, **keywords: Any) -> Any:
        result = original(pool, *arguments, **keywords)
        job = Job("a task of a pool", None, result.wait, result.ready, partial(error_of, result))
        job.is_retrieved = result._error_callback is not None
        background.add(result, job)
        return result

    def error_of(result: Any) -> BaseException | None:
        return None if result.successful() else result._value

    def iterate(original: Any, results: Any, pool: Any) -> None:
        def error() -> BaseException | None:
            return next((value for is_success, value in list(results._items) if not is_success), None)

        original(results, pool)
        background.add(results, Job("a task of a pool", None, lambda _: None, lambda: True, error))

    for name in ("apply_async", "map_async", "starmap_async"):
        _wrap(module.Pool, name, start)
    for name in ("get", "successful"):
        _wrap(module.ApplyResult, name, _retrieve)
    _wrap(module.IMapIterator, "__init__", iterate)
    _wrap(module.IMapIterator, "__next__", _retrieve)


class ChildFailed(Refutation):
    """The error of a child process, as text."""

    def __init__(self, text: str, is_assertion: bool) -> None:
        super().__init__(f"in a child process: {text}")
        self.is_assertion = is_assertion


def _run_and_report(run: Callable[[], None], pipe: Any) -> None:
    """Runs in the child, however that was started."""
    try:
        run()
    except (Exception, Refutation) as error:
        text = "".join(traceback.format_exception_only(error)).strip()
        pipe.send((text[:_CHARACTERS_KEPT], isinstance(error, AssertionError | Refutation)))
        raise


def _hook_processes(module: Any) -> None:
    def start(original: Any, process: Any) -> None:
        from multiprocessing import Pipe

        function = getattr(process, "_target", None)
        if str(getattr(function, "__module__", "")).startswith(("concurrent.", "multiprocessing.")):
            original(process)  # a pool's worker, whose tasks are watched instead
            return
        reader, writer = Pipe(duplex=False)
        process.run = partial(_run_and_report, process.run, writer)
        try:
            original(process)
        finally:
            del process.run
            writer.close()

        def is_done() -> bool:
            return bool(reader.poll() or process._closed or not process.is_alive())

        def error() -> BaseException | None:
            with reader, suppress(EOFError):
                return ChildFailed(*reader.recv()) if reader.poll() else None
            return None

        background.add(process, Job("a child process", function, reader.poll, is_done, error, process.daemon))

    _wrap(module.BaseProcess, "start", start)
    exit_code = module.BaseProcess.exitcode.fget
    module.BaseProcess.exitcode = property(partial(_retrieve, exit_code))


def _hook_asyncio(module: Any) -> None:
    def start(original: Any, loop: Any, /, *arguments: Any, **keywords: Any) -> Any:
        task = original(loop, *arguments, **keywords)

        def error() -> BaseException | None:
            # asyncio's own flag for "nobody has retrieved the exception"
            is_unread = task.done() and task._log_traceback and not loop.get_exception_handler()
            return task.exception() if is_unread else None

        background.add(task, Job("an asyncio task", None, lambda _: None, lambda: True, error))
        return task

    def log_error(original: Any, loop: Any, context: dict[str, Any]) -> None:
        """It hears of callbacks that raise, and of other futures that are dropped unread."""
        if isinstance(error := context.get("exception"), AssertionError):
            background.add(error, Job("a callback", None, lambda _: None, lambda: True, lambda: error))
        original(loop, context)

    _wrap(module.BaseEventLoop, "create_task", start)
    _wrap(module.BaseEventLoop, "run_in_executor", start)
    _wrap(module.BaseEventLoop, "default_exception_handler", log_error)


_pending_hooks: dict[str, Callable[[Any], None]] = {
    "threading": _hook_threads,
    "concurrent.futures._base": _hook_futures,
    "concurrent.futures.thread": lambda module: _wrap(module.ThreadPoolExecutor, "submit", _submit),
    "concurrent.futures.process": lambda module: _wrap(module.ProcessPoolExecutor, "submit", _submit),
    "multiprocessing.pool": _hook_pools,
    "multiprocessing.process": _hook_processes,
    "asyncio.base_events": _hook_asyncio,
}


class _HookOnImport:
    """Importing all those modules at the start would slow every run."""

    @staticmethod
    def find_spec(name: str, *_: object) -> ModuleSpec | None:
        if not (hook := _pending_hooks.pop(name, None)):
            return None
        spec: Any = importlib.util.find_spec(name)
        execute = spec.loader.exec_module

        def execute_and_hook(module: Any) -> None:
            del spec.loader.exec_module
            execute(module)
            hook(module)

        spec.loader.exec_module = execute_and_hook
        return spec  # type: ignore[no-any-return]


def install_hooks() -> None:
    for name in [name for name in _pending_hooks if name in sys.modules]:
        _pending_hooks.pop(name)(sys.modules[name])
    if _pending_hooks and _HookOnImport not in sys.meta_path:
        sys.meta_path.insert(0, _HookOnImport)
