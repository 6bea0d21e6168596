"""The report of a run, and the exit status that it earns."""

from typing import Literal, NotRequired, TypedDict

from lemmacheck.engine.results import FALSE_ALARM_BOUND, Profile, Result
from lemmacheck.running.plan import Plan

FORMAT = 1


class Change(TypedDict):
    id: str
    change: Literal["refuted", "gone", "weaker", "inconclusive", "known", "mended"]
    detail: str


class Report(TypedDict):
    format: int
    seed: int
    profile: Profile
    false_alarm_bound: float
    claims: list[Result]
    implementations: dict[str, str]
    claim_files: list[str]
    instances: list[str]
    planned: list[str]  # the claims of the whole run, in all its shards
    partial: bool  # the run was cut short
    directory: NotRequired[str]  # where file names start from, relative to the report's own folder
    shard: NotRequired[str]
    replayed: NotRequired[bool]  # only stored counterexamples ran
    changes: NotRequired[list[Change]]  # against a baseline


def new_report(plan: Plan, results: list[Result]) -> Report:
    return {
        "format": FORMAT,
        "seed": plan.seed,
        "profile": plan.profile,
        "false_alarm_bound": FALSE_ALARM_BOUND,
        "implementations": plan.implementations,
        "claim_files": plan.claim_files,
        "instances": plan.instances,
        "planned": [result["id"] for result in results],
        "partial": False,
        "claims": results,
    }


def exit_status(report: Report) -> int:
    """With a baseline only the changes count, so a known failure stands."""
    outcomes: set[str] = {result["verdict"] for result in report["claims"]}
    if "changes" in report:
        outcomes = {change["change"] for change in report["changes"]}
    if outcomes & {"refuted", "gone", "weaker"}:
        return 1
    return 3 if "inconclusive" in outcomes or report["partial"] else 0
