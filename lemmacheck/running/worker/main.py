"""A worker's main loop. The code under test may print, exit, crash or hang here."""

import faulthandler
import fcntl
import gc
import io
import logging
import os
import signal
import sys
from typing import Any, NoReturn

from lemmacheck.engine.exceptions import WantsDebugger
from lemmacheck.engine.instrument import freeze_heap
from lemmacheck.engine.state import active
from lemmacheck.errors import StartError
from lemmacheck.processes.messages import Channel, portable_error
from lemmacheck.running.requests import (
    CheckClaim,
    ListClaims,
    Loaded,
    Notice,
    Reply,
    Request,
    RunPiece,
    Started,
    TearDown,
)
from lemmacheck.running.worker.line_coverage import WorkerCoverage
from lemmacheck.running.worker.loading import CallerObjects
from lemmacheck.running.worker.pieces import Helper, Spreader
from lemmacheck.running.worker.reporters import CrashShrinker, CrashSurvivor, Reporter, as_in_a_report
from lemmacheck.running.worker.runner import RequestRunner
from lemmacheck.running.worker.shared_files import SharedFiles

_REPORTERS = {"die": Reporter, "shrink": CrashShrinker, "survive": CrashSurvivor}


def serve(channel: Channel, *descriptors: int, objects: CallerObjects | None = None) -> None:
    """Answers requests until the parent ends this process."""
    files = SharedFiles(*descriptors)
    _set_up_process(channel, files)
    worker = _Worker(channel, files, objects or CallerObjects())
    channel.send(Started(os.getpid()))
    while True:
        channel.send(worker.reply(channel.receive()))


def _set_up_process(channel: Channel, files: SharedFiles) -> None:
    for file in files.descriptors:
        os.set_inheritable(file, False)
    fcntl.fcntl(files.output_file, fcntl.F_SETFL, os.O_APPEND)
    sys.stdout, sys.stderr = _unbuffered(1), _unbuffered(2)
    sys.breakpointhook = _no_terminal
    faulthandler.enable(files.stack_file, all_threads=False)
    faulthandler.register(signal.SIGUSR1, files.stack_file, all_threads=False, chain=True)
    logger = logging.getLogger("lemmacheck")
    logger.handlers = [_NoticeSender(channel)]
    logger.setLevel(logging.INFO)


def _unbuffered(stream: int) -> io.TextIOWrapper:
    """So that the two streams keep their order, and a crash loses nothing."""
    file = io.FileIO(stream, "w", closefd=False)
    return io.TextIOWrapper(file, "utf-8", "backslashreplace", write_through=True)


def _no_terminal(*arguments: Any, **keywords: Any) -> NoReturn:
    raise active.strays.note(WantsDebugger())


class _NoticeSender(logging.Handler):
    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self._channel = channel

    def emit(self, record: logging.LogRecord) -> None:
        self._channel.send(Notice(record.getMessage()))


class _Worker:
    def __init__(self, channel: Channel, files: SharedFiles, objects: CallerObjects) -> None:
        self._channel, self._files = channel, files
        self._runner, self._helper, self._coverage = RequestRunner(objects), Helper(files), WorkerCoverage()

    def reply(self, request: Request) -> Reply | Exception:
        self._files.end_case()
        try:
            return Reply(self._answer(request), self._coverage.lines_covered())
        except StartError as error:
            return StartError(f"{error}\n{self._files.output()}".strip())
        except BaseException as error:
            return portable_error(error)

    def _answer(self, request: Request) -> Any:
        plan = request.plan
        if not plan.shows_output:
            for stream in (1, 2):
                os.dup2(self._files.output_file, stream)
        if isinstance(request, TearDown):
            self._runner.close()
            return None
        self._coverage.start(plan.coverage)
        loaded = self._runner.load(plan)
        if not gc.isenabled():  # a worker starts with the collector off
            freeze_heap()  # what is loaded stays, so no collection need look at it
            gc.enable()
        self._channel.send(Loaded())
        if isinstance(request, ListClaims):
            return as_in_a_report(loaded.listing())
        claim = loaded.claims[request.task.claim["id"]]
        if isinstance(request, RunPiece):
            return self._helper.run(claim, loaded.config_for(plan, claim, every_check=True), request)
        spreader = Spreader(claim, self._files, self._channel) if request.can_share else None
        reporter = _REPORTERS[request.on_crash] if isinstance(request, CheckClaim) else Reporter
        return as_in_a_report(self._runner.result(request, reporter(self._channel, self._files, spreader)))
