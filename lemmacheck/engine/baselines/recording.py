"""The record that a check leaves in its evidence, so that a later run can be compared with it."""

import sys
import zlib

from lemmacheck.engine.baselines.sample import EdgeSample, hash_fingerprint
from lemmacheck.engine.baselines.terms import add_term
from lemmacheck.engine.case_run import CaseRun, Judgement
from lemmacheck.engine.cases.encoding import is_exact
from lemmacheck.engine.results import CheckRecord


def digest_of(run: CaseRun) -> int:
    """Names a case across runs: by its arguments or, if they do not say all of it, by its choices too."""
    text, context = run.case.text, run.case.context
    is_whole_case = is_exact(text) and not (context and context.has_details)
    return zlib.crc32((text if is_whole_case else f"{text}{run.case.choices}{run.case.place}").encode())


class Recorder:
    def __init__(self) -> None:
        self.record = CheckRecord(digest=0, listed=0, answered=0, terms={}, sample=[])
        self.sample = EdgeSample()

    def note(self, run: CaseRun, judgement: Judgement, *, is_listed: bool) -> None:
        """Takes a listed or a plainly drawn case."""
        record, digest = self.record, digest_of(run)
        record["digest"] += digest
        record["listed"] += is_listed
        record["answered"] += judgement.status in ("passed", "refuted")
        if judgement.record.asked_for_the_profile:
            record["by_profile"] = True
        for name, term in judgement.record.terms.items():
            # A term that chance decides can be compared only under the same seed.
            by_chance = term.varied or (judgement.used_global_rng and not run.check.kind.has_false_alarms)
            add_term(record["terms"], name, term, run.seed % 2**32 if by_chance else digest)
        self.sample.offer(run, judgement)

    def finished(self) -> CheckRecord:
        record = self.record
        record["sample"] = self.sample.stored()
        if any("choices" in case for case in record["sample"]):
            record["hypothesis"] = sys.modules["hypothesis"].__version__
            record["hashing"] = hash_fingerprint()
        return record
