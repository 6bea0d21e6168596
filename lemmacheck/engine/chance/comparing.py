"""A broken promise against a baseline's. Chance alone must not make it look worse."""

import math
from collections.abc import Mapping
from typing import Any

Effect = Mapping[str, Any]


def is_other_or_worse(then: Effect, now: Effect) -> bool:
    """A test stops as soon as it refutes, so the intervals of the two always overlap."""
    if then["of"] != now["of"] or _is_too_low(then) != _is_too_low(now):
        return True
    if "draws" not in then or "draws" not in now:
        return False
    if "strength" in then and "strength" in now:
        return bool(now["strength"] > 2.5 * then["strength"] + 10 / now["draws"])
    if "seen" not in then or "seen" not in now:
        return False
    moved = (then["seen"] - now["seen"]) if _is_too_low(now) else (now["seen"] - then["seen"])
    if now["of"] == "rate":
        pooled = (then["seen"] * then["draws"] + now["seen"] * now["draws"]) / (then["draws"] + now["draws"])
        return bool(moved > 0 and _surprise(then, pooled) + _surprise(now, pooled) > 10)
    noise = math.hypot(*(it.get("deviation", 0) / math.sqrt(it["draws"]) for it in (then, now)))
    return bool(moved > 5 * noise + 1e-14 * abs(then["seen"]))


def _is_too_low(effect: Effect) -> bool:
    least = effect.get("promised", [None])[0]
    return least is not None and "seen" in effect and effect["seen"] < least


def _surprise(effect: Effect, rate: float) -> float:
    pairs = ((effect["seen"], rate), (1 - effect["seen"], 1 - rate))
    terms = (seen * (math.log(seen) - math.log(share)) for seen, share in pairs if seen > 0 and share > 0)
    return float(effect["draws"] * sum(terms))
