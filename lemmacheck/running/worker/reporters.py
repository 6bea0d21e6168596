"""The watchers of a claim in a worker. They keep the parent informed, since any case may be the last."""

import json
import os
import signal
from functools import partial
from typing import TypeVar, cast

from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.results import Counterexample, Evidence
from lemmacheck.processes.messages import Channel
from lemmacheck.running.requests import CheckEnded, Found, Surveying
from lemmacheck.running.worker.pieces import Spreader
from lemmacheck.running.worker.shared_files import SharedFiles

T = TypeVar("T")


def as_in_a_report(data: T) -> T:
    """With JSON's types only, so that the parent need import no class of the user's to read it."""
    return cast(T, json.loads(json.dumps(data)))


class Reporter(Watcher):
    def __init__(self, channel: Channel, files: SharedFiles, spreader: Spreader | None) -> None:
        self._channel, self._files, self._spreader = channel, files, spreader

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        self._note(case, so_far)
        judgement = case.judge(partial(self._spreader.spread, case) if self._spreader else None)
        if judgement.error:
            judgement.output = self._files.output()
        return judgement

    def _note(self, case: CaseRun, so_far: Evidence) -> None:
        self._files.begin_case(case.note(), so_far)
        if context := case.case.context:
            context.follow(self._files.add_to_case)
        if not case.is_fast:
            self._files.clear_output()

    def found(self, counterexample: Counterexample) -> None:
        self._channel.send(Found(as_in_a_report(counterexample)))

    def surveying(self) -> None:
        self._channel.send(Surveying())

    def gathered(self, evidence: list[Evidence]) -> None:
        self._files.end_case()
        self._channel.send(CheckEnded(as_in_a_report(evidence)))


class CrashShrinker(Reporter):
    """Runs each case in a fork, and asks only whether it ends that process."""

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        self._note(case, so_far)
        if not (child := os.fork()):
            try:
                case.judge()
            finally:
                os.kill(os.getpid(), signal.SIGKILL)  # no exit status would do, since the code may use any
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status == -signal.SIGKILL or not (running_case := self._files.running_case()):
            return Judgement()
        return Judgement("refuted", crash=running_case.counterexample(self._files.crash(status)))


class CrashSurvivor(CrashShrinker):
    """Lets a survey go on past a crash: a case runs here only when a fork has survived it."""

    def judge(self, case: CaseRun, so_far: Evidence) -> Judgement:
        in_fork = super().judge(case, so_far)
        return in_fork if in_fork.crash else Reporter.judge(self, case, so_far)
