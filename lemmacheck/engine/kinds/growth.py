"""Growth evidence: the counted steps, or the memory, stayed within a bound as the input grew.

This file describes and compares it. `checking/growth_run.py` gathers it, since no one case decides growth.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from lemmacheck.engine.kinds import Kind, figure, plural
from lemmacheck.engine.pictures.growth import draw_growth
from lemmacheck.engine.results import UNITS, CostAt, Counterexample, Evidence, Growth

_DOUBLED = 1.8  # twice the work, less what is still done only once
_LOOSER = 1.3  # how much faster a bound must grow, over the same sizes, to be another bound
_NAMES_SHOWN = 5


class GrowthKind(Kind):
    name, rank = "growth", 45
    needs_numpy = True

    def describe(self, entry: Evidence) -> str:
        established = "; ".join(_describe(it) for it in entry.get("growth", ()) if it["points"])
        return f"{established or 'no size was measured'} ({entry['scope']}; {', '.join(self.figures(entry))})"

    def figures(self, entry: Evidence) -> list[str]:
        return [plural(entry["cases"], "run"), *super().figures(entry)[1:]]

    def weakness(self, entries: Sequence[Evidence]) -> str:
        unseen = {name for entry in entries for it in entry.get("growth", ()) for name in it["unseen"]}
        return f"not counted: {_list_names(sorted(unseen), 1)}" if unseen else ""

    def failure_lines(self, found: Counterexample) -> list[tuple[str, str]]:
        if not (growth := found.get("growth")):
            return []
        lines = [("costs", "\n".join(_table([it for it in growth["points"] if "input" in it], growth)))]
        if "source" in growth:
            lines.append(("where", f"{found.get('file')}:{found.get('line')}: {growth['source']}"))
        return lines

    def picture(self, found: Counterexample) -> str:
        return draw_growth(found["growth"]) if "growth" in found else ""

    def pictures_of_a_pass(self, entry: Evidence) -> list[str]:
        return [draw_growth(it) for it in entry.get("growth", ()) if "constant" in it]

    def worse(self, old: Evidence, new: Evidence) -> str:
        return next(filter(None, (_describe_doubling(before, now) for before, now in _paired(old, new))), "")

    def weaker(self, old: Evidence, new: Evidence) -> str:
        if gone := _resources(old) - _resources(new):
            return f"it no longer bounds the {min(gone)}"
        for before, now in _paired(old, new):
            if _is_looser(before, now):
                return f"the bound on {now['resource']} grows faster than it did"
            if hidden := sorted(set(now["unseen"]) - set(before["unseen"])):
                return f"it cannot count {_list_names(hidden, 2)}"
        return ""

    def is_same_fault(self, old: Counterexample, new: Counterexample) -> bool:
        return not ("growth" in old and "growth" in new and _describe_doubling(old["growth"], new["growth"]))


def _describe(growth: Growth) -> str:
    first, last = growth["points"][0]["size"], growth["points"][-1]["size"]
    text = f"{growth['resource']} at sizes {figure(first)} to {figure(last)}"
    if "constant" in growth:
        unit = "" if growth["resource"] == "steps" else " bytes"
        constant = _format_ratio(growth["constant"]) + unit
        text += (
            f", at most {constant} × the bound from size {figure(growth['judged_from'])}"
            f", and it would have caught n^{growth['would_catch']:g} times this cost"
        )
    if "ended_by" in growth:
        text += f", ended by {growth['ended_by']}"
    return text + (
        f", not counting {_list_names(growth['unseen'], _NAMES_SHOWN)}" if growth["unseen"] else ""
    )


def _format_ratio(number: float) -> str:
    return f"{number:,.0f}" if 100 <= number < 1e12 else f"{number:.3g}"


def _list_names(names: Sequence[str], shown: int) -> str:
    return ", ".join(names[:shown]) + (f" and {len(names) - shown} more" if len(names) > shown else "")


def _table(points: Sequence[CostAt], growth: Growth) -> Iterator[str]:
    rows = [("size", UNITS[growth["resource"]], "÷ bound", "input")]
    for it in points:
        over = "> " if it.get("stopped") else ""
        cost, ratio = f"{it['cost']:,}", _format_ratio(it["cost"] / it["bound"])
        rows.append((figure(it["size"]), over + cost, over + ratio, it["input"]))
    widths = [max(len(row[column]) for row in rows) for column in range(3)]
    for *numbers, shown in rows:
        yield "  ".join([*map(str.rjust, numbers, widths), shown])


# Comparing two runs, whose sizes may differ.


def _resources(entry: Evidence) -> set[str]:
    return {it["resource"] for it in entry.get("growth", ())}


def _paired(old: Evidence, new: Evidence) -> list[tuple[Growth, Growth]]:
    pairs = ((before, now) for before in old.get("growth", ()) for now in new.get("growth", ()))
    return [(before, now) for before, now in pairs if before["resource"] == now["resource"]]


def _finished(growth: Growth) -> list[CostAt]:
    return [it for it in growth["points"] if not it.get("stopped")]


def _shared_sizes(before: Growth, now: Growth) -> list[float]:
    sizes = [it["size"] for it in _finished(before)]
    return [it["size"] for it in _finished(now) if sizes and sizes[0] <= it["size"] <= sizes[-1]]


def _interpolate(growth: Growth, size: float, field: Any) -> float:
    """Between two sizes that ran, on the straight line of a log-log plot."""
    points: list[Any] = _finished(growth)
    low, high = next((pair for pair in pairwise(points) if size <= pair[1]["size"]), points[:1] * 2)
    share = math.log(size / low["size"]) / math.log(high["size"] / low["size"]) if low is not high else 0
    return float(max(low[field], 1e-300) ** (1 - share) * max(high[field], 1e-300) ** share)


def _is_looser(before: Growth, now: Growth) -> bool:
    if len(sizes := _shared_sizes(before, now)) < 2:
        return False
    old, new = (
        _interpolate(it, sizes[-1], "bound") / _interpolate(it, sizes[0], "bound") for it in (before, now)
    )
    return new > _LOOSER * old


def _describe_doubling(before: Growth, now: Growth) -> str:
    """At both of the largest sizes that the runs share, so that one lucky find is no change."""
    sizes = _shared_sizes(before, now)[-2:]
    noise = 1024 if now["resource"] == "memory" else 1
    costs = [(_interpolate(before, size, "cost"), _interpolate(now, size, "cost")) for size in sizes]
    if not costs or any(new < _DOUBLED * old or new < old + noise for old, new in costs):
        return ""
    unit = UNITS[now["resource"]]
    return f"its cost at size {figure(sizes[-1])} went from {costs[-1][0]:,.0f} to {costs[-1][1]:,.0f} {unit}"


KIND = GrowthKind()
