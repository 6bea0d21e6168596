"""One traced run of each built-in claim under `quick`: its evidence, and the lemmas that it calls."""

import cProfile
import importlib
import inspect
import pkgutil
import sys
from functools import cache
from typing import NamedTuple

import pytest
from all_sizes_proofs import WHOLE
from in_process import checked_under

from lemmacheck import Claim, catalogue, spec
from lemmacheck.reports.run_text import in_brief
from lemmacheck.spec import erratum, lex

CLAIMS = catalogue.load_claims()
KINDS = {"P": "proof", "X": "exhaustive", "H": "search", "S": "statistical", "C": "count"}
LEAST_EVIDENCE = """
dimension.vc:XH dimension.littlestone:XH dimension.bounds:H code.corrects:XH code.decoder-total:H
code.constant-rate:X verifier.sat:PH verifier.colouring:PH verifier.universal:PH lex.verifier:PH
lex.first-certificate:PH lex.oracle-calls:C universal.reduction:XH cert.definition:PH cert.vc-dimension:PXH
cert.littlestone-dimension:PXH cert.sparse:PH cert.tree:PH cert.circuit:PH cert.enumerable:X
cert.uniform-trivial:X pac.error:XH pac.erm:HS pac.erm-by-oracle:HC pac.few-samples:XSC pac.sparse:HS
pac.many-samples:SC pac.tradeoff:HC protocol.completeness:XHS protocol.perfect-soundness:PXH protocol.cost:C
protocol.decider:XSC uniform.definition:PH uniform.vc-dimension:XH uniform.enumerable:X
uniform.few-samples:S uniform.many-samples:S uniform.markov:XH uniform.completeness:XS
uniform.perfect-soundness:PH uniform.decider:SC online.one-mistake:XHC online.sparse:XH
online.many-mistakes:HC online.to-pac:SC theorem.pac: theorem.rp-versus-np: theorem.eth:
theorem.exponential: theorem.uniform: theorem.online: fourier.spectrum:XH fourier.bucket-weight:X
fourier.tree-norm:XH fourier.norm-at-least-one:XH fourier.sign-rounding:XH km.estimates:H km.search:H
km.keeps-heavy:H km.few-buckets:PHC km.queries:HC km.hypothesis:H km.error-on-accurate:H
km.accuracy-probability:XS km.sample-size:PH km.heavy-coefficients:S km.learns:S km.learns-trees:S
km.adaptive:SC erratum.dimension-zero: erratum.oracle-calls: erratum.erm-lower-bound:
erratum.uniform-completeness: erratum.universal-clock:
"""


class Traced(NamedTuple):
    result: dict
    calls: set  # the code of each function that ran


def forget_cached_results():
    """An answer that an earlier claim left in a cache would hide the calls behind it."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("lemmacheck.spec", "lemmacheck.properties")):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()


@cache
def quick_run(claim):
    forget_cached_results()
    with cProfile.Profile(subcalls=False, builtins=False) as tracer:
        result = checked_under("quick", claim, seed=1)
    return Traced(result, {entry.code for entry in tracer.getstats()})


def test_quick_passes_with_all_the_evidence_promised():
    results = {name: quick_run(claim).result for name, claim in CLAIMS.items()}
    for name, letters in (entry.split(":") for entry in LEAST_EVIDENCE.split()):
        assert {KINDS[letter] for letter in letters} <= {it["kind"] for it in results[name]["evidence"]}, name
    for name, result in results.items():
        assert result["verdict"] == ("conditional" if name.startswith("theorem.") else "holds"), name
        assert set(result.get("rests_on", [])) <= results.keys()
        assert "weak" not in in_brief(result), name


@pytest.mark.parametrize("claim_id", WHOLE)
def test_just_these_are_proved_for_all_sizes_and_nothing_is_left_to_the_reader(claim_id):
    evidence = quick_run(CLAIMS[claim_id]).result["evidence"]
    assert [entry["check"] for entry in evidence if entry.get("all_sizes")] == WHOLE[claim_id]
    assert not any("left_to_reader" in entry for entry in evidence)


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
def calls():
    return {claim.id: quick_run(claim).calls for claim in CLAIMS.values()}


def test_every_claim_calls_the_lemmas_that_it_lists(calls):
    missing = {claim.id: lemmas_missing(claim, calls[claim.id]) for claim in CLAIMS.values()}
    assert {name: lemmas for name, lemmas in missing.items() if lemmas} == {}


def test_every_function_of_spec_is_called_by_a_claim(calls):
    called, functions = set().union(*calls.values()), list(functions_of_spec())
    assert lex.in_lex in functions
    assert [f"{it.__module__}.{it.__name__}" for it in functions if code_of(it) not in called] == []


def test_a_lemma_that_is_only_named_is_missing_and_a_cached_one_is_not():
    claim = Claim("own", "It calls one lemma of two", lemmas=[erratum.fewest_lex_calls, lex.in_lex])

    @claim.exhaustive()
    def calls_the_first():
        assert callable(lex.in_lex)
        assert erratum.fewest_lex_calls(3) == 2

    erratum.fewest_lex_calls(3)
    assert lemmas_missing(claim, quick_run(claim).calls) == ["in_lex"]
