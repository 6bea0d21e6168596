"""A role gives its implementation copies, and counts as tested only if it was called."""

import multiprocessing
from collections import Counter, OrderedDict, defaultdict, deque
from functools import cache

import numpy as np
import pytest
from in_process import checked

import lemmacheck as api
from lemmacheck import (
    Claim,
    expect,
    part,
    role,
)
from lemmacheck.engine.exceptions import MisusedClaim


@role(builtin=abs)
def size(implementation, x):
    return implementation(x)


@role(builtin=abs)
def ignoring(implementation, x):
    return abs(x)


def in_a_fork(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()


def test_an_implementation_cannot_change_its_arguments(claim):
    @role(builtin=len)
    def size(implementation, rows):
        return implementation(rows)

    @claim.exhaustive(roles=[size])
    def unchanged():
        rows = [[1], np.ones(1)]
        size(rows)
        expect("rows", got=[rows[0], rows[1].tolist()], expected=[[1], [1.0]])

    assert checked(claim, size=lambda rows: (rows[0].clear(), rows[1].fill(0)))["verdict"] == "holds"


@pytest.mark.parametrize(
    ("filled", "check"), [(size, lambda: abs(1) == 1), (ignoring, lambda: ignoring(1) == 1)]
)
def test_a_role_counts_as_tested_only_if_it_was_called(claim, filled, check):
    claim.exhaustive(roles=[filled])(check)
    report = api.check(claim, impl={filled.name: lambda x: 0}).data
    assert (report["claims"][0]["verdict"], report["implementations"]) == ("inconclusive", {})


def test_a_stop_iteration_does_not_end_the_checks_loop(claim):
    claim.exhaustive(roles=[size])(lambda: all(map(size, [1, 2])))
    assert checked(claim, size=lambda x: next(iter(())))["verdict"] == "refuted"


def test_two_parts_cannot_collapse_into_one(claim):
    square, cube = part(lambda x: x**2), part(lambda x: x**3)
    claim.exhaustive(roles=[square, cube])(lambda: square(3) == cube(3))
    with pytest.raises(MisusedClaim, match="two of its roles"):
        checked(claim)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_call_in_a_fork_counts(claim):
    claim.exhaustive(roles=[size])(lambda: in_a_fork(lambda: size(1)))
    assert checked(claim, size=abs)["verdict"] == "holds"


def test_a_cache_that_two_claims_share_does_not_hide_a_call():
    cached = cache(size)
    claims = [Claim(name, "s", roles=[size]) for name in "ab"]
    for claim in claims:
        claim.exhaustive()(lambda: cached(-1) == 1)
    assert api.check(*claims, impl={"size": abs}, jobs=1).passed


@pytest.mark.parametrize(
    "make",
    [lambda: Counter("ab"), lambda: OrderedDict(a=1), lambda: defaultdict(int, a=1), lambda: deque("ab")],
)
def test_an_implementation_cannot_pass_by_emptying_the_checks_own_collection(claim, make):
    @claim.exhaustive(roles=[size])
    def counts():
        items = make()
        assert size(items) == len(items)

    assert checked(claim, size=lambda items: items.clear() or 0)["verdict"] == "refuted"
    assert checked(claim, size=lambda items: len(items) * (items == make()))["verdict"] == "holds"
