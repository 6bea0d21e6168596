"""How promises about chance are described, drawn, and compared with a baseline."""

import json
from xml.etree import ElementTree

import chance_experiments as it
import pytest
from chance_experiments import judged
from jsonschema import Draft202012Validator
from scipy import stats

from lemmacheck import Claim, Distribution, Trials
from lemmacheck.engine.baselines.comparison import evidence_lost, is_same_fault
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim
from lemmacheck.engine.kinds import kind_named
from lemmacheck.reports.reading import SCHEMA

STATISTICAL = kind_named("statistical")
RESULTS = Draft202012Validator(json.loads(SCHEMA.read_text()) | {"required": [], "$ref": "#/$defs/result"})
NEVER = it.coin(0)


def run_of(*promises, level=1e-8, seed=0):
    claim = Claim("test.claim", "a statement")
    claim.statistical([{"case": case} for case in range(len(promises))])(lambda case: promises[case])
    return json.loads(json.dumps(check_claim(claim, RunConfig(seed, "ci", {}, {}, level), Watcher())))


def test_the_weakest_case_leads_and_failures_are_not_pooled():
    promises = it.trials(NEVER, at_most=0.01, catches=0.02), it.trials(it.coin(0.1), at_most=0.2, catches=0.5)
    (entry,) = run_of(*promises)["evidence"]
    assert STATISTICAL.describe(entry).startswith(
        "on the weakest case, a rate of 0.5 or more would be caught"
    )
    assert STATISTICAL.weakness([entry]) == "catches 0.5, promised 0.2"
    assert "failures" not in entry
    assert [power["promised"] for power in entry["power"]] == [0.01, 0.2]


@pytest.mark.parametrize(
    ("promises", "weakness"),
    [
        ([it.trials(NEVER, at_most=1e-12, runs=1)], "weak: catches only 0.99"),
        ([it.trials(NEVER, at_most=0.5, runs=runs) for runs in (2, 999)], "weak: 1 case can catch nothing"),
        ([it.trials(it.coin(0.01), at_least=0.01, at_most=0.01, runs=99)], "weak: catches nothing below"),
        ([it.trials(NEVER, at_most=0.5, catches=0.501)], "catches 0.501, promised 0.5"),
        (
            [it.mean(it.two_values(-2, 2, 0), at_most=9, deviation=1, runs=60)],
            "weak: deviation 1.98, assumed 1",
        ),
        ([it.fit(it.normal(0), stats.norm(), 1000)], "catches a gap of 0.2"),
    ],
)
def test_a_pass_names_its_weakness(promises, weakness):
    result = run_of(*promises)
    assert result["verdict"] == "holds" and RESULTS.is_valid(result)
    assert STATISTICAL.weakness(result["evidence"]) == weakness


def losses(old, new):
    return list(evidence_lost(old, new, is_same_profile=True))


FAIR = it.coin(0.5)


@pytest.mark.parametrize("kind", ["statistical", "exhaustive"])
@pytest.mark.parametrize(
    ("promise", "strict", "loose"),
    [
        (lambda value: it.trials(FAIR, at_most=value, runs=300), 0.5, 0.51),
        (lambda value: it.trials(FAIR, at_least=value, at_most=0.6, runs=300), 0.5, 0),
        (lambda value: it.mean(FAIR, at_most=value, within=(0, 1), runs=300), 0.5, 0.51),
        (lambda value: it.mean(FAIR, at_least=value, within=(0, 1), runs=300), 0.5, 0.49),
        (lambda value: it.mean(FAIR, at_most=0.5, within=(0, value), runs=300), 1, 2),
        (lambda value: it.mean(FAIR, at_most=0.5, deviation=value, runs=300), 0.5, 0.6),
        (lambda value: it.pair(FAIR, FAIR, 300, epsilon=value), 0, 0.1),
        (lambda value: it.pair(FAIR, FAIR, 300, delta=value), 0, 0.1),
    ],
)
def test_a_looser_promise_is_weaker(promise, strict, loose, kind):
    tight, slack = (judged(promise(value), kind) for value in (strict, loose))
    assert losses(tight, slack) and not losses(slack, tight)


@pytest.mark.parametrize(
    ("promise", "sharp", "blunt"),
    [
        (lambda value: it.trials(FAIR, at_most=0.5, runs=value), 300, 299),
        (lambda value: it.trials(FAIR, at_most=0.5, catches=value), 0.6, 0.61),
        (lambda value: it.mean(FAIR, at_least=0.5, deviation=0.5, catches=value), 0.4, 0.39),
        (lambda value: it.fit(FAIR, [0.5, 0.5], value), 300, 299),
    ],
)
def test_a_blunter_test_is_weaker_but_another_level_is_not(promise, sharp, blunt):
    before = run_of(promise(sharp))
    assert losses(before, run_of(promise(blunt))) and not losses(run_of(promise(blunt)), before)
    for level in (1e-6, 1e-10):
        assert not losses(before, run_of(promise(sharp), level=level))


def test_the_power_of_a_released_report_is_described():
    entry = {"kind": "statistical", "check": "<lambda>", "scope": "", "cases": 1, "false_alarm": 1e-8}
    entry |= {"trials": 2100, "failures": 0, "power": [{"promised": 0.25, "catches": 0.3216}]}
    assert STATISTICAL.describe(entry).startswith("a rate of 0.32")


@pytest.mark.parametrize(
    ("promise", "bad", "worse"),
    [
        (lambda value: it.trials(it.coin(value), at_most=0.25, runs=3000), 0.35, 0.8),
        (lambda value: it.trials(it.coin(value), at_most=0, runs=3000), 0.002, 1),
        (lambda value: it.trials(it.coin(value), at_least=0.9, runs=3000), 0.8, 0.3),
        (lambda value: it.mean(it.normal(value), at_least=0, deviation=1, runs=3000), -0.3, -1),
        (lambda value: it.fit(it.coin(value), [0.5, 0.5], 3000), 0.6, 0.9),
        (lambda value: it.pair(it.coin(value), FAIR, 3000), 0.65, 0.99),
    ],
)
def test_a_known_failure_is_told_from_a_worse_one(promise, bad, worse):
    known, *again = (run_of(promise(bad), seed=seed) for seed in range(6))
    later = run_of(promise(worse))
    assert all(is_same_fault(known, result["counterexample"]) for result in again)
    assert not is_same_fault(known, later["counterexample"])
    assert is_same_fault(later, known["counterexample"])


def test_a_rate_that_was_too_high_and_is_too_low_is_another_fault():
    high, low = (run_of(it.trials(it.coin(rate), at_least=0.4, at_most=0.6, runs=300)) for rate in (0.9, 0.1))
    assert not is_same_fault(high, low["counterexample"])


MARKUP = "</text><script>&\x00"
BROKEN = [
    (Distribution(lambda rng: MARKUP, equals={MARKUP: 0.5, "b": 0.5}, runs=300), "statistical"),
    (Distribution(lambda rng: MARKUP, equals={MARKUP: 0.5, "b": 0.5}), "exhaustive"),
    (it.fit(it.normal(1), stats.norm(), 3000), "statistical"),
    (it.mean(it.normal(1), at_most=0, deviation=1, runs=300), "statistical"),
    (it.mean(NEVER, at_least=0.5, within=(0, 1), runs=300), "statistical"),
    (it.mean(FAIR, at_most=0.1), "exhaustive"),
]


@pytest.mark.parametrize(("promise", "kind"), BROKEN)
def test_a_refuted_distribution_or_mean_has_a_picture(promise, kind):
    result = judged(promise, kind)
    svg = ElementTree.fromstring(STATISTICAL.picture(result["counterexample"]))
    assert RESULTS.is_valid(result)
    assert {part.tag.split("}")[1] for part in svg} == {"title", "rect", "text"}


def places(data):
    for key, value in data.items() if isinstance(data, dict) else list(enumerate(data))[:2]:
        yield data, key
        if isinstance(value, dict | list):
            yield from places(value)


SOUND = [
    *BROKEN[1:4],
    (it.pair(FAIR, NEVER, 300), "statistical"),
    (it.trials(FAIR, at_most=0.1, runs=300), "statistical"),
    (it.mean(it.normal(5, 0.1), at_most=5, at_least=5, within=(0, 9), runs=3000), "statistical"),
    (Trials(lambda rng: False, at_most=0.1), "exhaustive"),
]


@pytest.mark.parametrize(("promise", "kind"), SOUND)
def test_a_damaged_report_is_refused_or_usable(promise, kind):
    sound, damaged = judged(promise, kind), judged(promise, kind)
    found, entry = damaged["counterexample"], damaged["evidence"][0]
    fields = [(entry, name) for name in ("power", "weakest", "walked", "false_alarm") if name in entry]
    inside = found["effect"] if found else [holder[name] for holder, name in fields[-2:]]
    for holder, key in [*fields, *places(inside), *places(entry.get("power", []))]:
        kept = holder[key]
        for holder[key] in (None, 0, -1e150, 1e150, 5e-324, 10**400, 10**149, "", [], {}):
            if RESULTS.is_valid(damaged):
                use(sound, damaged)
        holder[key] = kept
    assert damaged["evidence"] == sound["evidence"]


def use(sound, damaged):
    for old, new in ((sound, damaged), (damaged, sound)):
        kind = kind_named(old["evidence"][0]["kind"])
        assert kind.describe(old["evidence"][0])
        kind.weakness(old["evidence"])
        if found := old["counterexample"]:
            (
                STATISTICAL.failure_lines(found),
                STATISTICAL.picture(found),
                is_same_fault(old, new["counterexample"]),
            )


@pytest.mark.parametrize(
    ("catches", "promised", "shown"),
    [
        (0.5929, 0.5, "0.6"),
        (0.4071, 0.5, "0.4"),
        (0.5 + 0.05, 0.5, "0.55"),
        (-0.124, 0, "-0.13"),
        (1, 1, "1"),
        (566.2, 499.5, "570"),
    ],
)
def test_what_a_pass_catches_is_never_rounded_toward_the_promise(catches, promised, shown):
    entry = {"power": [{"of": "mean", "promised": promised, "catches": catches, "bluntness": 0.1}]}
    assert STATISTICAL.weakness([entry]) == f"catches {shown}, promised {promised}"
