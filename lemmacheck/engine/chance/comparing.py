"""Statistical evidence against a baseline's. Chance alone must not make it look worse."""

import math
import re
from collections.abc import Mapping
from typing import Any

from lemmacheck.engine.chance.wording import apart
from lemmacheck.engine.results import Counterexample, Evidence

Effect = Mapping[str, Any]


def power_lost(old: Evidence, new: Evidence, is_repeat: bool) -> str:
    """Where the terms of the promise cannot be compared: the baseline has none, or has other cases."""
    before, now = old.get("power"), new.get("power")
    if not before or not now or new.get("failed") or old.get("failed"):
        return ""
    has_terms = "terms" in old
    # Other cases may promise other things, unless many have all promised the same.
    is_uniform = len(before) == 1 and (old["cases"] >= 10 or old["cases"] == new["cases"] == 1)
    if has_terms and (old.get("cases_digest") == new.get("cases_digest") or not is_uniform or len(now) > 1):
        return ""
    if not is_repeat and not is_uniform:
        return ""
    levels = [-math.log(min(max(it.get("false_alarm", 0), 1e-300), 0.1)) for it in (old, new)]
    allowed = (1.5 if has_terms else 1.05) * max(levels[1] / levels[0], 1)
    # A case that is added may be the bluntest, and takes nothing away.
    ends = [0] if new["cases"] > old["cases"] else [0, -1]
    for then, later in ((before[end], now[end]) for end in ends):
        if _form(then) != _form(later):
            continue
        sign = -1 if then.get("side") == "below" else 1
        looser, blunter = (sign * (later[it] - then[it]) for it in ("promised", "catches"))
        if looser > 1e-9 * abs(then["promised"]) and (blunter > 0 or len(before) == 1):
            return "the promise went from {} to {}".format(*apart(then["promised"], later["promised"]))
        if blunter > (allowed - 1) * abs(then["catches"] - then["promised"]):
            return "what it catches went from {} to {}".format(*apart(then["catches"], later["catches"], 2))
    return ""


def _form(power: Mapping[str, Any]) -> tuple[str, str]:
    return power.get("of", "rate"), power.get("side", "above")


def is_clearly_worse(old: Counterexample, new: Counterexample) -> bool:
    """Of two refutations with one message. A test stops early, so their intervals always overlap."""
    then, now = _effect(old), _effect(new)
    if "draws" not in then or "draws" not in now:
        return False
    if "strength" in then and "strength" in now:
        return bool(now["strength"] > 2.5 * then["strength"] + 10 / now["draws"])
    if "seen" not in then or "seen" not in now:
        return False
    is_too_low = new["message"] in ("it happens too rarely", "its mean is too low")
    moved = (then["seen"] - now["seen"]) if is_too_low else (now["seen"] - then["seen"])
    if now["of"] == "rate":
        pooled = (then["seen"] * then["draws"] + now["seen"] * now["draws"]) / (then["draws"] + now["draws"])
        return bool(moved > 0 and _surprise(then, pooled) + _surprise(now, pooled) > 10)
    noise = math.hypot(*(it.get("deviation", 0) / math.sqrt(it["draws"]) for it in (then, now)))
    return bool(moved > 5 * noise + 1e-9 * abs(then["seen"]))


def _effect(found: Counterexample) -> Effect:
    if "effect" in found:
        return found["effect"]
    if counted := re.fullmatch(r"(\d{1,15}) failures in ([1-9]\d{0,14}) trials", str(found["got"])):
        return {"of": "rate", "seen": int(counted[1]) / int(counted[2]), "draws": int(counted[2])}
    return {}


def _surprise(effect: Effect, rate: float) -> float:
    pairs = ((effect["seen"], rate), (1 - effect["seen"], 1 - rate))
    terms = (seen * (math.log(seen) - math.log(share)) for seen, share in pairs if seen > 0 and share > 0)
    return float(effect["draws"] * sum(terms))
