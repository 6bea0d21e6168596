"""Work that a case starts and may never look at again: threads, futures, child processes and asyncio tasks.

Method: the functions of the standard library that start such work are wrapped, each when its module is first
imported. While a case runs, a wrapper adds a job to the case's list, and another notes that the job's result
was retrieved. So a case that starts nothing costs nothing.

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
class BackgroundJob:
    kind: str  # such as "a thread", for messages
    error: Callable[[], BaseException | None] = lambda: None  # asked only once it is done
    is_done: Callable[[], bool] = lambda: True
    wait: Callable[[float], object] = lambda seconds: None
    function: object = None  # what it runs
    is_daemon: bool = False
    is_retrieved: bool = False  # the code has asked for its result


class JobTracker:
    """Lists the jobs that the running case starts."""

    def __init__(self) -> None:
        self.jobs: dict[object, BackgroundJob] | None = (
            None  # by thread, future or the like; None between cases
        )
        self._pending_hooks = dict(_HOOKS)

    def add(self, handle: object, job: BackgroundJob) -> None:
        if (jobs := self.jobs) is not None:
            jobs[handle] = job

    def retrieve(self, original: Any, handle: object, /, *arguments: Any, **keywords: Any) -> Any:
        """The wrapper of a method by which the code looks at a job's result."""
        if (jobs := self.jobs) and handle in jobs:
            jobs[handle].is_retrieved = True
        return original(handle, *arguments, **keywords)

    def wrap(self, owner: type, name: str, wrapper: Callable[..., Any]) -> None:
        """During a case, `owner.name(...)` becomes `wrapper(original, ...)`."""
        original = getattr(owner, name)

        @wraps(original)
        def method(*arguments: Any, **keywords: Any) -> Any:
            if self.jobs is None:
                return original(*arguments, **keywords)
            return wrapper(original, *arguments, **keywords)

        setattr(owner, name, method)

    def install_hooks(self) -> None:
        """Now in the modules that are loaded, and on import in the others, which would slow every run."""
        for name in self._pending_hooks.keys() & sys.modules.keys():
            self._pending_hooks.pop(name)(self, sys.modules[name])
        if self._pending_hooks and self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        """Python calls this for each import."""
        if not (hook := self._pending_hooks.pop(name, None)):
            return None
        spec: Any = importlib.util.find_spec(name)
        execute = spec.loader.exec_module

        def execute_and_hook(module: Any) -> None:
            del spec.loader.exec_module
            execute(module)
            hook(self, module)

        spec.loader.exec_module = execute_and_hook
        return spec  # type: ignore[no-any-return]


def _hook_threads(tracker: JobTracker, module: Any) -> None:
    def start(original: Any, thread: threading.Thread) -> None:
        function = getattr(thread, "function", None) or getattr(thread, "_target", None)  # a Timer's, or any
        original(thread)
        # An executor's threads stay, idle, for as long as it does. Its futures are watched instead.
        if not str(getattr(function or thread, "__module__", "")).startswith("concurrent."):
            job = BackgroundJob("a thread", function=function, wait=thread.join, is_daemon=thread.daemon)
            job.is_done = lambda: not thread.is_alive()
            tracker.add(thread, job)

    tracker.wrap(module.Thread, "start", start)


def _hook_futures(tracker: JobTracker, module: Any) -> None:
    tracker.wrap(module.Future, "result", tracker.retrieve)
    tracker.wrap(module.Future, "exception", tracker.retrieve)


def _hook_executor(class_name: str, tracker: JobTracker, module: Any) -> None:
    def submit(original: Any, executor: Any, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        from concurrent.futures import wait

        future = original(executor, function, *arguments, **keywords)

        def error() -> BaseException | None:
            return None if future.cancelled() else future.exception()

        tracker.add(future, BackgroundJob("a future", error, future.done, partial(wait, [future]), function))
        return future

    tracker.wrap(getattr(module, class_name), "submit", submit)


def _hook_pools(tracker: JobTracker, module: Any) -> None:
    def start(original: Any, pool: Any, /, *arguments: Any, **keywords: Any) -> Any:
        result = original(pool, *arguments, **keywords)
        job = BackgroundJob("a task of a pool", partial(error_of, result), result.ready, result.wait)
        job.is_retrieved = result._error_callback is not None
        tracker.add(result, job)
        return result

    def error_of(result: Any) -> BaseException | None:
        return None if result.successful() else result._value

    def iterate(original: Any, results: Any, pool: Any) -> None:
        def error() -> BaseException | None:
            return next((value for is_success, value in list(results._items) if not is_success), None)

        original(results, pool)
        tracker.add(results, BackgroundJob("a task of a pool", error))

    for name in ("apply_async", "map_async", "starmap_async"):
        tracker.wrap(module.Pool, name, start)
    for name in ("get", "successful"):
        tracker.wrap(module.ApplyResult, name, tracker.retrieve)
    tracker.wrap(module.IMapIterator, "__init__", iterate)
    tracker.wrap(module.IMapIterator, "__next__", tracker.retrieve)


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


def _hook_processes(tracker: JobTracker, module: Any) -> None:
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

        tracker.add(
            process, BackgroundJob("a child process", error, is_done, reader.poll, function, process.daemon)
        )

    tracker.wrap(module.BaseProcess, "start", start)
    exit_code = module.BaseProcess.exitcode.fget
    module.BaseProcess.exitcode = property(partial(tracker.retrieve, exit_code))


def _hook_asyncio(tracker: JobTracker, module: Any) -> None:
    def start(original: Any, loop: Any, /, *arguments: Any, **keywords: Any) -> Any:
        task = original(loop, *arguments, **keywords)

        def error() -> BaseException | None:
            # asyncio's own flag for "nobody has retrieved the exception"
            is_unread = task.done() and task._log_traceback and not loop.get_exception_handler()
            return task.exception() if is_unread else None

        tracker.add(task, BackgroundJob("an asyncio task", error))
        return task

    def log_error(original: Any, loop: Any, context: dict[str, Any]) -> None:
        """It hears of callbacks that raise, and of other futures that are dropped unread."""
        if isinstance(error := context.get("exception"), AssertionError):
            tracker.add(error, BackgroundJob("a callback", lambda: error))
        original(loop, context)

    tracker.wrap(module.BaseEventLoop, "create_task", start)
    tracker.wrap(module.BaseEventLoop, "run_in_executor", start)
    tracker.wrap(module.BaseEventLoop, "default_exception_handler", log_error)


_HOOKS: dict[str, Callable[[JobTracker, Any], None]] = {
    "threading": _hook_threads,
    "concurrent.futures._base": _hook_futures,
    "concurrent.futures.thread": partial(_hook_executor, "ThreadPoolExecutor"),
    "concurrent.futures.process": partial(_hook_executor, "ProcessPoolExecutor"),
    "multiprocessing.pool": _hook_pools,
    "multiprocessing.process": _hook_processes,
    "asyncio.base_events": _hook_asyncio,
}
