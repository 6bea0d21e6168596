"""The steps of a run, and the processes in which they happen.

the command
└ a fresh process, which never imports the user's code       `MutationRun.measure`
  ├ a fork that loads the claims                             `MutationRun._first_round`
  │ └ a fork for each claim, and then for each mutant
  └ a fork for each mutant that runs on import
"""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from lemmacheck.engine.instrument import freeze_heap
from lemmacheck.engine.kinds import all_kinds
from lemmacheck.errors import InputError
from lemmacheck.processes.forks import Fork, Item, Work, run_in_forks
from lemmacheck.running.options.selection import require_roles_bound, select
from lemmacheck.running.options.settings import Settings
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
from lemmacheck.terminal import cores


class _FirstRound(NamedTuple):
    """What the fork that loads the claims has found."""

    claims: list[str]
    findings: dict[Mutant, Finding]  # of every mutant, in the order of the source
    need_an_import: list[MutantPlan]  # these count as survivors so far
    seconds_to_load: float
    seconds_to_start: float


@dataclass
class MutationRun:
    """The command makes it from its options, and sends it to the fresh process."""

    settings: Settings
    files: list[str]  # to mutate; with none, those that the claims run
    since: str | None
    sample: int | None
    is_thorough: bool

    def measure(self, show: Callable[[tuple[float, str]], None]) -> Strength:
        """`show` takes the share of a step that is done, and the same in words."""
        self._plan, self._show = self.settings.plan(), show
        _prepare_for_forks(has_tests=bool(self._plan.tests))
        (loaded,) = run_in_forks(lambda _, send: send(self._first_round()), [None], 1, math.inf)
        if not loaded.has_finished:
            raise InputError(f"the claims cannot be loaded: {how_it_died(loaded.status)}")
        claims, findings, need_an_import, seconds_to_load, seconds_to_start = loaded.answer
        judge = partial(judge_by_import, self._plan, seconds_to_load, self.is_thorough)
        for fork in self._in_forks(judge, need_an_import, "mutants that run on import"):
            if (finding := _finding_of(fork)) and finding["outcome"] == "refuted":
                findings[fork.item.mutant] = finding
        counted = [finding["outcome"] for finding in findings.values() if finding["outcome"] != "equivalent"]
        return Strength(
            score=counted.count("refuted") / len(counted) if counted else None,
            seed=self._plan.seed,
            profile=self._plan.profile,
            claims=claims,
            seconds_to_start=round(seconds_to_start, 2),
            mutants=[_record(mutant, finding) for mutant, finding in findings.items()],
        )

    def _first_round(self) -> _FirstRound:
        """No claim runs in this process itself, so all its forks start alike."""
        tracer = LineTracer(self.files)
        with tracer.tracing():
            claims = LoadedClaims(self._plan)
        seconds_to_load, run_on_import = os.times().user, tracer.take_lines()
        freeze_heap()  # or each fork's first collection would copy every page
        reaches = self._trace_claims(claims, tracer)
        files = self.files or scope.files_under_test({file for reach in reaches for file, _ in reach.lines})
        if not files:
            raise InputError("these claims run none of your files; name the code to mutate with --code")
        functions = LiveFunctions(files)
        compiled = {functions.definition_at(line) for reach in reaches for line in reach.compiled} - {None}
        mutants = scope.mutants_in(files, self.since)
        mutants = [it for it in mutants if functions.definition_at((it.file, it.line)) not in compiled]
        planner = MutantPlanner(reaches, run_on_import)
        plans = [planner.plan(mutant) for mutant in scope.sample(mutants, self.sample, self._plan.seed)]
        seconds_to_start = sum(os.times()[:4])
        findings, need_an_import = self._judge_in_place(plans, claims, functions)
        ids = [reach.claim for reach in reaches]
        return _FirstRound(ids, findings, need_an_import, seconds_to_load, seconds_to_start)

    def _trace_claims(self, claims: LoadedClaims, tracer: LineTracer) -> list[Reach]:
        """The search and the trace have a fork each, so that no cache filled by one hides a line."""

        def for_each(function: Callable[[str], Any], ids: list[str], noun: str) -> dict[str, Any]:
            answers = {}
            for fork in self._in_forks(lambda name, send: send(function(name)), ids, noun):
                if not fork.has_finished:
                    raise fails_already(fork.item, how_it_died(fork.status))
                answers[fork.item] = fork.answer
            return {name: answers[name] for name in ids if answers[name] is not None}

        selected = select(list(claims.listed.values()), self._plan, self.settings.patterns)
        require_roles_bound(self.settings.roles_asked_for, selected)
        ids = [claim["heading"]["id"] for claim in selected]
        kept = for_each(partial(collect_cases, claims), ids, "claims checked")
        if not kept:
            raise InputError("every one of these claims is skipped")
        reaches = for_each(lambda it: trace_claim(claims, it, kept[it], tracer), list(kept), "claims traced")
        return list(reaches.values())

    def _judge_in_place(
        self, plans: list[MutantPlan], claims: LoadedClaims, functions: LiveFunctions
    ) -> tuple[dict[Mutant, Finding], list[MutantPlan]]:
        """Also returns the mutants that only a fresh import can settle."""
        findings = {it.mutant: Finding(outcome="survived" if it.claims else "unreached") for it in plans}
        unsettled = {plan.mutant: plan for plan in plans if plan.claims}
        judge = partial(judge_in_place, claims, functions, self.is_thorough)
        for fork in self._in_forks(judge, [it for it in unsettled.values() if it.mutant.function], "mutants"):
            if finding := _finding_of(fork):
                findings[fork.item.mutant] = finding
                if finding["outcome"] == "refuted" or not fork.item.runs_on_import:
                    del unsettled[fork.item.mutant]
        settled = [plan for plan in plans if plan.mutant not in unsettled]
        if seem_equivalent := [plan for plan in settled if findings[plan.mutant] == {"outcome": "survived"}]:
            findings |= self._prove_equivalents(seem_equivalent, claims, functions)
        return findings, list(unsettled.values())

    def _prove_equivalents(
        self, plans: list[MutantPlan], claims: LoadedClaims, functions: LiveFunctions
    ) -> dict[Mutant, Finding]:
        from lemmacheck.strength.equivalents import prove_equivalents, try_to_prove

        ids = sorted({claim.id for plan in plans for claim in plan.claims})
        provable = {
            it.item for it in self._in_forks(partial(try_to_prove, claims), ids, "proofs") if it.answer
        }
        plans = [plan for plan in plans if all(claim.id in provable for claim in plan.claims)]
        by_function = [list(it) for _, it in groupby(plans, lambda plan: plan.mutant.function)]
        forks = self._in_forks(partial(prove_equivalents, claims, functions), by_function, "proofs")
        return {mutant: finding for fork in forks for mutant, finding in (fork.answer or {}).items()}

    def _in_forks(self, work: Work[Item], items: Sequence[Item], noun: str) -> Iterator[Fork[Item]]:
        forks = run_in_forks(work, items, cores(self.settings.jobs), self._plan.seconds_allowed)
        for done, fork in enumerate(forks, 1):
            self._show((done / len(items), f"{done} of {len(items)} {noun}"))
            yield fork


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
    freeze_heap()


def _finding_of(fork: Fork[MutantPlan]) -> Finding | None:
    finding: Finding | None = fork.answer
    if finding and finding["outcome"] == "refuted" and not fork.has_finished:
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
