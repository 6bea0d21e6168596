"""The report of a run, and what follows from it."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal, NotRequired, TypedDict

from lemmacheck.engine.results import PASSES, Profile, Result

FORMAT = 2

ChangeKind = Literal["refuted", "worse", "gone", "weaker", "inconclusive", "known", "mended"]


class Change(TypedDict):
    """How one claim differs from the baseline."""

    id: str
    change: ChangeKind
    detail: str


class Report(TypedDict):
    format: int
    seed: int
    profile: Profile
    false_alarm_bound: float
    claims: list[Result]
    implementations: dict[str, str]  # the code under test that this report's claims ran
    claim_files: list[str]
    instances: list[str]
    planned: list[str]  # the claims of the whole run, in all its shards
    partial: bool  # the run was cut short
    release: NotRequired[str]  # of lemmacheck; 0.3.0 and earlier do not say
    directory: NotRequired[str]  # where file names start from, relative to the report's own folder
    shard: NotRequired[str]
    replayed: NotRequired[bool]  # only stored counterexamples ran
    changes: NotRequired[list[Change]]  # against a baseline
    not_compared: NotRequired[list[str]]  # the baseline's claims that `patterns` left out
    patterns: NotRequired[list[str]]  # those of the command line
    filled: NotRequired[dict[str, str]]  # all the code under test, in all the shards
    programs: NotRequired[list[str]]  # the roles that a command fills
    tests: NotRequired[list[str]]  # what pytest collected from
    python: NotRequired[str]
    timeout: NotRequired[float]
    code: NotRequired[dict[str, str]]  # digests of the files that the run loaded
    packages: NotRequired[dict[str, str]]  # the same for installed packages, in a shard
    from_python: NotRequired[bool]  # `lemmacheck.check` made it, so no command need be able to repeat it


@cache
def this_release() -> str:
    from importlib.metadata import version  # slow to import

    return version("lemmacheck")


def matches(claim_id: str, patterns: Sequence[str]) -> bool:
    """As in pytest, a test's file or class selects it too, and so does its name without its parameters."""
    return not patterns or any(
        fnmatchcase(claim_id, pattern)
        or fnmatchcase(claim_id, pattern.replace("[", "[[]"))
        or claim_id.startswith((f"{pattern}::", f"{pattern}["))
        for pattern in patterns
    )


def apply_rests_on(results: Sequence[Result]) -> list[Result]:
    """Lowers each verdict to that of the weakest claim among these that it rests on, directly or not."""
    by_id = {result["id"]: result for result in results}
    has_changed = True
    while has_changed:
        has_changed = False
        for name, result in by_id.items():
            for needed in (by_id[it] for it in result.get("rests_on", []) if it in by_id):
                if lowered := _lower_to(needed, by_id[name]):
                    by_id[name], has_changed = lowered, True
    return list(by_id.values())


def _lower_to(needed: Result, result: Result) -> Result | None:
    if result["verdict"] in PASSES and needed["verdict"] not in PASSES:
        reason = f"it rests on {needed['id']}, which is {needed['verdict']}"
        return result | {"verdict": "inconclusive", "reason": reason}
    if (result["verdict"], needed["verdict"]) == ("holds", "conditional"):
        return result | {"verdict": "conditional", "premise": needed.get("premise", needed["id"])}
    return None


def changed_code(before: dict[str, str], now: dict[str, str]) -> list[str]:
    """The files that both runs loaded, with other contents."""
    return sorted(name for name in before.keys() & now.keys() if before[name] != now[name])


def outcomes(report: Report) -> dict[str, str]:
    """What counts of each claim: an error, else its change since the baseline, else its verdict."""
    verdicts: dict[str, str] = {result["id"]: result["verdict"] for result in report["claims"]}
    changes = {change["id"]: change["change"] for change in report.get("changes", [])}
    errors = {result["id"]: "error" for result in report["claims"] if "error" in result}
    return verdicts | changes | errors


def exit_status(report: Report) -> int:
    found = set(outcomes(report).values())
    if "error" in found:
        return 2
    if found & {"refuted", "worse", "gone", "weaker"}:
        return 1
    return 3 if "inconclusive" in found or report["partial"] else 0
