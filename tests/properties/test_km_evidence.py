"""The proofs about KM fail when the real code is broken, and the learners' checks have their power."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from in_process import checked_under

from lemmacheck import catalogue
from lemmacheck.impl import km
from lemmacheck.impl.targets import Expansion
from lemmacheck.properties.right.km import by_arrays, depth_first
from lemmacheck.properties.wrong import km as wrong
from lemmacheck.spec import fourier
from lemmacheck.spec import km as spec

CLAIMS = catalogue.load_claims()


def result_of(claim_id, is_chosen, profile="quick", **implementations):
    claim = replace(CLAIMS[claim_id])
    claim.checks = [check for check in CLAIMS[claim_id].checks if is_chosen(check) and not check.instance]
    return checked_under(profile, claim, implementations)


def is_proof(check):
    return check.kind.name == "proof"


def is_a_step(check):
    """`test_all_sizes.py` has the whole proofs."""
    others = "a_heavy_bucket_survives a_survivor_weighs_enough the_last_level_has_the_heavy_sets"
    others += " few_survive_at_every_level all_sets_are_within_the_bound errs_within_it_on_the_whole_cube"
    return is_proof(check) and check.name not in others.split()


BREAKS = {
    "the keep test is too strict": (km, "survives", lambda e, threshold: e >= 2 * threshold, "keeps error"),
    "the keep test is too lax": (km, "survives", lambda e, threshold: 2 * e >= threshold, "few error"),
    "the threshold is θ²": (spec, "threshold", lambda theta: theta**2, "keeps"),
    "the threshold is θ²/3": (spec, "threshold", lambda theta: theta**2 / 3, "few error"),
    "the split loses a half": (spec, "split", lambda kept, column: kept, "keeps error"),
    "the accuracy is θ²/3": (spec, "precision", lambda theta: theta**2 / 3, "few error"),
    "the sign of a bit is swapped": (fourier, "sign_value", lambda bit: 2 * bit - 1, "sign"),
    "sign(0) is −1": (fourier, "sign_bit", lambda value: int(value <= 0), "sign"),
}
IDS = {
    "keeps": "km.keeps-heavy",
    "few": "km.few-buckets",
    "error": "km.error-on-accurate",
    "sign": "fourier.sign-rounding",
}


@pytest.mark.parametrize("name", BREAKS)
def test_the_proof_of_a_step_runs_the_real_code(name, monkeypatch):
    module, function, broken, claims = BREAKS[name]
    monkeypatch.setattr(module, function, broken)
    for word in claims.split():
        assert "model" in result_of(IDS[word], is_a_step, "ci")["counterexample"], word


@pytest.mark.parametrize(
    "is_large",
    [
        lambda level, column: len(level) > 64,
        lambda level, column: 64 in level,
        lambda level, column: column >= 64,
        lambda level, column: column == 64,
        lambda level, column: level == frozenset(range(64)),
    ],
)
def test_a_step_that_depends_on_the_size_is_not_proved(is_large):
    def step(level, kept, column, weigh, threshold):
        return km.next_level(level, [] if is_large(level, column) else kept, column, weigh, threshold)

    result = result_of(
        "km.keeps-heavy",
        lambda check: check.name == "each_level_keeps_heavy_buckets",
        **{"km.next_level": step},
    )
    assert result["verdict"] == "inconclusive"
    assert "could be of any size" in result["reason"]


@pytest.mark.parametrize(
    ("claim_id", "found_sets"),
    [("km.keeps-heavy", wrong.unsquared_threshold), ("km.few-buckets", wrong.halved_before_squaring)],
)
def test_the_searches_catch_what_the_proofs_catch_first(claim_id, found_sets):
    result = result_of(claim_id, lambda check: not is_proof(check), **{"km.found_sets": found_sets})
    assert result["verdict"] == "refuted"


def test_an_outside_search_is_proved():
    result = result_of("km.search", is_proof, bucket_search=depth_first)
    assert [entry["paths"] for entry in result["evidence"]] == [2 + 5 + 26, 26]


def by_decimals(columns, estimate, threshold):
    return km.bucket_search(
        columns, lambda level, bucket: Decimal(estimate(level, bucket)), Decimal(threshold)
    )


@pytest.mark.parametrize("search", [by_arrays, by_decimals])
def test_a_search_that_takes_no_unknowns_loses_only_the_proofs(search):
    result = result_of("km.search", lambda check: check.kind.name != "search", bucket_search=search)
    assert result["verdict"] == "holds"
    assert [entry["kind"] for entry in result["evidence"]] == ["exhaustive"]
    assert [", line " in dropped["reason"] for dropped in result["dropped"]] == [True, True]


def test_an_estimator_with_coins_of_its_own_loses_only_the_exact_mean():
    def shuffled(f, samples, level, bucket):
        return km.bucket_estimate(f, np.random.default_rng().permutation(samples), level, bucket)

    result = result_of("fourier.bucket-weight", lambda check: check.roles, bucket_estimate=shuffled)
    assert result["verdict"] == "holds"


def test_a_learner_that_affords_only_the_full_sample_size_is_run_often():
    """It declines the optional cases as KM does, and fails one run in twenty."""

    def learner(f, inputs, norm, epsilon, delta, rng):
        if (inputs, norm, epsilon) != (2, 1, 0.49):
            raise NotImplementedError
        return Expansion({} if rng.random() < 0.05 else {frozenset({0, 1}): 1.0})

    result = result_of("km.learns", lambda check: True, "ci", fourier_learner=learner)
    assert result["counterexample"]["input"]["runs"] == 100
