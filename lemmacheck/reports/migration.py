"""Converts the reports of earlier releases. This is the only code that knows how they were worded."""

import re
from typing import Any

from lemmacheck.engine.results import Fault

# Format 1 had no code for a fault. The first pattern that matches its message gives one.
_FAULTS: dict[str, Fault] = {
    "it raised AssertionError": "assertion",
    "it raised |in a child process: ": "raised",
    "it (ended the process|closed its standard|wrote) ": "crash",
    "the check returned False$": "false",
    "z3 found values that break it$": "proof",
    "it (fails|happens) too |it drew |its deviation is too large$": "chance",
}


def from_format_1(report: dict[str, Any]) -> dict[str, Any]:
    """Releases 0.1.0 and 0.2.0 wrote it. A damaged report may raise any error of a look-up or a type."""
    return report | {"format": 2, "claims": list(map(_result, report["claims"]))}


def _result(result: dict[str, Any]) -> dict[str, Any]:
    found = result["counterexample"]
    counted = {name for entry in result["evidence"] for name in entry.get("counted", {})}
    return result | {
        "evidence": [_evidence(entry, result) for entry in result["evidence"]],
        "counterexample": found and _counterexample(found, counted),
    }


def _evidence(entry: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    entry = {"check": "", "premise_met": entry["cases"], "declined": 0} | entry
    if result["verdict"] == "inconclusive":  # it does not say by which check
        entry["falls_short"] = True
    found = result["counterexample"]
    has_stopped = found and found["check"] == entry["check"] and not result.get("surveyed")
    if "counted" not in entry and not entry.get("unfinished") and not has_stopped:
        entry["record"] = _record(entry)
    return entry


def _record(entry: dict[str, Any]) -> dict[str, Any]:
    """Today's search draws other cases, so only those of a list can be compared."""
    is_listed = "draws" not in entry and ("cases_digest" in entry or entry["kind"] == "exhaustive")
    terms = entry.get("terms", {})
    return {
        "digest": entry.get("cases_digest", -1) if is_listed else -1,
        "listed": entry["cases"] if is_listed else 0,
        "answered": entry["premise_met"] if is_listed else 0,
        "by_profile": entry.get("by_profile", False),
        "terms": {
            name: {field: term[field] for field in ("weaker_if", "slack", "cases", "total")}
            for name, term in terms.items()
        },
        "sample": [
            {"case": witness["case"], "seed": witness["seed"], "terms": {name: witness["value"]}}
            for name, term in terms.items()
            for witness in term["witnesses"]
        ],
    }


def _counterexample(found: dict[str, Any], counted: set[str]) -> dict[str, Any]:
    found = found | {"fault": _fault(found, counted), "flattened": True}
    trials = re.fullmatch(r"(\d{1,15}) failures in ([1-9]\d{0,14}) trials", str(found["got"]))
    if trials and found["fault"] == "chance":
        found.setdefault("effect", _rate(int(trials[1]), int(trials[2])))
    return found


def _fault(found: dict[str, Any], counted: set[str]) -> Fault:
    message = found["message"]
    if "effect" in found:
        return "chance"
    if fault := next((fault for pattern, fault in _FAULTS.items() if re.match(pattern, message)), None):
        return fault
    if resource := re.match("wrong number of (.*)", message):  # `expect("number of …")` says so too
        is_count = resource[1] in counted or str(found["expected"]).startswith("at most ")
        return "count" if is_count else "wrong_value"
    return "wrong_value" if message.startswith("wrong ") else "requirement"


def _rate(failures: int, trials: int) -> dict[str, Any]:
    return {"of": "rate", "seen": failures / trials, "draws": trials}
