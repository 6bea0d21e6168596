"""The chains behind `theorem.*` can fail on either side, and say whether the reduction gains anything."""

from fractions import Fraction
from functools import partial
from itertools import cycle
from unittest.mock import Mock

import numpy as np
import pytest

import lemmacheck
from lemmacheck.impl.protocol.decider import decide
from lemmacheck.impl.uniform import uniform_decide
from lemmacheck.properties.theorem import eth
from lemmacheck.properties.theorem.reduction import linear_sample_learner, only_if_consistent
from lemmacheck.properties.wrong.theorem import one_index_for_all_examples

NAMES = ["pac", "rp-versus-np", "eth", "exponential", "online", "uniform"]


def checked(name, **options):
    report = lemmacheck.check(f"theorem.{name}", profile="quick", isolate=False, **options).data
    (result,) = report["claims"]
    return result


@pytest.mark.parametrize("name", NAMES)
def test_a_decider_that_misses_every_second_member_is_refuted_by_the_predicate(name):
    """It is refuted on a single run, where the learner did its job, and not by a count of the misses."""
    role, right = (
        ("uniform.uniform_decide", uniform_decide) if name == "uniform" else ("decider.decide", decide)
    )
    forgets = cycle([False, True])

    def half_complete(*arguments):
        draw = right(*arguments)
        return draw._replace(proof=None) if next(forgets) else draw

    result = checked(name, impl={role: half_complete})
    assert result["verdict"] == "refuted"
    assert result["counterexample"]["message"] == "it rejects a member"


@pytest.mark.parametrize("name", NAMES)
def test_the_evidence_says_whether_the_proofs_are_fewer_than_the_certificates(name):
    search = checked(name)["evidence"][0]
    observed = search["observed"]
    assert observed["members"] and observed["non_members"]
    assert observed["most_examples"] < observed["certificate_bits"]
    assert observed["cases_with_fewer_proofs_than_certificates"] == search["cases"]


def test_the_known_wrong_decider_of_theorem_eth_has_completeness_exactly_one_half():
    """So its refutation under `ci` shows the power against that rate."""
    solved = eth._three_sat(90, True, 11)
    learner, samples = linear_sample_learner(Fraction(1, 2), solved)
    players = solved.z, solved.verifier, solved.code, partial(only_if_consistent, learner), samples
    coins = (Mock(integers=Mock(return_value=np.array([i]))) for i in range(solved.code.length))
    assert 2 * sum(one_index_for_all_examples(*players, rng).accepted for rng in coins) == solved.code.length
