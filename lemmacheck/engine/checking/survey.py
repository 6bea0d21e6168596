"""A survey runs a check past its first failure, so that a baseline knows all that fails.

If the run has a baseline, the survey also runs the sample of cases that the baseline kept.
"""

from contextlib import suppress
from functools import partial

from lemmacheck.engine.baselines.faults import FaultTriage
from lemmacheck.engine.baselines.sample import SampleRetry
from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.cases.encoding import decode
from lemmacheck.engine.cases.listed import AnyCase
from lemmacheck.engine.checking.check_run import CheckFinished, CheckRun
from lemmacheck.engine.results import CheckRecord, Counterexample, StoredCase


def survey_check(run: CheckRun, earlier: CheckRecord | None, *, is_guided: bool) -> Counterexample | None:
    """Gives a failure that the baseline's record, `earlier`, does not excuse."""
    triage = run.triage = FaultTriage(earlier, run.coverage, is_guided=is_guided)
    run.run()
    record = run.ledger.recorder.finished()
    if earlier and earlier["sample"]:
        retry = SampleRetry(record, run.declared.strategies if run.declared else None, partial(_retry, run))
        record |= {"retried": retry.outcomes(earlier), "retried_for": earlier["digest"]}
    return triage.write(record, run.counterexample, partial(_find_stored, run))


def _retry(run: CheckRun, case: AnyCase, seed: int) -> Judgement | None:
    """Only a search counts a failure: a listed case may be gone, and a statistical one be chance."""
    if not run.check.takes(decode(case.text)):
        return None
    judgement = run.judge_uncounted(case_run := run.case_run(case, seed))
    if judgement.status == "refuted" and case.choices is not None and run.check.kind.is_guided:
        with suppress(CheckFinished):
            run.count(case_run, judgement, "remembered")
    return judgement


def _find_stored(run: CheckRun, stored: StoredCase) -> CaseRun | None:
    case = run.declared.find(stored) if run.declared else None
    return run.case_run(case, stored["seed"]) if case else None
