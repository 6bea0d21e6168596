"""Whether a broken promise is the failure that a baseline knows. Chance alone must not make it look worse.

A test stops as soon as it refutes, so the confidence intervals of two failures nearly always overlap. The
estimates themselves are compared instead, with a wide allowance for their noise.
"""

import math

from lemmacheck.engine.chance.wording import Effect

_STANDARD_ERRORS = 5  # by which two means must differ
_LOG_LIKELIHOOD_RATIO = 10  # of "two rates" against "one rate"
_TIMES_AS_STRONG = 2.5  # for the divergence of a distribution or of an event


def is_other_or_worse(then: Effect, now: Effect) -> bool:
    if then["of"] != now["of"] or _is_too_low(then) != _is_too_low(now):
        return True
    if "draws" not in then or "draws" not in now:  # it was computed exactly
        return False
    if "strength" in then and "strength" in now:
        noise = _LOG_LIKELIHOOD_RATIO / now["draws"]
        return bool(now["strength"] > _TIMES_AS_STRONG * then["strength"] + noise)
    if "seen" not in then or "seen" not in now:
        return False
    worsened_by = (then["seen"] - now["seen"]) if _is_too_low(now) else (now["seen"] - then["seen"])
    if now["of"] == "rate":
        return bool(worsened_by > 0 and _log_likelihood_ratio(then, now) > _LOG_LIKELIHOOD_RATIO)
    standard_error = math.hypot(*(it.get("deviation", 0) / math.sqrt(it["draws"]) for it in (then, now)))
    rounding = 1e-14 * abs(then["seen"])
    return bool(worsened_by > _STANDARD_ERRORS * standard_error + rounding)


def _is_too_low(effect: Effect) -> bool:
    least = effect.get("promised", [None])[0]
    return least is not None and "seen" in effect and effect["seen"] < least


def _log_likelihood_ratio(*effects: Effect) -> float:
    """How much better each sample's own rate explains it than the pooled rate does."""
    pooled = sum(it["seen"] * it["draws"] for it in effects) / sum(it["draws"] for it in effects)
    return math.fsum(
        it["draws"] * own * (math.log(own) - math.log(shared))
        for it in effects
        for own, shared in ((it["seen"], pooled), (1 - it["seen"], 1 - pooled))
        if own > 0 and shared > 0
    )
