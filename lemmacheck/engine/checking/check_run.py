"""The run of one check: which cases it meets, and in what order."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from lemmacheck.engine.baselines.faults import FaultTriage
from lemmacheck.engine.case_run import CaseRun, Judgement, Watcher
from lemmacheck.engine.cases.declared import DeclaredCases
from lemmacheck.engine.cases.encoding import is_exact
from lemmacheck.engine.cases.listed import AnyCase, ListedCase
from lemmacheck.engine.checking.ledger import LEAST_SHARE_KEPT, Ledger
from lemmacheck.engine.claims import UNSTATED_SCOPE, Check
from lemmacheck.engine.display import stable_repr
from lemmacheck.engine.results import Counterexample, Evidence, Phase, Profile, StoredCase
from lemmacheck.engine.search.feedback.coverage import Coverage
from lemmacheck.engine.search.saved_corpus import SavedCorpus, Turn
from lemmacheck.engine.seeds import derive_seed
from lemmacheck.engine.state import active

if TYPE_CHECKING:
    from lemmacheck.engine.cases.drawn import Strategies
    from lemmacheck.engine.search.fuzzer import Fuzzer

_LEAST_DRAWS_JUDGED = 10  # fewer say too little about a filter or a premise
_LEAST_DRAWS_GUIDED = 20  # a check that asks for fewer has slow cases
_LONGEST_UNREMARKABLE = 20  # items; the evidence mentions a longer input
_LONGEST_SCOPE = 200


class CheckFinished(Exception):
    """No further case need run."""


class CheckRun:
    """The order is: remembered cases, `@example`s, drawn cases, listed cases, long inputs, guided cases."""

    def __init__(
        self, check: Check, seed: int, false_alarm: float, watcher: Watcher, *instance: object
    ) -> None:
        self.check, self.seed, self.false_alarm, self.watcher = check, seed, false_alarm, watcher
        self.instance = instance  # of `--instance`, if the check takes one

        # The caller may set these before `run`.
        self.remembered: Sequence[Counterexample] = ()
        self.only_remembered = False
        self.turn: Turn | None = None  # of a long search, which leaves out the listed cases
        self.triage: FaultTriage | None = None  # with it, the run goes on after a failure

        self.ledger = Ledger(check)
        self.counterexample: Counterexample | None = None
        self.declared: DeclaredCases | None = None
        self.coverage = Coverage(check, self.judge_uncounted)
        self._draws = check.draws_now
        self._case_false_alarm = false_alarm
        self._draws_shortfall = ""
        self._listed_seeds: set[int] = set()

    def run(self) -> None:
        with active.recording(self.ledger.record):
            self.run_cases()

    def shortfall(self, entry: Evidence) -> str:
        """Why a check that refuted nothing is still no pass, or nothing if it is one."""
        if not entry["cases"]:
            return self._draws_shortfall or "there were no cases"
        reason = self.ledger.undecided or self._draws_shortfall or self.ledger.rare_premise()
        return reason or self.check.kind.shortfall(entry)

    # Which cases run.

    def run_cases(self) -> None:
        """Up to the first case that fails, which it shrinks if it was drawn."""
        declared = self.declared = DeclaredCases(self.check, *self.instance)
        if self.ledger.record.asked_for_the_profile:
            self.ledger.recorder.record["by_profile"] = True
        if self.check.kind.has_false_alarms:
            draws = 0 if declared.strategies is None else self._draws
            self._case_false_alarm /= max(declared.count_listed() + draws + len(self.remembered), 1)
        with suppress(CheckFinished):
            self._run_remembered(declared)
            if not self.only_remembered:
                with self.coverage:
                    if self.turn:
                        self._run_turn(declared, self.turn)
                    else:
                        self._run_declared(declared)
        has_seen_all = self.coverage.is_measured and not self.coverage.has_missed_cases
        if has_seen_all and not self.counterexample and not self.only_remembered:
            self.ledger.evidence["coverage"] = self.coverage.summary()

    def _run_remembered(self, declared: DeclaredCases) -> None:
        kind = self.check.kind
        known_faults = self.triage.known if self.triage and kind.is_guided else None
        # A whole list or a proof covers the case again, and its figures must count it once.
        will_run_again = not (kind.is_guided or kind.has_false_alarms or self.only_remembered)
        for stored in (*self.remembered, *(known_faults or ())):
            if case := declared.find(stored) or self._find_under_another_profile(stored):
                # The same draws again would be a further chance of the same false alarm.
                seed = derive_seed(self.seed, stored["seed"]) if kind.has_false_alarms else stored["seed"]
                judgement = self.judge_uncounted(run := self.case_run(case, int(seed)))
                if judgement.status != "passed" or not will_run_again:
                    self.count(run, judgement, "remembered")

    def _find_under_another_profile(self, stored: StoredCase) -> AnyCase | None:
        """A list of cases may depend on the profile."""
        if "choices" in stored or not self.ledger.record.asked_for_the_profile:
            return None
        profile = active.profile
        try:
            for other in [it for it in get_args(Profile) if it != profile]:
                active.profile = other
                if case := DeclaredCases(self.check, *self.instance).find(stored):
                    return case
            return None
        finally:
            active.profile = profile

    def _run_declared(self, declared: DeclaredCases) -> None:
        self._run_listed(declared.examples())
        fuzzer = self._draw(declared)
        self._run_listed(declared.listed())
        evidence = self.ledger.evidence
        has_answers = evidence["cases"] > evidence["declined"] and not self.ledger.undecided
        if not (fuzzer and has_answers and self.check.kind.is_guided and self._draws >= _LEAST_DRAWS_GUIDED):
            return
        from lemmacheck.engine.search.guided import GuidedStage
        from lemmacheck.engine.search.long_inputs import try_long_inputs

        try_long_inputs(fuzzer)
        if not (self.triage and self.triage.has_seen_enough()):
            GuidedStage(fuzzer).run()
        if fuzzer.longest > _LONGEST_UNREMARKABLE:
            evidence["longest"] = fuzzer.longest
        if fuzzer.effort.ran_out_of_time:
            evidence["ended_by_clock"] = True

    def _run_turn(self, declared: DeclaredCases, turn: Turn) -> None:
        evidence = self.ledger.evidence
        evidence["exhausted"] = True
        if not (fuzzer := self._draw(declared)):
            return
        from lemmacheck.engine.search.guided import GuidedStage
        from lemmacheck.engine.search.long_inputs import try_long_inputs

        if self._draws >= _LEAST_DRAWS_GUIDED:
            try_long_inputs(fuzzer)
        GuidedStage(fuzzer).run_for(turn.seconds, SavedCorpus(Path(turn.folder)))
        evidence["discoveries"] = fuzzer.effort.progress
        evidence["exhausted"] = fuzzer.effort.is_exhausted

    def _run_listed(self, cases: Iterable[ListedCase]) -> None:
        for case in cases:
            # By its value, so that a case keeps its seed when the list changes.
            identity = [case.text] if is_exact(case.text) and not case.raises else [case.text, case.place]
            if (seed := derive_seed(self.seed, *identity)) not in self._listed_seeds:
                self._listed_seeds.add(seed)
                self._judge_and_count(self.case_run(case, seed), "listed")

    def _draw(self, declared: DeclaredCases) -> "Fuzzer | None":
        """Run the random cases, if there are any to draw."""
        if (strategies := declared.strategies) is None or not self._draws:
            return None
        from lemmacheck.engine.search.fuzzer import Fuzzer

        self.take_scope_from(strategies)
        evidence = self.ledger.evidence
        evidence["draws"], before = self._draws, evidence["cases"]
        fuzzer = Fuzzer(
            strategies, self.seed, self._draws, self.coverage, self.case_run, self._judge_and_count
        )
        rejected = fuzzer.draw_at_random(replaces_unmet=self.check.is_a_test)
        self._draws_shortfall = self._why_too_few_draws(strategies, evidence["cases"] - before, rejected)
        return fuzzer

    def _why_too_few_draws(self, strategies: "Strategies", kept: int, rejected: int) -> str:
        """It is asked before the listed cases run, so that they cannot hide an empty search."""
        if not kept:
            return "Hypothesis could draw no case"
        if self._draws < _LEAST_DRAWS_JUDGED:
            return ""
        is_mostly_rejected = kept < LEAST_SHARE_KEPT * min(self._draws, kept + rejected)
        # Hypothesis turns some filters into bounds, which then reject nothing.
        is_filtered_to_one = kept == 1 and (rejected or ".filter(" in repr(strategies))
        if is_mostly_rejected or is_filtered_to_one:
            return f"the strategy's filter or assume left only {kept} of {self._draws} cases"
        return self.ledger.rare_premise()

    def take_scope_from(self, strategies: "Strategies") -> None:
        """Unless the check states its own."""
        if self.check.scope is UNSTATED_SCOPE:
            self.ledger.evidence["scope"] = _in_words(strategies) or f"runs of {self.check.name}"

    # What becomes of one case.

    def case_run(self, case: AnyCase, seed: int) -> CaseRun:
        return CaseRun(self.check, case, seed, self._case_false_alarm)

    def judge_uncounted(self, run: CaseRun) -> Judgement:
        return self.watcher.judge(run, self.ledger.evidence)

    def _judge_and_count(self, run: CaseRun, phase: Phase) -> Judgement:
        run, judgement = self.coverage.judge(run)
        self.count(run, judgement, phase)
        return judgement

    def count(self, run: CaseRun, judgement: Judgement, phase: Phase) -> None:
        """Add a case to the evidence, and shrink it if it is the first to fail. Raises `CheckFinished`."""
        self.ledger.count(run, judgement, phase)
        reached = self.coverage.last
        self.watcher.counted(run, judgement, is_new=reached.is_new or bool(reached.improved))
        if self.triage:
            self.triage.note(run, judgement, phase)
        if judgement.status == "refuted" and not self.counterexample:
            with self.coverage.paused():
                self.counterexample = self.shrink(run, judgement)
            if not self.triage:
                raise CheckFinished
            self.coverage.confirms_failures = False
            self.watcher.surveying()
        judgement.error = None  # its frames may hold much memory
        if self.ledger.undecided and (self.check.optional or phase in ("long", "guided")):
            raise CheckFinished
        if phase == "guided" and self.triage and self.triage.has_seen_enough():
            raise CheckFinished

    def shrink(self, run: CaseRun, judgement: Judgement) -> Counterexample:
        """The smallest failure that this one leads to. The watcher hears of it, and of some on the way."""
        self.watcher.found(found := run.counterexample(judgement))
        if run.case.choices is None:
            return found
        from lemmacheck.engine.search.shrinking import Shrinker

        found = Shrinker(run, judgement, self.judge_uncounted, self.watcher.found).shrink()
        self.watcher.found(found)
        return found


def _in_words(strategies: "Strategies") -> str:
    if isinstance(strategies, Mapping):
        text = ", ".join(f"{name} from {stable_repr(strategy)}" for name, strategy in strategies.items())
    else:
        text = stable_repr(strategies)
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_SCOPE else f"{text[:_LONGEST_SCOPE]}…"
