"""The steps of a run, in three generations of processes.

This process never imports the user's code. Its first fork loads the claims, and forks again for each claim
and for each mutant that can be swapped in. Then this process forks for each mutant that acts on import.
"""

import gc
import math
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from lemmacheck.catalogue.unrunnable import UnrunnableClaim
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.claim_run import check_claim
from lemmacheck.engine.claims import Check
from lemmacheck.engine.results import FAILURES, PASSES, Result, StoredCase
from lemmacheck.errors import InputError
from lemmacheck.running.answers import Answers
from lemmacheck.running.loading import Given
from lemmacheck.running.plan import Plan
from lemmacheck.running.selection import require_roles_bound, runs_every_check, select
from lemmacheck.strength import scope
from lemmacheck.strength.corpus import Corpus
from lemmacheck.strength.differences import difference
from lemmacheck.strength.forks import Ended, Send, in_forks
from lemmacheck.strength.launching import Job, Progress
from lemmacheck.strength.mutants import Mutant, source_lines
from lemmacheck.strength.reach import LineTracer, Reach, reach_of
from lemmacheck.strength.report import Finding, MutantRecord, Strength
from lemmacheck.strength.swapping import LiveFunctions, Swap, import_as_mutated
from lemmacheck.strength.trial import (
    Noticed,
    Part,
    Witness,
    allow_seconds,
    first_to_notice,
    how_it_died,
    limit_memory,
)
from lemmacheck.strength.witnesses import Reaches, Trial


@dataclass(frozen=True)
class _Survey:
    """What the claims do on the code as it is."""

    claims: list[str]
    trials: list[Trial]
    seconds_to_load: float


@dataclass(frozen=True)
class _Running:
    claim: str


class _Claims:
    """The claims that the job selects, loaded in this process."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self.loaded = plan, Answers(Given()).load(plan)
        self.listed = {claim["heading"]["id"]: claim for claim in self.loaded.listing()["claims"]}

    def run(self, claim_id: str, watcher: Watcher, part: Part, kept: Sequence[StoredCase] = ()) -> Result:
        os.chdir(self._plan.directory)
        claim = self.loaded.claims[claim_id]
        run = self.loaded.run(self._plan, claim, every_check=runs_every_check(self.listed[claim_id]))
        run = replace(run, remembered=kept, only_remembered=part == "kept")

        def run_checks() -> Result:
            checks = claim.checks
            if part == "rest":
                claim.checks = [_without_draws(check) if check.kind.is_guided else check for check in checks]
            try:
                return check_claim(claim, run, watcher)
            finally:
                claim.checks = checks

        return claim.within(run_checks)


def _without_draws(check: Check) -> Check:
    changed = copy(check)
    changed.draws = 0, 0, 0
    return changed


def measure(job: Job, show: Callable[[Progress], None]) -> Strength:
    survey, findings = _Survey([], [], 0), dict[int, Finding]()
    pending: dict[int, Finding] = {}  # they need a fresh load

    def settle(place: int, finding: Finding) -> None:
        findings[place] = finding
        show(Progress(len(findings), len(survey.trials), "mutants"))

    for _, message in in_forks(partial(_with_claims_loaded, job), [None], 1, math.inf):
        match message:
            case Progress():
                show(message)
            case _Survey():
                survey = message
            case (int(place), dict() as finding, bool(is_settled)):
                (settle if is_settled else pending.__setitem__)(place, finding)  # type: ignore[arg-type]
            case Ended(int(status)):
                raise InputError(f"the claims cannot be loaded: {how_it_died(status)}")
    work = partial(_try_after_fresh_load, job, survey.seconds_to_load)
    for place, finding in _findings(work, {place: survey.trials[place] for place in sorted(pending)}, job):
        settle(place, finding if finding["outcome"] == "refuted" else pending[place] | finding)
    mutants = [_record(trial.mutant, findings[place]) for place, trial in enumerate(survey.trials)]
    judged = [mutant["outcome"] for mutant in mutants if mutant["outcome"] != "equivalent"]
    return {
        "score": judged.count("refuted") / len(judged) if judged else None,
        "seed": job.plan.seed,
        "profile": job.plan.profile,
        "claims": survey.claims,
        "mutants": mutants,
    }


def _with_claims_loaded(job: Job, _: None, send: Send) -> None:
    tracer = LineTracer(job.files)
    with tracer.tracing():
        claims = _Claims(job.plan)
    seconds_to_load, run_on_import = os.times().user, tracer.take_lines()
    reaches = _reaches(job, claims, tracer, send)
    files = job.files or scope.files_under_test({file for reach in reaches for file, _ in reach.lines})
    if not files:
        raise InputError("these claims run none of your files; name the code to mutate with --code")
    functions = LiveFunctions(files)
    compiled = {functions.definition_at(line) for reach in reaches for line in reach.compiled} - {None}
    mutants = scope.mutants_in(files, job.since)
    mutants = [it for it in mutants if functions.definition_at((it.file, it.line)) not in compiled]
    trials = list(
        map(Reaches(reaches, run_on_import).trial_of, scope.sample(mutants, job.sample, job.plan.seed))
    )
    send(_Survey([reach.claim for reach in reaches], trials, seconds_to_load))
    swapped = {}
    for place, trial in enumerate(trials):
        if not trial.witnesses:
            send((place, {"outcome": "unreached"}, True))
        elif trial.mutant.function:
            swapped[place] = trial
        else:
            send((place, {}, False))
    gc.freeze()  # or each fork's first collection would copy every page
    work = partial(_try_in_place, job, claims, functions, {file for file, _ in run_on_import})
    for place, finding in _findings(work, swapped, job):
        is_settled = finding.get("outcome") == "refuted" or (
            "outcome" in finding and not trials[place].acts_on_import
        )
        send((place, finding, is_settled))


def _reaches(job: Job, claims: _Claims, tracer: LineTracer, send: Send) -> list[Reach]:
    """Each claim runs as under `check`, and the cases that it keeps then run under the tracer."""

    def search(claim_id: str, send: Send) -> None:
        result = claims.run(claim_id, corpus := Corpus(), "all")
        if result["verdict"] in FAILURES:
            found = result["counterexample"]
            raise InputError(_fails_already(claim_id, found["message"] if found else result["reason"]))
        if result["verdict"] in PASSES:
            send(corpus.cases())

    def trace(claim_id: str, send: Send) -> None:
        send(reach_of(claim_id, claims.run, tracer, *corpora[claim_id]))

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


def _try_in_place(
    job: Job, claims: _Claims, functions: LiveFunctions, imported: set[str], trial: Trial, send: Send
) -> None:
    swap: Swap | None = None
    if trial.mutant.file not in imported:  # a claim imports it when it runs
        import_as_mutated(trial.mutant)
    elif swap := functions.swap_for(trial.mutant):
        swap.apply()
    else:
        return
    near = trial.witnesses[: trial.near]
    if not _is_noticed(job, claims, near, send) and swap:
        difference(near, claims.run, functions.files, swap.undone, send)


def _try_after_fresh_load(job: Job, seconds_to_load: float, trial: Trial, send: Send) -> None:
    send(_Running(first := trial.witnesses[0].claim))
    import_as_mutated(trial.mutant)
    allow_seconds(2 + 2 * seconds_to_load)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder  # a kernel with a mutated constant must never be kept
        try:
            claims = _Claims(job.plan)
        except InputError as error:
            send(Noticed(first, str(error)))
            return
        for claim in claims.loaded.claims.values():
            if isinstance(claim, UnrunnableClaim) and claim.outcome.error:
                send(Noticed(first, claim.result()["reason"]))
                return
        witnesses = [witness for witness in trial.witnesses if witness.claim in claims.listed]
        _is_noticed(job, claims, witnesses, send)


def _is_noticed(job: Job, claims: _Claims, witnesses: list[Witness], send: Send) -> bool:
    limit_memory(max((witness.needs.memory for witness in witnesses), default=0))
    noticed = first_to_notice(
        witnesses, claims.run, lambda claim: send(_Running(claim)), is_thorough=job.is_thorough
    )
    send(noticed or {"outcome": "survived"})
    return noticed is not None


def _findings(
    work: Callable[[Trial, Send], None], trials: dict[int, Trial], job: Job
) -> Iterator[tuple[int, Finding]]:
    """A finding has no outcome if `work` could not try the mutant."""
    findings: dict[int, Finding] = {place: {} for place in trials}
    running: dict[int, str] = {}
    forks = in_forks(
        lambda place, send: work(trials[place], send), trials, job.jobs, job.plan.seconds_allowed
    )
    for place, message in forks:
        if isinstance(message, Ended) and message.status is not None and "outcome" not in findings[place]:
            findings[place] = {
                "outcome": "refuted",
                "claim": running[place],
                "how": how_it_died(message.status),
            }
        match message:
            case _Running(claim):
                running[place] = claim
            case Noticed(claim, how):
                findings[place] = {"outcome": "refuted", "claim": claim, "how": how}
            case dict():
                findings[place] |= message  # type: ignore[typeddict-item]
            case Ended():
                yield place, findings[place]


def _record(mutant: Mutant, finding: Finding) -> MutantRecord:
    lines = slice(mutant.line - 1, mutant.end[0])
    return {
        "file": os.path.relpath(mutant.file),
        "line": mutant.line,
        "change": mutant.change,
        **finding,
        "function": mutant.function,
        "before": "".join(source_lines(mutant.file)[lines]),
        "after": "".join(mutant.lines()[lines]),
    }
