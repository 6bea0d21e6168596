"""The process in which claims run. The code under test may print, exit, crash or hang here.

Each request is a line of JSON. It gets any number of lines of news, then one with `answer`, `refusal`,
`not_started`, `skipped` or `fault`. The parent reads the running case from `case_notes.py`.
"""

import faulthandler
import fcntl
import gc
import io
import json
import logging
import os
import resource
import signal
import sys
import traceback
from functools import partial
from typing import Any, NoReturn

from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.exceptions import WantsDebugger
from lemmacheck.engine.results import Counterexample, Evidence
from lemmacheck.engine.state import active
from lemmacheck.errors import InputError, SkippedImport, StartError
from lemmacheck.running.plan import Plan
from lemmacheck.running.worker.case_notes import CaseNotes
from lemmacheck.running.worker.lifeline import end_with_the_parent
from lemmacheck.running.worker.line_coverage import WorkerCoverage
from lemmacheck.running.worker.loading import CallerObjects
from lemmacheck.running.worker.pieces import Helper, Spreader
from lemmacheck.running.worker.runner import Answers
from lemmacheck.running.worker.shared_files import BlackBox


class Channel(logging.Handler):
    """The way to the parent, for news and for log messages."""

    def __init__(self, requests: int, answers: int) -> None:
        super().__init__()
        self.requests, self._answers = os.fdopen(requests), os.fdopen(answers, "w")

    def send(self, **message: Any) -> None:
        self._answers.write(f"{json.dumps(message)}\n")
        self._answers.flush()

    def ask(self, **message: Any) -> Any:
        self.send(**message)
        return json.loads(self.requests.readline())

    def emit(self, record: logging.LogRecord) -> None:
        self.send(notice=record.getMessage())


class Reporter(Watcher):
    """Tells the parent how the claim stands."""

    def __init__(self, channel: Channel, box: BlackBox, notes: CaseNotes, spreader: Spreader | None) -> None:
        self._channel, self._box, self._notes, self._spreader = channel, box, notes, spreader

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        self._note(case, so_far)
        judgement = case.judge(partial(self._spreader.spread, case) if self._spreader else None)
        if judgement.error:
            judgement.output = self._box.output()
        return judgement

    def _note(self, case: CaseRun, so_far: Evidence) -> None:
        self._notes.begin(case.note(), so_far)
        if context := case.case.context:
            context.follow(self._notes.add)
        if not case.is_fast:
            self._box.clear_output()

    def found(self, counterexample: Counterexample) -> None:
        self._channel.send(found=counterexample)

    def surveying(self) -> None:
        self._channel.send(surveying=True)

    def gathered(self, evidence: list[Evidence]) -> None:
        self._notes.end()
        self._channel.send(evidence=evidence)


class CrashReporter(Reporter):
    """Lets a case that ends its process shrink: each case runs in a child, and only its end is asked."""

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        self._note(case, so_far)
        if not (child := os.fork()):
            try:
                case.judge()
            finally:
                os.kill(os.getpid(), signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status == -signal.SIGKILL or not (running_case := self._box.running_case()):
            return Judgement()
        return Judgement("refuted", crash=running_case.counterexample(self._box.crash(status)))


class CarefulReporter(CrashReporter):
    """Lets a run go on past a crash: a case runs here only when a child has survived it."""

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        in_child = super().judge(case, so_far)
        return in_child if in_child.crash else Reporter.judge(self, case, so_far)


class Worker:
    def __init__(self, channel: Channel, box: BlackBox, given: CallerObjects) -> None:
        self._channel, self._box, self._notes = channel, box, CaseNotes(box.case_file)
        self._answers, self._helper, self._coverage = Answers(given), Helper(box), WorkerCoverage()

    def serve(self, request: dict[str, Any]) -> None:
        self._notes.end()
        try:
            self._channel.send(answer=self._answer(Plan(**request["plan"]), request))
        except SkippedImport as error:
            self._channel.send(skipped=str(error))
        except StartError as error:
            self._channel.send(not_started=f"{error}\n{self._box.output()}".strip())
        except InputError as error:
            self._channel.send(refusal=str(error))
        except BaseException:
            self._channel.send(fault=traceback.format_exc())

    def _answer(self, plan: Plan, request: dict[str, Any]) -> Any:
        if not plan.shows_output:
            for stream in (1, 2):
                os.dup2(self._box.output_file, stream)
        self._coverage.start(plan.coverage)
        loaded = self._answers.load(plan)
        if not gc.isenabled():
            gc.freeze()
            gc.enable()
        self._channel.send(loaded=True)
        claim = loaded.claims[request["claim"]] if "claim" in request else None
        if claim and "piece" in request:
            return self._helper.piece(claim, loaded.run(plan, claim, every_check=True), **request["piece"])
        can_share = claim and request.get("can_share")
        spreader = (
            Spreader(claim, self._box, self._channel.send, self._channel.ask) if claim and can_share else None
        )
        reporter = CrashReporter if request.get("shrinks_crash") else Reporter
        reporter = CarefulReporter if request.get("survives_crashes") else reporter
        answer = self._answers.answer(
            plan, request, reporter(self._channel, self._box, self._notes, spreader)
        )
        if plan.coverage is not None:
            self._channel.send(covered=self._coverage.packed())
        return answer


def _no_terminal(*arguments: Any, **keywords: Any) -> NoReturn:
    raise active.strays.note(WantsDebugger())


def serve(
    requests: int, answers: int, lifeline: int, *box_files: int, given: CallerObjects | None = None
) -> None:
    box = BlackBox(*box_files)
    for file in (requests, answers, lifeline, *box):
        os.set_inheritable(file, False)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    fcntl.fcntl(box.output_file, fcntl.F_SETFL, os.O_APPEND)
    # Unbuffered, so that the two streams keep their order and a crash loses nothing.
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(
            io.FileIO(stream, "w", closefd=False), "utf-8", "backslashreplace", write_through=True
        )
        for stream in (1, 2)
    )
    sys.breakpointhook = _no_terminal
    faulthandler.enable(box.stack_file, all_threads=False)
    faulthandler.register(signal.SIGUSR1, box.stack_file, all_threads=False)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    end_with_the_parent(lifeline)
    channel, logger = Channel(requests, answers), logging.getLogger("lemmacheck")
    logger.handlers = [channel]
    logger.setLevel(logging.INFO)
    worker = Worker(channel, box, given or CallerObjects())
    while line := channel.requests.readline():
        worker.serve(json.loads(line))
