"""What a run finds, as the plain data that reports store."""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired, Required, TypeAlias, TypedDict, cast

Profile: TypeAlias = Literal["quick", "ci", "deep"]
Verdict: TypeAlias = Literal["holds", "refuted", "inconclusive", "conditional", "skipped"]
Fault: TypeAlias = Literal[
    "assertion",  # an assert statement failed
    "wrong_value",  # `expect`
    "requirement",  # `require`
    "false",  # the check returned False
    "count",
    "raised",
    "crash",  # the process ended
    "chance",
    "growth",
    "proof",
]
# Where a case came from. Listed, drawn and long cases depend on the claim and the seed alone.
Phase: TypeAlias = Literal["remembered", "listed", "drawn", "long", "guided"]
Case: TypeAlias = dict[str, Any]  # the keyword arguments of a check

FALSE_ALARM_BOUND = 1e-6
UNITS = {"steps": "steps", "memory": "bytes"}  # of each resource of a growth check
PASSES = ("holds", "conditional")
FAILURES = ("refuted", "inconclusive")  # "skipped", for a test that pytest skips, is neither


class Resource(TypedDict):
    used: Any  # a real number; in a report, null stands for an infinity
    limit: Any


class FunctionCoverage(TypedDict):
    """What no case ran, in one function of the code under test."""

    file: str
    function: str
    line: int
    lines_missed: list[int]
    branches_missed: list[tuple[int, bool]]  # the line of a condition, and the value that it never had


class CostAt(TypedDict):
    """The highest cost that was found at one size."""

    size: float
    cost: int  # steps, or bytes
    bound: float
    stopped: NotRequired[bool]  # the run was cut short, so the cost is a lower bound
    input: NotRequired[str]  # the start of its text


class Growth(TypedDict):
    """How one resource grew with the size."""

    resource: Literal["steps", "memory"]
    draws: int  # the effort, for a replay
    points: list[CostAt]
    unseen: list[str]  # code that ran, and whose cost could not be counted
    ended_by: NotRequired[str]  # an error that larger sizes meet
    # Of a pass.
    judged_from: NotRequired[float]  # a size
    constant: NotRequired[float]  # the most that the cost is, in units of the bound, from that size up
    would_catch: NotRequired[float]  # the least power of n that, times this cost, would have been refuted
    # Of a refutation.
    source: NotRequired[str]  # the line where most of the cost goes


class StoredCase(TypedDict, total=False):
    """All that a replay needs to run a case again."""

    check: Required[str]
    input: Required[dict[str, Any]]
    seed: Required[int]
    tagged: bool  # in `input`, an object such as {"$bytes": "00"} is a value that JSON lacks
    shown: bool  # `input` has {"$repr": text} for some value, so only `choices` or `place` gives it back
    choices: list[Any]  # Hypothesis's choice sequence, if the case was drawn
    unknowns: dict[str, Any]  # if a proof found it: the values from which its strategies make it again
    place: int  # its index among the listed cases
    flattened: bool  # an earlier release stored it, with lists for tuples and arrays
    false_alarm: float
    hash_seed: int


class KnownFault(StoredCase):
    """One case of each fault that a check has."""

    origin: str
    is_new: NotRequired[bool]  # the baseline of this run did not have it


class SampleCase(TypedDict):
    """See engine/baselines/sample.py. Its values are JSON text, which keeps a report short."""

    case: str
    seed: int
    choices: NotRequired[str]
    terms: NotRequired[dict[str, float]]  # present if a later run is to run it again


class Retried(TypedDict):
    """What became of a case of the baseline's sample."""

    outcome: Literal["same", "lost", "unanswered", "passed", "failed"]
    terms: NotRequired[dict[str, float]]


class StoredTerm(TypedDict):
    """One term of a promise, such as a limit or a rate, summed over the cases of a check."""

    weaker_if: Literal["larger", "smaller"]
    slack: float
    cases: int  # the sum of their digests
    total: float
    unsteady: NotRequired[bool]  # one case gives several values, so they cannot be compared


class CheckRecord(TypedDict, total=False):
    """What a baseline compares of one check. The counts are of its listed and plainly drawn cases."""

    digest: Required[int]  # equal if those cases are
    listed: Required[int]
    answered: Required[int]
    terms: Required[dict[str, StoredTerm]]
    sample: Required[list[SampleCase]]
    hypothesis: str  # the release that drew the sample
    hashing: int  # a hash of a fixed text, since the order of sets may change what is drawn
    by_profile: bool  # its cases or terms may depend on the profile
    # Only in a run that goes on after a failure.
    faults: list[KnownFault]
    failed: int
    failing: str  # the digests of the first cases that failed, and of the first that passed
    passing: str
    # Only against a baseline.
    retried: list[Retried]
    retried_for: int  # the digest of the baseline's record
    dodged: int  # cases that failed then, and are declined or outside the premise now


class EvidenceSummary(TypedDict, total=False):
    """The fields of the evidence that a kind works out from its cases: see `Kind.summary`."""

    # Proofs.
    paths: int
    all_sizes: bool
    up_to: int  # the size of the largest inputs, if the strategies can draw larger ones
    left_to_reader: str
    # Promises about chance.
    trials: int
    failures: int
    false_alarm: float
    power: list[Mapping[str, Any]]
    weakest: list[Mapping[str, Any]]
    blind_cases: int
    walked: dict[str, Any]


class Evidence(EvidenceSummary, total=False):
    """What one check established. report.schema.json describes each field."""

    kind: Required[str]
    check: Required[str]
    scope: Required[str]
    cases: Required[int]
    premise_met: Required[int]
    declined: Required[int]
    planned_kind: str
    instance: str
    failed: int
    unfinished: bool
    falls_short: bool  # this check makes the claim inconclusive
    observed: dict[str, Any]
    counted: dict[str, Resource]
    # A search.
    draws: int
    guided: int  # the cases that followed the code
    longest: int
    discoveries: int  # how often one turn of `--for` reached something new
    exhausted: bool  # that turn found no case that it had not run
    ended_by_clock: bool  # its cases were so slow that the clock ended the guided part
    events: dict[str, int]
    coverage: list[FunctionCoverage]  # empty if only the check itself ran
    # Promises about time and memory.
    growth: list[Growth]
    # What a baseline compares.
    record: CheckRecord


class Failure(TypedDict, total=False):
    """What went wrong in a case, and where."""

    fault: Required[Fault]
    message: Required[str]  # for people only
    expected: Required[Any]
    got: Required[Any]
    origin: str  # tells one fault from another, and survives edits elsewhere in the file
    file: str  # the user's own line
    line: int
    values: dict[str, Any]  # the parts of a failed assert
    traceback: str
    output: str


class Counterexample(StoredCase, Failure, total=False):
    steps: list[str]  # of a state machine, as lines of Python
    draws: list[str]  # from st.data()
    notes: list[str]
    shrunk: bool  # false if shrinking gave up
    repeats_alone: bool
    growth: Growth  # `input` is then a small one of the costliest family, and does not fail by itself
    model: dict[str, Any]  # a proof's values for its unknowns
    effect: dict[str, Any]  # how a promise about chance was broken


class ClaimError(TypedDict):
    """How a claim is written wrongly."""

    message: str
    file: NotRequired[str]
    line: NotRequired[int]


class Heading(TypedDict):
    id: str
    source: str
    statement: str
    roles: list[str]
    file: NotRequired[str]  # where the claim is written
    line: NotRequired[int]
    premise: NotRequired[str]
    rests_on: NotRequired[list[str]]
    tested_by: NotRequired[list[str]]  # those of `rests_on` that hold the code to the proved definition


class Dropped(TypedDict):
    """An optional check that this code could not take."""

    check: str
    kind: str
    reason: str


class Result(Heading):
    verdict: Verdict
    seconds: float
    evidence: list[Evidence]
    counterexample: Counterexample | None
    reason: NotRequired[str]  # why it is inconclusive or skipped
    error: NotRequired[ClaimError]  # it is inconclusive because it is written wrongly
    stopped_on: NotRequired[Case]  # the input that was running when time ran out
    tagged: NotRequired[bool]  # as in a counterexample
    output: NotRequired[str]  # what that input printed
    traceback: NotRequired[str]  # where it was
    not_replayed: NotRequired[str]  # why a replay ran the whole claim, and not the stored case
    skipped: NotRequired[bool]
    expected_to_fail: NotRequired[bool]  # it is skipped because pytest has it as an xfail
    wants_debugger: NotRequired[bool]
    dropped: NotRequired[list[Dropped]]
    under_test: NotRequired[list[str]]  # the filled roles that it called
    never_called: NotRequired[list[str]]
    unchanged: NotRequired[bool]  # under --changed, this is the result of an earlier run
    remembered: NotRequired[bool]  # its counterexample is one that an earlier run found
    stored_input_fails: NotRequired[bool]  # that of the baseline's counterexample
    code: NotRequired[dict[str, str]]  # digests of what its worker has loaded, which the report takes over
    dependencies: NotRequired[Any]  # under --changed, all that its worker has read; no report has them
    ran_under: NotRequired[dict[str, Any]]  # the seed and profile of a baseline, in place of the report's


def repeats_alone(found: Counterexample) -> bool:
    """Whether its input fails in a fresh process too. A report says so only where it does not."""
    return found.get("repeats_alone", True)


def make_result(
    claim: Heading,
    seconds: float,
    evidence: list[Evidence],
    found: Counterexample | None,
    shortfall: str = "",
) -> Result:
    """The verdict that follows from a counterexample, or from a shortfall of evidence, or from neither."""
    passed = "conditional" if "premise" in claim else "holds"
    verdict = "refuted" if found else "inconclusive" if shortfall else passed
    findings = {
        "verdict": verdict,
        "seconds": round(seconds, 3),
        "evidence": evidence,
        "counterexample": found,
    }
    return cast(Result, {**claim, **findings} | ({"reason": shortfall} if verdict == "inconclusive" else {}))
