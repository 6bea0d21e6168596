"""The claims that a run selects, and what they do on the code as it is."""

import os
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, cast

from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim
from lemmacheck.engine.claims import Check, Claim
from lemmacheck.engine.exceptions import MisusedClaim
from lemmacheck.engine.results import FAILURES, PASSES, Counterexample, Result, StoredCase, make_result
from lemmacheck.engine.tracebacks import describe_error
from lemmacheck.errors import InputError
from lemmacheck.running.options.selection import require_roles_bound, runs_every_check, select
from lemmacheck.running.plan import Plan
from lemmacheck.running.worker.loading import CallerObjects
from lemmacheck.running.worker.runner import Answers
from lemmacheck.strength.corpus import Corpus
from lemmacheck.strength.forks import Ended, Send, in_forks
from lemmacheck.strength.launching import Job, Progress
from lemmacheck.strength.reach import LineTracer, Reach, reach_of
from lemmacheck.strength.trial import (
    Part,
    how_it_died,
)


class Claims:
    """Making one loads the claims, and with them the user's code, in this process."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self.loaded = plan, Answers(CallerObjects()).load(plan)
        self.listed = {claim["heading"]["id"]: claim for claim in self.loaded.listing()["claims"]}

    def run(self, claim_id: str, watcher: Watcher, part: Part, kept: Sequence[StoredCase] = ()) -> Result:
        claim, run = self._run_of(claim_id)
        run = replace(run, remembered=cast(Sequence[Counterexample], kept), only_remembered=part == "kept")

        def run_checks() -> Result:
            checks = claim.checks
            if part == "rest":
                claim.checks = [_without_draws(check) if check.kind.is_guided else check for check in checks]
            try:
                return check_claim(claim, run, watcher)
            finally:
                claim.checks = checks

        return claim.within(run_checks)

    def for_each_check(self, claim_id: str, visit: Callable[[Check], None]) -> None:
        """With its roles filled and its fixtures set up."""
        claim, run = self._run_of(claim_id)

        def visit_all() -> Result:
            for check, _ in run.checks(claim):
                with run.activate(check):
                    visit(check)
            return make_result(claim.heading(), 0, [], None)

        claim.within(visit_all)

    def _run_of(self, claim_id: str) -> tuple[Claim, RunConfig]:
        os.chdir(self._plan.directory)
        claim = self.loaded.claims[claim_id]
        return claim, self.loaded.run(self._plan, claim, every_check=runs_every_check(self.listed[claim_id]))


def _without_draws(check: Check) -> Check:
    changed = copy(check)
    changed.draws = 0, 0, 0
    return changed


def reaches_of(job: Job, claims: Claims, tracer: LineTracer, send: Send) -> list[Reach]:
    """Each claim runs as under `check`, and the cases that it keeps then run under the tracer."""

    def search(claim_id: str, send: Send) -> None:
        try:
            result = claims.run(claim_id, corpus := Corpus(), "all")
        except (Exception, MisusedClaim) as error:
            raise InputError(f"the claim {claim_id} cannot run: {describe_error(error)}") from None
        if result["verdict"] in FAILURES:
            found = result["counterexample"]
            raise InputError(_fails_already(claim_id, found["message"] if found else result["reason"]))
        if result["verdict"] in PASSES:
            send(corpus.kept())

    def trace(claim_id: str, send: Send) -> None:
        send(reach_of(claim_id, claims.run, tracer, corpora[claim_id]))

    def for_each(work: Callable[[str, Send], None], ids: list[str], doing: str) -> dict[str, Any]:
        """In forks, so that no cache which one run has filled can hide a line from the next."""
        answers, done = {}, 0
        for claim_id, message in in_forks(work, ids, job.jobs, job.plan.seconds_allowed):
            if not isinstance(message, Ended):
                answers[claim_id] = message
            elif message.status is not None:
                raise InputError(_fails_already(claim_id, how_it_died(message.status)))
            else:
                send(Progress(done := done + 1, len(ids), f"claims {doing}"))
        return {claim_id: answers[claim_id] for claim_id in ids if claim_id in answers}

    selected = select(list(claims.listed.values()), job.plan, job.patterns)
    require_roles_bound(job.roles_asked_for, selected)
    corpora = for_each(search, [claim["heading"]["id"] for claim in selected], "checked")
    if not corpora:
        raise InputError("every one of these claims is skipped")
    return list(for_each(trace, list(corpora), "traced").values())


def _fails_already(claim_id: str, why: str) -> str:
    return f"{claim_id} does not hold on the code as it is, so no mutant can be judged: {why}"
