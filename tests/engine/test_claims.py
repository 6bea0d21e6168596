"""Declaring a claim and its checks."""

import sys

import pytest

import lemmacheck


def test_an_unknown_kind_of_evidence_is_refused_with_the_known_ones(claim):
    with pytest.raises(ValueError, match="'serch' is no kind of evidence; the kinds are proof, "):
        claim.check("serch", [{}])


def test_every_public_name_loads():
    assert all(getattr(sys.modules["lemmacheck"], name) for name in lemmacheck.__all__)


def test_an_unknown_option_is_refused_with_the_known_ones(claim):
    with pytest.raises(TypeError, match="no option drwas; the options are scope, "):
        claim.search([{}], drwas=5)


@pytest.mark.parametrize("draws", [-1, 2.5, True, (1, 2), (1, 2, "3"), None])
def test_draws_are_one_whole_number_or_three(claim, draws):
    with pytest.raises(TypeError, match="a whole number, or three"):
        claim.search([{}], draws=draws)
