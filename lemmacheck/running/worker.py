"""The process in which claims run. The code under test may print, exit, crash or hang here.

Each request is a line of JSON. It gets any number of lines of news, then one with `answer`, `refusal` or
`fault`. The case in hand goes to a file instead, since it is read only if the process is lost.
"""

import json
import logging
import os
import resource
import signal
import subprocess
import sys
import traceback
from typing import Any, TextIO

from lemmacheck import catalogue
from lemmacheck.engine.assertions import MisusedClaim, Refutation, running
from lemmacheck.engine.checking import check_claim, replay_claim
from lemmacheck.engine.judging import Attempt, Judgement
from lemmacheck.engine.results import Counterexample, Evidence
from lemmacheck.errors import InputError
from lemmacheck.running.endings import ending
from lemmacheck.running.loading import Loaded, load
from lemmacheck.running.plan import Plan


class Channel(logging.Handler):
    """The way to the parent, for news and for log messages."""

    def __init__(self, pipe: TextIO, case_file: int) -> None:
        super().__init__()
        self._pipe, self._case_file = pipe, case_file

    def send(self, **message: Any) -> None:
        print(json.dumps(message), file=self._pipe, flush=True)

    def emit(self, record: logging.LogRecord) -> None:
        self.send(notice=record.getMessage())

    def leave(self, note: str) -> None:
        os.pwrite(self._case_file, f"{note}\n".encode(), 0)


class Watcher:
    """Tells the parent how the claim stands. Given an earlier `crash`, it lets that case shrink."""

    def __init__(self, channel: Channel, crash: Counterexample | None) -> None:
        self._channel, self._crash, self._is_shrinking_crash = channel, crash, False

    def watch(self, attempt: Attempt, so_far: Evidence) -> Judgement:
        if self._crash and attempt.seed == self._crash["seed"]:
            self._is_shrinking_crash = True
            return Judgement("refuted", self._crash)
        if self._is_shrinking_crash:
            return _judge_in_child(attempt)
        self._channel.leave(f"[{json.dumps(so_far)},{attempt.case},{attempt.seed},{attempt.false_alarm}]")
        return attempt.judge()

    def found(self, counterexample: Counterexample) -> None:
        self._channel.send(found=counterexample)

    def gathered(self, evidence: list[Evidence]) -> None:
        self._channel.leave("null")
        self._channel.send(evidence=evidence)


def _judge_in_child(attempt: Attempt) -> Judgement:
    """Asks only whether the case ends its process."""
    if not (child := os.fork()):
        try:
            attempt.judge()
        finally:
            os.kill(os.getpid(), signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGKILL:
        return Judgement()
    return Judgement("refuted", attempt.as_counterexample(Refutation(**ending(status))))


def _answer(request: dict[str, Any], loaded: Loaded, channel: Channel) -> Any:
    if "claim" not in request:
        return loaded.listing()
    claim, watcher = loaded.claims[request["claim"]], Watcher(channel, request.get("crash"))
    try:
        if request.get("stored"):
            return replay_claim(claim, request["stored"], loaded.run, watcher)
        return check_claim(claim, loaded.run, watcher)
    except (Exception, MisusedClaim) as error:
        # Errors inside a check are verdicts. This one lies in the claim or in its generators.
        if claim.id in catalogue.load_claims():
            raise
        kind = "" if isinstance(error, MisusedClaim) else f"{type(error).__name__}: "
        raise InputError(f"the claim {claim.id} cannot run: {kind}{error}") from None
    finally:
        running.implementations = None


def serve(case_file: int, lifeline: int) -> None:
    requests, channel = os.fdopen(os.dup(0)), Channel(os.fdopen(os.dup(1), "w"), case_file)
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    sys.stdout.reconfigure(errors="ignore")  # type: ignore[union-attr]
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A process, since a thread could not run while the code under test holds the interpreter.
    subprocess.Popen(["/bin/sh", "-c", "read closed; kill -KILL 0"], stdin=lifeline)
    logging.getLogger("lemmacheck").addHandler(channel)
    logging.getLogger("lemmacheck").setLevel(logging.INFO)
    loaded = None
    for line in requests:
        request = json.loads(line)
        channel.leave("null")
        try:
            if not loaded or loaded.plan != Plan(**request["plan"]):
                loaded = load(Plan(**request["plan"]))
            channel.send(loaded=True)
            channel.send(answer=_answer(request, loaded, channel))
        except InputError as error:
            channel.send(refusal=str(error))
        except BaseException:
            channel.send(fault=traceback.format_exc())
