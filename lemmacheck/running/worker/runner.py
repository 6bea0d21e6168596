"""The requests that a worker answers, whichever process it lives in."""

import inspect
import os
import random
import sys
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
from lemmacheck.engine.search.saved_corpus import Turn
from lemmacheck.engine.state import active
from lemmacheck.engine.tracebacks import describe_error, is_installed, is_ours
from lemmacheck.errors import StartError
from lemmacheck.running.plan import Plan
from lemmacheck.running.worker.dependencies import InputWatcher
from lemmacheck.running.worker.digests import CodeDigests
from lemmacheck.running.worker.loading import CallerObjects, LoadedPlan


class Answers:
    def __init__(self, given: CallerObjects) -> None:
        self._given, self._digests = given, CodeDigests()
        self._loaded: LoadedPlan | None = None
        self._inputs: InputWatcher | None = None

    def load(self, plan: Plan) -> LoadedPlan:
        if plan.watches_inputs and not self._inputs:
            self._inputs = InputWatcher()
        if not self._loaded or not self._loaded.serves(plan):
            self._loaded = LoadedPlan(plan, self._given, self._digests)
            self._loaded.code()
            if self._inputs:
                self._inputs.end_of_loading()
        os.chdir(plan.directory)  # an earlier claim's code may have left it
        return self._loaded

    def answer(self, plan: Plan, request: dict[str, Any], watcher: Watcher) -> Any:
        """With no `claim`, the listing. Else the result of the claim, or of its `stored` counterexample."""
        loaded = self.load(plan)
        if "claim" not in request:
            return loaded.listing()
        claim = loaded.claims[request["claim"]]
        run = loaded.run(plan, claim, every_check=request.get("every_check", False))
        run = replace(
            run,
            remembered=request.get("remembered", ()),
            only_remembered=request.get("only_remembered", False),
            proves=plan.proves and "turn" not in request,
            turn=Turn(**request["turn"]) if "turn" in request else None,
        )
        active.check = None
        try:
            if stored := request.get("stored"):
                replay = partial(replay_claim, claim, stored, run, watcher, once=request.get("once", False))
                result = claim.within(replay, stored["check"])
            else:
                survey = Survey(**request["survey"]) if "survey" in request else None
                result = claim.within(partial(check_claim, claim, run, watcher, survey))
        except CannotStart as error:
            raise StartError(str(error)) from None
        except (Exception, MisusedClaim) as error:
            # Errors inside a check are verdicts. This one lies in the claim or in its generators.
            if claim.checks and all(check.is_built_in for check in claim.checks):
                raise
            result = _written_wrongly(claim, error)
        result["code"] = loaded.code()
        return {**result, "inputs": self._inputs.inputs()} if self._inputs else result


class InProcess(Answers):
    """Stands where a pool would, for a debugger. A crash or a hang of the code is then the caller's own."""

    def __init__(self, given: CallerObjects, watcher: Watcher) -> None:
        super().__init__(given)
        self._watcher = watcher

    def ask(self, plan: Plan, *, fresh: bool = False, **request: Any) -> Any:
        numpy = sys.modules.get("numpy")
        callers_states = random.getstate(), numpy and numpy.random.get_state()
        active.has_terminal = True
        try:
            return self.answer(plan, request, self._watcher)
        finally:
            active.has_terminal = False
            random.setstate(callers_states[0])
            if numpy:
                numpy.random.set_state(callers_states[1])


def _written_wrongly(claim: Claim, error: BaseException) -> Result:
    """At the user's line that raised it, or else at the check, or at the claim."""
    cause = str(error) if isinstance(error, MisusedClaim) else describe_error(error)
    code = getattr(active.check and inspect.unwrap(active.check), "__code__", None)
    places = [users_line(error), code and (code.co_filename, code.co_firstlineno), claim.written_at]
    mistake = ClaimError(message=cause)
    if place := next((it for it in places if it and not is_ours(it[0]) and not is_installed(it[0])), None):
        mistake["file"], mistake["line"] = place
    return {**make_result(claim.heading(), 0, [], None, cause), "error": mistake}
