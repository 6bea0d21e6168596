"""The steps of a run, and the processes in which they happen.

the command
└ a fresh process, which never imports the user's code       `measure_strength`
  ├ a fork that loads the claims                             `_LoadedProcess`
  │ └ a fork for each claim, and then for each mutant
  └ a fork for each mutant that runs on import
"""

import gc
import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

from lemmacheck.engine.kinds import all_kinds
from lemmacheck.errors import InputError
from lemmacheck.processes.forks import Answer, Fork, Item, run_in_forks
from lemmacheck.running.options.selection import require_roles_bound, select
from lemmacheck.strength.corpus import collect_cases, fails_already
from lemmacheck.strength.findings import Finding, MutantRecord, Strength
from lemmacheck.strength.judging import judge_by_import, judge_in_place
from lemmacheck.strength.limits import how_it_died
from lemmacheck.strength.loaded_claims import LoadedClaims
from lemmacheck.strength.mutants import scope
from lemmacheck.strength.mutants.generation import Mutant, source_lines
from lemmacheck.strength.mutants.swapping import LiveFunctions
from lemmacheck.strength.planning import MutantPlan, MutantPlanner
from lemmacheck.strength.reach import LineTracer, Reach, trace_claim
from lemmacheck.strength.request import StrengthRequest


@dataclass(frozen=True)
class _Forks:
    """Runs the forks of each step, and shows the progress."""

    request: StrengthRequest
    show: Callable[[tuple[float, str]], None]  # takes the share that is done, and the same in words

    def run(
        self, work: Callable[[Item, Callable[[Answer], None]], None], items: Sequence[Item], noun: str
    ) -> Iterator[Fork[Item, Answer]]:
        forks = run_in_forks(work, items, self.request.jobs, self.request.plan.seconds_allowed)
        for done, fork in enumerate(forks, 1):
            self.show((done / len(items), f"{done} of {len(items)} {noun}"))
            yield fork


@dataclass(frozen=True)
class _FirstRound:
    """What the process that loads the claims has found."""

    claims: list[str]
    findings: dict[Mutant, Finding]  # of every mutant, in the order of the source
    need_an_import: list[MutantPlan]  # these count as survivors so far
    seconds_to_load: float
    seconds_to_start: float


def measure_strength(request: StrengthRequest, show: Callable[[tuple[float, str]], None]) -> Strength:
    _prepare_for_forks(has_tests=bool(request.plan.tests))
    forks = _Forks(request, show)
    first = _run_first_round(forks)
    findings = first.findings
    judge = partial(
        judge_by_import,
        run_plan=request.plan,
        seconds_to_load=first.seconds_to_load,
        is_thorough=request.is_thorough,
    )
    for fork in forks.run(judge, first.need_an_import, "mutants that run on import"):
        if (finding := _finding_of(fork)) and finding["outcome"] == "refuted":
            findings[fork.item.mutant] = finding
    counted = [finding["outcome"] for finding in findings.values() if finding["outcome"] != "equivalent"]
    return {
        "score": counted.count("refuted") / len(counted) if counted else None,
        "seed": request.plan.seed,
        "profile": request.plan.profile,
        "claims": first.claims,
        "seconds_to_start": round(first.seconds_to_start, 2),
        "mutants": [_record(mutant, finding) for mutant, finding in findings.items()],
    }


def _prepare_for_forks(*, has_tests: bool) -> None:
    """What is loaded on first use is loaded once here, and not in each fork."""
    from hypothesis import strategies as st

    import lemmacheck.engine.search.fuzzer
    import lemmacheck.engine.search.shrinking

    if has_tests:
        with suppress(ImportError):  # loading the claims says that pytest is missing
            import lemmacheck.catalogue.suites.pytest_claim  # noqa: F401
    all_kinds()
    st.text(st.characters(exclude_categories=["Cs"])).validate()  # Hypothesis's Unicode tables
    for stream in (1, 2):  # what mutants print is of no use
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    gc.freeze()


def _run_first_round(forks: _Forks) -> _FirstRound:
    def work(_: None, send: Callable[[_FirstRound], None]) -> None:
        send(_LoadedProcess(forks).judge_mutants())

    (fork,) = run_in_forks(work, [None], 1, math.inf)
    if fork.answer is None:
        raise InputError(f"the claims cannot be loaded: {how_it_died(fork.status or 0)}")
    return fork.answer


class _LoadedProcess:
    """Loads the claims, and finds what they reach. No claim runs here, so every fork starts alike."""

    def __init__(self, forks: _Forks) -> None:
        self._forks, self._request = forks, forks.request
        self._tracer = LineTracer(self._request.files)
        with self._tracer.tracing():
            self._claims = LoadedClaims(self._request.plan)
        self._seconds_to_load, self._run_on_import = os.times().user, self._tracer.take_lines()
        self._reaches = self._trace_claims()
        files_run = {file for reach in self._reaches for file, _ in reach.lines}
        files = self._request.files or scope.files_under_test(files_run)
        if not files:
            raise InputError("these claims run none of your files; name the code to mutate with --code")
        gc.freeze()  # or each fork's first collection would copy every page
        self._functions = LiveFunctions(files, {file for file, _ in self._run_on_import})

    def _trace_claims(self) -> list[Reach]:
        """The search and the trace have a fork each, so that no cache filled by one hides a line."""
        claims, request = self._claims, self._request
        selected = select(list(claims.listed.values()), request.plan, request.patterns)
        require_roles_bound(request.roles_asked_for, selected)
        ids = [claim["heading"]["id"] for claim in selected]
        kept = self._for_each_claim(partial(collect_cases, claims), ids, "claims checked")
        if not kept:
            raise InputError("every one of these claims is skipped")
        reaches = self._for_each_claim(
            lambda name: trace_claim(claims, name, kept[name], self._tracer), list(kept), "claims traced"
        )
        return list(reaches.values())

    def _for_each_claim(self, function: Callable[[str], Any], ids: list[str], noun: str) -> dict[str, Any]:
        """The answers that are not None, in the order of the ids."""

        def work(claim_id: str, send: Callable[[Any], None]) -> None:
            send(function(claim_id))

        answers = {}
        for fork in self._forks.run(work, ids, noun):
            if fork.status is not None:
                raise fails_already(fork.item, how_it_died(fork.status))
            answers[fork.item] = fork.answer
        return {name: answers[name] for name in ids if answers[name] is not None}

    def judge_mutants(self) -> _FirstRound:
        plans = self._plan_mutants()
        seconds_to_start = sum(os.times()[:4])
        findings = {
            plan.mutant: Finding(outcome="survived" if plan.claims else "unreached") for plan in plans
        }
        reached = [plan for plan in plans if plan.claims]
        settled = set()
        judge = partial(
            judge_in_place,
            claims=self._claims,
            functions=self._functions,
            is_thorough=self._request.is_thorough,
        )
        for fork in self._forks.run(judge, [plan for plan in reached if plan.mutant.function], "mutants"):
            if finding := _finding_of(fork):
                findings[fork.item.mutant] = finding
                if finding["outcome"] == "refuted" or not fork.item.runs_on_import:
                    settled.add(fork.item.mutant)
        seem_equivalent = [
            plan
            for plan in reached
            if plan.mutant in settled and findings[plan.mutant] == {"outcome": "survived"}
        ]
        if seem_equivalent:
            findings |= self._prove_equivalents(seem_equivalent)
        need_an_import = [plan for plan in reached if plan.mutant not in settled]
        claims = [reach.claim for reach in self._reaches]
        return _FirstRound(claims, findings, need_an_import, self._seconds_to_load, seconds_to_start)

    def _plan_mutants(self) -> list[MutantPlan]:
        request, definition_at = self._request, self._functions.definition_at
        compiled = {definition_at(line) for reach in self._reaches for line in reach.compiled} - {None}
        mutants = scope.mutants_in(self._functions.files, request.since)
        mutants = [it for it in mutants if definition_at((it.file, it.line)) not in compiled]
        planner = MutantPlanner(self._reaches, self._run_on_import)
        return [planner.plan(mutant) for mutant in scope.sample(mutants, request.sample, request.plan.seed)]

    def _prove_equivalents(self, plans: list[MutantPlan]) -> dict[Mutant, Finding]:
        from lemmacheck.strength.equivalents import is_provable, prove_equivalents

        def try_claim(claim_id: str, send: Callable[[bool], None]) -> None:
            send(is_provable(self._claims, claim_id))

        ids = sorted({claim.id for plan in plans for claim in plan.claims})
        provable = {fork.item for fork in self._forks.run(try_claim, ids, "claims to prove") if fork.answer}
        plans = [plan for plan in plans if all(claim.id in provable for claim in plan.claims)]
        by_function = [list(it) for _, it in groupby(plans, lambda it: (it.mutant.file, it.mutant.function))]
        prove = partial(prove_equivalents, claims=self._claims, functions=self._functions)
        return {
            mutant: Finding(outcome="equivalent", sizes=sizes)
            for fork in self._forks.run(prove, by_function, "functions to prove")
            for mutant, sizes in (fork.answer or {}).items()
        }


def _finding_of(fork: Fork[MutantPlan, Finding]) -> Finding | None:
    finding = fork.answer
    if finding and finding["outcome"] == "refuted" and fork.status is not None:
        finding.setdefault("how", how_it_died(fork.status))
    return finding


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
