"""The steps of a run, in three generations of processes.

This process never imports the user's code. Its first fork loads the claims, and forks again for each claim
and for each mutant that can be swapped in. Then this process forks for each mutant that acts on import.
"""

import gc
import math
import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from lemmacheck.catalogue.unrunnable import UnrunnableClaim
from lemmacheck.errors import InputError
from lemmacheck.strength import scope
from lemmacheck.strength.claims import Claims, reaches_of
from lemmacheck.strength.differences import difference
from lemmacheck.strength.forks import Ended, Send, in_forks
from lemmacheck.strength.launching import Job, Progress
from lemmacheck.strength.mutants import Mutant, source_lines
from lemmacheck.strength.reach import LineTracer
from lemmacheck.strength.report import Finding, MutantRecord, Strength
from lemmacheck.strength.swapping import LiveFunctions, Swap, import_as_mutated
from lemmacheck.strength.trial import (
    Noticed,
    Witness,
    allow_seconds,
    first_to_notice,
    how_it_died,
    limit_memory,
)
from lemmacheck.strength.witnesses import Reaches, Trial

_SECONDS_FOR_NUMBA = 30  # to compile its kernels afresh


@dataclass(frozen=True)
class _Survey:
    """What the claims do on the code as it is."""

    claims: list[str]
    trials: list[Trial]
    seconds_to_load: float
    seconds_to_start: float


@dataclass(frozen=True)
class _Judged:
    place: int  # among the trials
    finding: Finding
    needs_a_fresh_load: bool = False


@dataclass(frozen=True)
class _Running:
    claim: str


def measure(job: Job, show: Callable[[Progress], None]) -> Strength:
    survey, findings = _Survey([], [], 0, 0), dict[int, Finding]()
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
            case _Judged(needs_a_fresh_load=True):
                pending[message.place] = message.finding
            case _Judged():
                settle(message.place, message.finding)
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
        "seconds_to_start": round(survey.seconds_to_start, 2),
        "mutants": mutants,
    }


def _with_claims_loaded(job: Job, _: None, send: Send) -> None:
    tracer = LineTracer(job.files)
    with tracer.tracing():
        claims = Claims(job.plan)
    seconds_to_load, run_on_import = os.times().user, tracer.take_lines()
    reaches = reaches_of(job, claims, tracer, send)
    files = job.files or scope.files_under_test({file for reach in reaches for file, _ in reach.lines})
    if not files:
        raise InputError("these claims run none of your files; name the code to mutate with --code")
    functions = LiveFunctions(files)
    compiled = {functions.definition_at(line) for reach in reaches for line in reach.compiled} - {None}
    mutants = scope.mutants_in(files, job.since)
    mutants = [it for it in mutants if functions.definition_at((it.file, it.line)) not in compiled]
    index = Reaches(reaches, run_on_import)
    trials = [index.trial_of(mutant) for mutant in scope.sample(mutants, job.sample, job.plan.seed)]
    send(_Survey([reach.claim for reach in reaches], trials, seconds_to_load, sum(os.times()[:4])))
    swapped = {}
    for place, trial in enumerate(trials):
        if not trial.witnesses:
            send(_Judged(place, {"outcome": "unreached"}))
        elif trial.mutant.function:
            swapped[place] = trial
        else:
            send(_Judged(place, {}, needs_a_fresh_load=True))
    gc.freeze()  # or each fork's first collection would copy every page
    work = partial(_try_in_place, job, claims, functions, {file for file, _ in run_on_import})
    alike = {}
    for place, finding in _findings(work, swapped, job):
        is_open = finding.get("outcome") != "refuted" and trials[place].acts_on_import
        send(_Judged(place, finding, needs_a_fresh_load=is_open or not finding))
        if finding == {"outcome": "survived"} and not is_open:
            alike[place] = trials[place]
    if alike:
        from lemmacheck.strength.equivalents import equivalents

        for place, sizes in equivalents(job, claims, functions, dict(sorted(alike.items()))):
            send(_Judged(place, {"outcome": "equivalent", "sizes": sizes}))


def _try_in_place(
    job: Job, claims: Claims, functions: LiveFunctions, imported: set[str], trial: Trial, send: Send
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
            claims = Claims(job.plan)
        except InputError as error:
            send(Noticed(first, str(error)))
            return
        for claim in claims.loaded.claims.values():
            if isinstance(claim, UnrunnableClaim) and claim.outcome.error:
                send(Noticed(first, claim.result()["reason"]))
                return
        witnesses = [witness for witness in trial.witnesses if witness.claim in claims.listed]
        for needs in (witness.needs for witness in witnesses if witness.needs.has_numba):
            needs.slowest_case += _SECONDS_FOR_NUMBA
        _is_noticed(job, claims, witnesses, send)


def _is_noticed(job: Job, claims: Claims, witnesses: list[Witness], send: Send) -> bool:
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
