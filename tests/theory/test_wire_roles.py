"""In every role, right and known-wrong code get the same verdicts over both wires as in process."""

import os
import sys
from functools import partial
from pathlib import Path

import pytest

from lemmacheck import catalogue, program
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim
from lemmacheck.running.plan import Plan
from lemmacheck.running.worker.loading import load_catalogue
from lemmacheck.wire.programs import Program, remote_code

SERVER = Path(__file__).parents[1] / "serve_role.py"
IS_WHOLE = bool(os.environ.get("LEMMACHECK_WHOLE_WIRE"))  # every stand-in under `ci`
# It keeps a cache by the identity of f, and a program gets a new function in each call.
RIGHT_AS_A_PROGRAM = ":cached_without_the_samples"
CLAIMS = load_catalogue(Plan()).claims
ROLES = [name for name, role in catalogue.roles_of(CLAIMS.values()).items() if role.is_public]


def stand_ins(role, *, wrong):
    registered = catalogue.load_known_wrong() if wrong else catalogue.load_alternatives()
    found = [it for it in registered if it.role == role]
    return found if IS_WHOLE else found[:1]


@pytest.fixture(scope="module", params=["python", "program"])
def wire(request):
    if request.param == "python":
        server = remote_code("any", f"{SERVER}:any_target", sys.executable, [])
    else:
        server = program([sys.executable, SERVER], "any")
    with server:
        yield server


def verdicts(wire, stand_in, claims):
    filled = {stand_in.role: partial(wire, stand_in.role, stand_in.target)}
    run = RunConfig(0, "ci" if IS_WHOLE else "quick", filled, {}, 1e-8)
    return {check_claim(claim, run, Watcher())["verdict"] for claim in claims}


def test_there_are_14_roles():
    assert len(ROLES) == 14


@pytest.mark.parametrize("role", ROLES)
def test_right_code_holds(role, wire):
    claims = [claim for claim in CLAIMS.values() if any(check.lists_any([role]) for check in claim.checks)]
    for right in stand_ins(role, wrong=False):
        assert verdicts(wire, right, claims if IS_WHOLE else claims[:1]) == {"holds"}


@pytest.mark.parametrize("role", ROLES)
def test_wrong_code_is_refuted(role, wire):
    for wrong in stand_ins(role, wrong=True):
        if isinstance(wire, Program) and wrong.target.endswith(RIGHT_AS_A_PROGRAM):
            continue
        assert verdicts(wire, wrong, [CLAIMS[wrong.caught_by]]) == {"refuted"}, wrong.target
