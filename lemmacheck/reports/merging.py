"""Joining the reports of shards."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lemmacheck.engine.results import Result
from lemmacheck.errors import InputError
from lemmacheck.reports.report import Change, ChangeKind, Report, apply_rests_on, changed_code

_SAME_IN_ALL_SHARDS = ("seed", "profile", "filled", "python", "claim_files", "tests", "instances", "planned")


def merge_shards(shards: Mapping[Path, Report]) -> Report:
    """The report that one run would have given. It is partial if a shard is missing or was cut short."""
    _require_one_run(shards)
    first_path, first = next(iter(shards.items()))
    results: dict[str, Result] = {}
    for path, shard in shards.items():
        for result in shard["claims"]:
            if results.setdefault(result["id"], result) is not result:
                raise InputError(f"has {result['id']}, which another of the reports has too", path)
    places = {name: place for place, name in enumerate(first["planned"])}

    def planned_order(entry: Result | Change) -> int:
        return places.get(entry["id"], len(places))

    report = first.copy()
    report.pop("shard", None)
    report.pop("packages", None)
    report["directory"] = os.path.relpath(first_path.resolve().parent / first.get("directory", "."))
    report["claims"] = apply_rests_on(sorted(results.values(), key=planned_order))
    report["partial"] = not places.keys() <= results.keys()
    tested = {role for shard in shards.values() for role in shard["implementations"]}
    report["implementations"] = {role: it for role, it in _field(first, "filled").items() if role in tested}
    if "code" in first:
        report["code"] = dict(sorted(pair for shard in shards.values() for pair in shard["code"].items()))
    if "changes" in first:
        changes = {change["id"]: change for shard in shards.values() for change in shard["changes"]}
        for result in report["claims"]:
            if result["verdict"] == "inconclusive" != results[result["id"]]["verdict"]:
                changes[result["id"]] = _change_after_lowering(result, changes.get(result["id"]))
        report["changes"] = sorted(changes.values(), key=planned_order)
    return report


def _require_one_run(shards: Mapping[Path, Report]) -> None:
    first_path, first = next(iter(shards.items()))
    digests_so_far: dict[str, str] = {}
    for path, shard in shards.items():
        digests = shard.get("code", {}) | shard.get("packages", {})
        differing = [key for key in _SAME_IN_ALL_SHARDS if _field(shard, key) != _field(first, key)]
        differing += changed_code(digests_so_far, digests)
        if ("code" in shard) != ("code" in first):
            differing.append("the release of lemmacheck")
        if ("changes" in shard) != ("changes" in first) or shard.get("replayed"):
            differing.append("baseline or command")
        if differing:
            raise InputError(f"is not from the same run as {first_path}: they differ in {differing[0]}", path)
        digests_so_far |= digests


def _change_after_lowering(result: Result, in_its_shard: Change | None) -> Change:
    """For a claim that passed in its shard, but rests on one that failed in another."""
    if in_its_shard and in_its_shard["change"] in ("worse", "weaker"):
        return in_its_shard
    has_failed_before = in_its_shard is not None and in_its_shard["change"] == "mended"
    change: ChangeKind = "known" if has_failed_before else "inconclusive"
    return Change(id=result["id"], change=change, detail=result["reason"])


def _field(report: Report, key: str) -> Any:
    """A report of 0.1.0 has no `filled`."""
    return report.get(key, report["implementations"] if key == "filled" else None)
