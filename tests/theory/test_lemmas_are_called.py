"""A claim calls each lemma that it lists, and no function of `spec` lies unused. Calls are traced."""

import importlib
import inspect
import pkgutil

import pytest

from lemmacheck import Claim, catalogue, spec
from lemmacheck.spec import erratum, lex

CLAIMS = catalogue.load_claims()


def code_of(function):
    return inspect.unwrap(function).__code__


def lemmas_missing(claim, calls):
    return [lemma.__name__ for lemma in claim.lemmas if code_of(lemma) not in calls]


def functions_of_spec():
    for found in pkgutil.walk_packages(spec.__path__, f"{spec.__name__}."):
        for value in vars(importlib.import_module(found.name)).values():
            if inspect.isfunction(inspect.unwrap(value)) and value.__module__ == found.name:
                yield value


@pytest.fixture(scope="module")
def calls(quick_run):
    return {claim.id: quick_run(claim).calls for claim in CLAIMS.values()}


def test_every_claim_calls_the_lemmas_that_it_lists(calls):
    missing = {claim.id: lemmas_missing(claim, calls[claim.id]) for claim in CLAIMS.values()}
    assert {name: lemmas for name, lemmas in missing.items() if lemmas} == {}


def test_every_function_of_spec_is_called_by_a_claim(calls):
    called, functions = set().union(*calls.values()), list(functions_of_spec())
    assert lex.in_lex in functions
    assert [f"{it.__module__}.{it.__name__}" for it in functions if code_of(it) not in called] == []


def test_a_lemma_that_is_only_named_is_missing_and_a_cached_one_is_not(quick_run):
    claim = Claim("own", "It calls one lemma of two", lemmas=[erratum.fewest_lex_calls, lex.in_lex])

    @claim.exhaustive()
    def calls_the_first():
        assert callable(lex.in_lex)
        assert erratum.fewest_lex_calls(3) == 2

    erratum.fewest_lex_calls(3)
    assert lemmas_missing(claim, quick_run(claim).calls) == ["in_lex"]
