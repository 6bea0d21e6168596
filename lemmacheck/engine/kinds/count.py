"""Counted evidence: a resource stayed within its limit. A check of any kind adds it, by calling `count`."""

import sys
from typing import Any, cast

from lemmacheck.engine.kinds import Kind
from lemmacheck.engine.results import Evidence, Resource
from lemmacheck.engine.state import CaseRecord

_SHARED = ("check", "scope", "cases", "premise_met", "declined", "instance")


class Count(Kind):
    name, rank = "count", 50

    def side_evidence(self, entry: Evidence, record: CaseRecord) -> list[Evidence]:
        counted: dict[str, Resource] = {
            name: {"used": _stored(use["used"]), "limit": _stored(use["limit"])}
            for name, use in record.counted.items()
        }
        shared = cast(Evidence, {field: value for field, value in entry.items() if field in _SHARED})
        return [shared | {"kind": self.name, "counted": counted}] if counted else []

    def describe(self, entry: Evidence) -> str:
        uses = ", ".join(
            _use(name, use["used"], use["limit"]) for name, use in entry.get("counted", {}).items()
        )
        cases = entry.get("premise_met") or entry["cases"]
        return f"{uses}; the most in {cases:,} cases" if cases > 1 else uses


def _stored(number: Any) -> int | float | None:
    if abs(number) > sys.float_info.max:
        return None
    return int(number) if number == int(number) else float(number)


def _use(name: str, used: float | None, limit: float | None) -> str:
    return f"{name} {_number(used)} (limit {_number(limit)})"


def _number(number: float | None) -> str:
    if number is None:
        return "∞"
    return f"{number:,}" if isinstance(number, int) else f"{number:,.6g}"


KIND = Count()
