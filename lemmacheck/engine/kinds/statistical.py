"""Statistical evidence: a test of a promise about chance, on independent runs."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from lemmacheck.engine.chance.comparing import is_other_or_worse
from lemmacheck.engine.chance.wording import Power, describe_effect, describe_power, describe_power_briefly
from lemmacheck.engine.kinds import CheckCall, Kind, Work, plural
from lemmacheck.engine.pictures.chance import draw_effect
from lemmacheck.engine.results import Counterexample, Evidence, EvidenceSummary

_POWERS_KEPT = 16


class Statistical(Kind):
    name, rank = "statistical", 40
    needs_numpy = True
    draws = (3, 10, 40)
    shrink_steps = 60  # a case that passes costs all its trials
    has_false_alarms = True
    replays = 1  # each further run would be a further chance of a false alarm

    def judge(self, call: CheckCall) -> None:
        from lemmacheck.engine.chance.refutations import BrokenPromise
        from lemmacheck.engine.chance.statistical import plan_test

        test = plan_test(call.check(), call.false_alarm)
        test.record_terms()
        try:
            test.run(call.seed, call.spread)
        except BrokenPromise as broken:
            call.details["effect"] = broken.effect
            raise
        finally:
            if test.done:
                call.findings |= test.findings()
        call.findings["power"] = test.power()

    def work(self, call: CheckCall) -> Work:
        from lemmacheck.engine.chance.statistical import plan_test

        return partial(plan_test(call.check(), call.false_alarm).run_piece_as_helper, call.seed)

    def summary(self, findings: Sequence[Mapping[str, Any]], false_alarm: float) -> EvidenceSummary:
        entry: EvidenceSummary = {"trials": sum(it["trials"] for it in findings), "false_alarm": false_alarm}
        is_one_rate = all("failures" in it and it["promised"] == findings[0]["promised"] for it in findings)
        if findings and is_one_rate:
            entry["failures"] = sum(it["failures"] for it in findings)
        cases = [it["power"] for it in findings if "power" in it]  # of each case, a power for each side
        cases_with_power = [sides for sides in cases if any("catches" in side for side in sides)]
        entry["power"] = _sharpest_first(
            [side for sides in cases_with_power for side in sides if "catches" in side]
        )
        if cases_with_power:
            weakest = max(cases_with_power, key=lambda sides: sorted(map(_bluntness, sides), reverse=True))
            entry["weakest"] = sorted(weakest, key=_bluntness, reverse=True)
        if len(cases_with_power) < len(cases):
            entry["blind_cases"] = len(cases) - len(cases_with_power)
        return entry

    def shortfall(self, entry: Evidence) -> str:
        is_blind = entry["premise_met"] and not entry["power"]
        return "the trials were too few to catch any breach of the promise" if is_blind else ""

    def describe(self, entry: Evidence) -> str:
        established = [describe_power(side) for side in _weakest(entry)]
        if blind := entry.get("blind_cases"):
            others = "; on the weakest of the others, " if established else ""
            lead = f"{plural(blind, 'case')} could catch nothing{others}"
        else:
            lead = "on the weakest case, " if established and entry["cases"] > 1 else ""
        power = lead + "; ".join(established)
        return f"{power}. Scope: {super().describe(entry)}" if power else super().describe(entry)

    def figures(self, entry: Evidence) -> list[str]:
        return [*super().figures(entry), plural(entry.get("trials", 0), "trial")]

    def weakness(self, entries: Sequence[Evidence]) -> str:
        if blind := sum(entry.get("blind_cases", 0) for entry in entries):
            return f"weak: {plural(blind, 'case')} can catch nothing"
        sides = [side for entry in entries for side in _weakest(entry)]
        return describe_power_briefly(max(sides, key=_bluntness)) if sides else ""

    def failure_lines(self, found: Counterexample) -> list[tuple[str, str]]:
        return describe_effect(found["effect"]) if "effect" in found else []

    def picture(self, found: Counterexample) -> str:
        return draw_effect(found["effect"]) if "effect" in found else ""

    def is_same_fault(self, old: Counterexample, new: Counterexample) -> bool:
        if "effect" in old and "effect" in new:
            return not is_other_or_worse(old["effect"], new["effect"])
        return ("effect" in old) == ("effect" in new)


def _sharpest_first(powers: list[Power]) -> list[Power]:
    """The sharpest for each promised value, and then the bluntest of all."""

    def rank(power: Power) -> float:
        is_failure_rate = (power["of"], power.get("side")) == ("rate", "above")
        return float(power["catches" if is_failure_rate else "bluntness"])

    powers = sorted(powers, key=rank)
    sharpest: dict[Any, Power] = {}
    for power in powers:
        sharpest.setdefault((power["of"], power.get("side"), power["promised"]), power)
    kept = list(sharpest.values())[:_POWERS_KEPT]
    return kept + [power for power in powers[-1:] if power != kept[-1]]


def _bluntness(power: Power) -> float:
    """From 0, if any fault is caught, to 1, if only the worst is. Higher still if it may catch nothing."""
    if "deviations" in power:  # the draws are more spread than the test assumes
        return 1.5
    return float(power.get("bluntness", power.get("catches", 2)))  # release 0.1 stored only the rate caught


def _weakest(entry: Evidence) -> Sequence[Power]:
    return entry.get("weakest") or entry.get("power", [])[-1:]


KIND = Statistical()
