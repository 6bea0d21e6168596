"""Carries out requests on the loaded claims, in a worker or in the caller's own process."""

import inspect
import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import Survey, check_claim
from lemmacheck.engine.checking.replay import replay_claim
from lemmacheck.engine.claims import Claim
from lemmacheck.engine.exceptions import CannotStart, MisusedClaim
from lemmacheck.engine.failures import users_line
from lemmacheck.engine.results import ClaimError, Result, make_result
from lemmacheck.engine.state import active
from lemmacheck.engine.tracebacks import describe_error, is_installed, is_ours
from lemmacheck.errors import StartError
from lemmacheck.running.plan import Plan
from lemmacheck.running.requests import CheckClaim, ListClaims, ReplayCase, Request, RunPiece, TearDown
from lemmacheck.running.worker.dependencies import DependencyWatcher
from lemmacheck.running.worker.loading import CallerObjects, LoadedPlan


class RequestRunner:
    def __init__(self, objects: CallerObjects) -> None:
        self._objects = objects
        self._loaded: LoadedPlan | None = None
        self._dependencies: DependencyWatcher | None = None

    def load(self, plan: Plan) -> LoadedPlan:
        """It does nothing twice for the same plan."""
        if plan.records_dependencies and not self._dependencies:
            self._dependencies = DependencyWatcher()
        if not self._loaded or not self._loaded.serves(plan):
            self._loaded = LoadedPlan(plan, self._objects)
            if self._dependencies:
                self._dependencies.end_of_loading()
        os.chdir(plan.directory)  # an earlier claim's code may have left it
        return self._loaded

    def close(self) -> None:
        """Ends the fixtures that pytest tests share."""
        if self._loaded:
            self._loaded.catalogue.close()

    def result(self, request: CheckClaim | ReplayCase, watcher: Watcher) -> Result:
        loaded = self.load(request.plan)
        claim = loaded.claims[request.task.claim["id"]]
        active.check = None
        try:
            result = _run(request, claim, loaded, watcher)
        except CannotStart as error:
            raise StartError(str(error)) from None
        except (Exception, MisusedClaim) as error:
            # Errors inside a check are verdicts. This one lies in the claim or in its generators.
            if claim.checks and all(check.is_built_in for check in claim.checks):
                raise
            result = _written_wrongly(claim, error)
        result["code"] = loaded.code()
        if self._dependencies:
            result["dependencies"] = self._dependencies.so_far()
        return result


class InProcessRunner(RequestRunner):
    """Answers in the place of a pool, for a debugger. A crash or a hang of the code is the caller's own."""

    def __init__(self, objects: CallerObjects, watcher: Watcher) -> None:
        super().__init__(objects)
        self._watcher = watcher

    def ask(self, request: Request) -> Any:
        assert not isinstance(request, RunPiece | TearDown)
        numpy = sys.modules.get("numpy")
        callers_state, callers_numpy_state = random.getstate(), numpy and numpy.random.get_state()
        active.has_terminal = True
        try:
            if isinstance(request, ListClaims):
                return self.load(request.plan).listing()
            with _event_loop_set_aside():
                return self.result(request, self._watcher)
        finally:
            active.has_terminal = False
            random.setstate(callers_state)
            if numpy:
                numpy.random.set_state(callers_numpy_state)


@contextmanager
def _event_loop_set_aside() -> Iterator[None]:
    """A notebook calls us from a running loop, inside which an async check could not start its own.

    That loop is blocked until we return. Reference: "Extending" in the documentation of `asyncio`.
    """
    asyncio = sys.modules.get("asyncio")
    if not asyncio or not (loop := asyncio._get_running_loop()):
        yield
        return
    if task := asyncio.current_task():
        asyncio._leave_task(loop, task)
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio.set_event_loop(loop)  # `asyncio.run` leaves the thread with none
        asyncio._set_running_loop(loop)
        if task:
            asyncio._enter_task(loop, task)


def _run(request: CheckClaim | ReplayCase, claim: Claim, loaded: LoadedPlan, watcher: Watcher) -> Result:
    task = request.task
    run = loaded.config_for(task.plan, claim, every_check=task.every_check)
    run = replace(run, proves=task.plan.proves and not task.turn, turn=task.turn)
    if isinstance(request, ReplayCase):
        replay = partial(replay_claim, claim, request.stored, run, watcher, once=request.once)
        return claim.within(replay, request.stored["check"])
    run = replace(run, remembered=task.remembered, only_remembered=request.only_remembered)
    survey = None
    if task.surveys:
        survey = Survey(task.earlier, is_guided=request.on_crash == "die", first_check=request.first_check)
    return claim.within(partial(check_claim, claim, run, watcher, survey))


def _written_wrongly(claim: Claim, error: BaseException) -> Result:
    """Its place is the user's line that raised the error, or else the check, or else the claim."""
    cause = str(error) if isinstance(error, MisusedClaim) else describe_error(error)
    code = getattr(active.check and inspect.unwrap(active.check), "__code__", None)
    places = [users_line(error), code and (code.co_filename, code.co_firstlineno), claim.written_at]
    mistake = ClaimError(message=cause)
    if place := next((it for it in places if it and not is_ours(it[0]) and not is_installed(it[0])), None):
        mistake["file"], mistake["line"] = place
    return {**make_result(claim.heading(), 0, [], None, cause), "error": mistake}
