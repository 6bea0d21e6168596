"""Joining the reports of shards."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lemmacheck.engine.results import Result
from lemmacheck.errors import InputError
from lemmacheck.reports.foundations import on_their_foundations
from lemmacheck.reports.report import Change, Report, changed_code

_SHARED = ("seed", "profile", "filled", "python", "claim_files", "tests", "instances", "planned")


def merged(shards: Mapping[Path, Report]) -> Report:
    """The report that one run would have given. It is partial if a shard is missing or was cut short."""
    first_path, first = next(iter(shards.items()))
    results: dict[str, Result] = {}
    changes: dict[str, Change] = {}
    code: dict[str, str] = {}
    packages: dict[str, str] = {}
    tested: dict[str, str] = {}
    for path, shard in shards.items():
        differing = [key for key in _SHARED if _field(shard, key) != _field(first, key)]
        differing += changed_code(code | packages, shard.get("code", {}) | shard.get("packages", {}))
        if ("code" in shard) != ("code" in first):
            differing.append("the release of lemmacheck")
        code |= shard.get("code", {})
        packages |= shard.get("packages", {})
        tested |= shard["implementations"]
        if differing or ("changes" in shard) != ("changes" in first) or shard.get("replayed"):
            what = differing[0] if differing else "baseline or command"
            raise InputError(f"is not from the same run as {first_path}: they differ in {what}", path)
        for result in shard["claims"]:
            if results.setdefault(result["id"], result) is not result:
                raise InputError(f"has {result['id']}, which another of the reports has too", path)
        changes |= {change["id"]: change for change in shard.get("changes", [])}
    report = first.copy()
    report["directory"] = os.path.relpath(first_path.resolve().parent / first.get("directory", "."))
    report.pop("shard", None)
    report.pop("packages", None)
    order = {name: place for place, name in enumerate(first["planned"])}
    report["claims"] = on_their_foundations(
        sorted(results.values(), key=lambda result: order.get(result["id"], len(order)))
    )
    report["implementations"] = {
        role: target for role, target in _field(first, "filled").items() if role in tested
    }
    if "code" in first:
        report["code"] = dict(sorted(code.items()))
    report["partial"] = not order.keys() <= results.keys()
    if "changes" in first:
        for result in report["claims"]:
            if result["verdict"] == "inconclusive" != results[result["id"]]["verdict"]:
                changes[result["id"]] = _on_a_failed_foundation(result, changes.get(result["id"]))
        report["changes"] = sorted(changes.values(), key=lambda change: order.get(change["id"], len(order)))
    return report


def _on_a_failed_foundation(result: Result, in_its_shard: Change | None) -> Change:
    """Its shard saw it pass, and so called it mended if it had failed in the baseline too."""
    if in_its_shard and in_its_shard["change"] in ("worse", "weaker"):
        return in_its_shard
    is_known = in_its_shard is not None and in_its_shard["change"] == "mended"
    return Change(id=result["id"], change="known" if is_known else "inconclusive", detail=result["reason"])


def _field(report: Report, key: str) -> Any:
    return report.get(key, report["implementations"] if key == "filled" else None)
