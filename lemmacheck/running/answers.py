"""The requests that a worker answers, whichever process it lives in."""

import os
import random
from functools import partial
from typing import Any

import numpy as np

from lemmacheck.engine.check_run import Watcher
from lemmacheck.engine.claim_run import Survey, check_claim, replay_claim
from lemmacheck.engine.claims import Claim
from lemmacheck.engine.signals import CannotStart, MisusedClaim
from lemmacheck.engine.state import running
from lemmacheck.engine.tracebacks import is_ours, raised_where
from lemmacheck.errors import InputError, StartError
from lemmacheck.running.digests import CodeDigests
from lemmacheck.running.inputs import InputWatcher
from lemmacheck.running.loading import Given, Loaded
from lemmacheck.running.plan import Plan


class Answers:
    def __init__(self, given: Given) -> None:
        self._given, self._digests = given, CodeDigests()
        self._loaded: Loaded | None = None
        self._inputs: InputWatcher | None = None

    def load(self, plan: Plan) -> Loaded:
        if plan.watches_inputs and not self._inputs:
            self._inputs = InputWatcher()
        if not self._loaded or not self._loaded.serves(plan):
            self._loaded = Loaded(plan, self._given, self._digests)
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
            if _is_built_in(claim):
                raise
            cause = str(error) if isinstance(error, MisusedClaim) else raised_where(error)
            raise InputError(f"the claim {claim.id} cannot run: {cause}") from None
        result["code"] = loaded.code()
        return {**result, "inputs": self._inputs.inputs()} if self._inputs else result


class InProcess(Answers):
    """Stands where a pool would, for a debugger. A crash or a hang of the code is then the caller's own."""

    def __init__(self, given: Given, watcher: Watcher) -> None:
        super().__init__(given)
        self._watcher = watcher

    def ask(self, plan: Plan, *, fresh: bool = False, **request: Any) -> Any:
        callers_coins = random.getstate(), np.random.get_state()
        running.has_terminal = True
        try:
            return self.answer(plan, request, self._watcher)
        finally:
            running.has_terminal = False
            random.setstate(callers_coins[0])
            np.random.set_state(callers_coins[1])


def _is_built_in(claim: Claim) -> bool:
    files = [getattr(check.function, "__code__", None) for check in claim.checks]
    return bool(files) and all(code and is_ours(code.co_filename) for code in files)
