"""The evidence of the claims `km.*` and `fourier.*` says what ran, on an instance too."""

import json
import re
from fractions import Fraction

import numpy as np
import pytest

from lemmacheck import catalogue
from lemmacheck.impl import adaptive, km
from lemmacheck.impl.bits import from_text, to_rows
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.impl.targets import FREE, Cover, Table, Tree
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.function_files import from_data
from lemmacheck.spec import km as spec

CLAIMS = [claim for name, claim in catalogue.load_claims().items() if name.startswith(("km.", "fourier."))]


def disjoint_terms(terms, width):
    cubes = np.full((terms, terms * width), FREE, np.uint8)
    for term in range(terms):
        cubes[term, term * width : (term + 1) * width] = 1
    return Cover(terms * width, cubes)


def conjunction(inputs):
    node = 1
    for column in range(inputs):
        node = [column, 0, node]
    return Tree.from_nested(inputs, node)


INSTANCES = {
    "a DNF that is 1 on 17% of its inputs": disjoint_terms(6, 5),
    "a single cube": disjoint_terms(1, 40),
    "a single clause": disjoint_terms(40, 1),
    "a tree with a single 1": conjunction(60),
    "a table with a single 0": Table(15, (np.arange(2**15) != 12345).astype(np.uint8)),
    "a tree whose small subtrees are constants": Tree.from_nested(3, [0, [1, [2, 0, 0], 0], [2, 1, 1]]),
}


def cases_on(f, claim_id=None):
    for claim in CLAIMS:
        for check in claim.checks:
            if check.instance and isinstance(f, check.instance) and claim_id in (None, claim.id):
                yield from ((claim.id, case) for case in check.cases(f))


def share_of_ones(target):
    if "table" in target:
        return from_text(target["table"]).mean()
    f = targets.build(target) if "tree" in target else from_data(target)
    if f.inputs <= 16:
        return f(to_rows(np.arange(2**f.inputs), f.inputs)).mean()
    if "tree" in target:
        return (1 - targets.coefficients(target).get(frozenset(), 0)) / 2
    return f(np.random.default_rng(1).integers(2, size=(10_000, f.inputs), dtype=np.uint8)).mean()


@pytest.mark.parametrize("name", INSTANCES)
def test_no_constant_passes_for_a_stand_in(name):
    cases = list(cases_on(INSTANCES[name]))
    assert len({claim_id for claim_id, _ in cases}) == (9 if "tree" in name else 7)
    for claim_id, case in cases:
        ones = share_of_ones(case["target"])
        assert min(ones, 1 - ones) > case.get("epsilon", 0), claim_id


def test_a_stand_in_for_a_dnf_is_more_than_one_of_its_inputs():
    ((_, case),) = cases_on(disjoint_terms(6, 5), "km.learns")
    assert case["norm"] >= 2


@pytest.mark.parametrize("claim_id", ["km.learns", "km.learns-trees", "km.adaptive", "km.heavy-coefficients"])
def test_a_constant_is_no_evidence_of_learning(claim_id):
    assert list(cases_on(Tree.from_nested(20, [3, 1, 1]), claim_id)) == []


def test_the_evidence_names_the_stand_in(lemmacheck, tmp_path):
    rows = ("".join("01-"[bit] for bit in cube) + " 1\n" for cube in disjoint_terms(6, 5).cubes)
    (tmp_path / "dnf.pla").write_text(".i 30\n.o 1\n" + "".join(rows))
    report = lemmacheck("check", "km.learns", "--profile=quick", "--jobs=1", "--instance=dnf.pla", "--json")
    ((evidence,),) = (claim["evidence"] for claim in report["claims"])
    assert re.match(r"a stand-in: the function with all but \d of its 30 inputs fixed", evidence["scope"])


def listed_cases(check):
    for source in check.cases, check.examples:
        cases = source() if callable(source) else source
        if hasattr(cases, "__iter__") and not isinstance(cases, dict):
            yield from cases


def test_a_scope_is_reached_by_cases_that_always_run():
    """Drawn cases may all be small, so the bounds that a scope states are those of its listed ones."""
    compared = 0
    for check in (check for claim in CLAIMS for check in claim.checks if not check.instance):
        for sign, figure, pick in [("n ≤", _inputs, max), ("ε ≥", _epsilon, min), ("L ≤", _norm, max)]:
            if stated := re.search(rf"{sign} ([\d,./e-]*\d)", check.scope_text):
                reached = pick(map(figure, listed_cases(check)))
                assert float(Fraction(stated[1].replace(",", ""))) == pytest.approx(reached), check.name
                compared += 1
    assert compared >= 40


def _inputs(case):
    return case["target"]["inputs"] if "target" in case else case.get("n", case.get("inputs"))


def _epsilon(case):
    return case.get("epsilon") or case["sixty_fourths"] / 64


def _norm(case):
    return case["norm"]


@pytest.mark.parametrize("method", ["km", "adaptive"])
def test_the_command_hands_its_parameters_to_the_method(lemmacheck, tmp_path, method):
    """The claims hold `lemmacheck.learn` to the theorems, and this is the step before it."""
    node = [0, 0, [1, 0, [2, 0, [3, 0, 1]]]]
    (tmp_path / "and.json").write_text(json.dumps({"inputs": 12, "tree": node}))
    f, rng = Tree.from_nested(12, node), np.random.default_rng(0).spawn(2)[0]
    if method == "km":
        theta = spec.theta_for(Fraction(2.75), Fraction(0.972))
        expected = km.run(f, Samples.drawn(12, km.sample_size(12, 2.75, 0.972, 0.2), rng), theta)
        options = ["--norm=2.75", "--epsilon=0.972"]
    else:
        expected, options = adaptive.learn(f, 12, 0.03, 0.2, rng), ["--epsilon=0.03"]
    answer = lemmacheck("learn", "and.json", f"--method={method}", "--delta=0.2", *options, "--json")
    assert answer["samples"] == expected.samples
    assert {frozenset(it["set"]): it["value"] for it in answer["coefficients"]} == (
        expected.hypothesis.coefficients
    )
