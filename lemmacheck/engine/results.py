"""What a run finds, as the plain data that reports store."""

from typing import Any, Literal, NotRequired, TypeAlias, TypedDict, cast

Profile: TypeAlias = Literal["quick", "ci", "deep"]
Verdict: TypeAlias = Literal["holds", "refuted", "inconclusive", "conditional"]
Kind: TypeAlias = Literal["proof", "exhaustive", "search", "statistical", "count"]
Case: TypeAlias = dict[str, Any]  # the keyword arguments of a check, as JSON data

FALSE_ALARM_BOUND = 1e-6


class Power(TypedDict):
    promised: float  # the failure rate that the claim allows
    catches: float  # the failure rate that is refuted 99 times in 100


class Resource(TypedDict):
    used: int
    limit: int


class Evidence(TypedDict):
    kind: Kind
    check: str
    scope: str
    cases: int
    premise_met: int
    declined: int
    instance: NotRequired[str]
    unfinished: NotRequired[bool]
    observed: NotRequired[dict[str, Any]]
    counted: NotRequired[dict[str, Resource]]
    trials: NotRequired[int]
    failures: NotRequired[int]
    false_alarm: NotRequired[float]
    power: NotRequired[list[Power]]  # on the sharpest case and on the bluntest


class Counterexample(TypedDict):
    check: str
    input: Case
    seed: int
    message: str
    expected: Any
    got: Any
    model: NotRequired[dict[str, Any]]  # z3's values for the unknowns of a proof
    false_alarm: NotRequired[float]  # the level of a statistical test
    repeats_alone: NotRequired[bool]  # false if a fresh process passes this input


class Heading(TypedDict):
    id: str
    source: str
    statement: str
    roles: list[str]
    premise: NotRequired[str]
    rests_on: NotRequired[list[str]]


class Result(Heading):
    verdict: Verdict
    seconds: float
    evidence: list[Evidence]
    counterexample: Counterexample | None
    reason: NotRequired[str]  # why it is inconclusive
    stopped_on: NotRequired[Case]  # the input that was running when time ran out


def concluded(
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
