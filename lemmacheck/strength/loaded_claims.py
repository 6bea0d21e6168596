"""Loads the claims, and with them the user's code, and runs a claim or a part of it in this process."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias, cast

from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim
from lemmacheck.engine.claims import Check, Claim
from lemmacheck.engine.results import Counterexample, Result, StoredCase, make_result
from lemmacheck.errors import InputError
from lemmacheck.running.options.selection import runs_every_check
from lemmacheck.running.plan import Plan
from lemmacheck.running.worker.loading import CallerObjects, LoadedPlan

Part: TypeAlias = Literal[
    "kept",  # only some given cases that its searches once drew
    "undrawn",  # all but what its searches draw: listed cases, examples, proofs and promises
    "whole",  # all of it, as under `check`
]


class StopClaim(BaseException):
    """A watcher raises it to end the run of a claim. The message says why."""


class LoadedClaims:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._loaded = plan, LoadedPlan(plan, CallerObjects())
        self.listed = {claim["heading"]["id"]: claim for claim in self._loaded.listing()["claims"]}

    def run(self, claim_id: str, watcher: Watcher, part: Part, kept: Sequence[StoredCase] = ()) -> Result:
        claim, run = self._prepare(claim_id)
        if part == "kept":
            run = replace(run, remembered=cast(Sequence[Counterexample], kept), only_remembered=True)

        def run_checks() -> Result:
            checks = claim.checks
            if part == "undrawn":
                claim.checks = [it.replace(draws=(0, 0, 0)) if it.kind.is_guided else it for it in checks]
            try:
                return check_claim(claim, run, watcher)
            finally:
                claim.checks = checks

        return claim.within(run_checks)

    def for_each_check(self, claim_id: str, visit: Callable[[Check], None]) -> None:
        """With its roles filled and its fixtures set up."""
        claim, run = self._prepare(claim_id)

        def visit_all() -> Result:
            for check, _ in run.checks(claim):
                with run.activate(check):
                    visit(check)
            return make_result(claim.heading(), 0, [], None)

        claim.within(visit_all)

    def close(self) -> str:
        """Tears down the fixtures that pytest tests share. Returns the error, if that fails."""
        try:
            self._loaded.catalogue.close()
        except InputError as error:
            return str(error)
        return ""

    def _prepare(self, claim_id: str) -> tuple[Claim, RunConfig]:
        os.chdir(self._plan.directory)  # an earlier claim's code may have left it
        claim = self._loaded.claims[claim_id]
        return claim, self._loaded.config_for(
            self._plan, claim, every_check=runs_every_check(self.listed[claim_id])
        )
