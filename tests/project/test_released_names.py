"""What a released manual shows, and what a stored report can name, keeps working."""

import importlib
import json
import pkgutil
from pathlib import Path

import pytest

from lemmacheck import catalogue

# The names of 0.2.0 are all among those of 0.3.0.
RELEASES = sorted(Path(__file__).parent.glob("names-*.json"))
CLAIMS = catalogue.load_claims()
IN_THE_MANUAL = {
    "lemmacheck": "Claim Implementation InputError Trials Unknowns alternative by_profile case_rng count "
    "expect heavy_coefficients learn mistake observe part plain premise require role state_scope tally",
    "lemmacheck.impl.adaptive": "fourier_learner",
    "lemmacheck.impl.bits": "from_text to_bits to_text",
    "lemmacheck.impl.code": "code_for",
    "lemmacheck.impl.dimension": "littlestone_dimension vc_dimension",
    "lemmacheck.impl.km": "bucket_estimate bucket_search fourier_learner heavy_coefficients learn run "
    "sample_size Samples",
    "lemmacheck.impl.language": "Language",
    "lemmacheck.impl.lex": "first_certificate",
    "lemmacheck.impl.targets": "Tree",
    "lemmacheck.impl.wires": "equal",
}


@pytest.mark.parametrize("home", IN_THE_MANUAL)
def test_the_names_of_the_manual_import(home):
    module = importlib.import_module(home)
    assert [name for name in IN_THE_MANUAL[home].split() if not hasattr(module, name)] == []


@pytest.fixture(params=RELEASES, ids=lambda file: file.stem)
def released(request):
    return json.loads(request.param.read_text())


def test_every_check_keeps_its_name_and_takes_its_stored_input(released):
    for claim_id, checks in released["checks"].items():
        for name, parameters in checks.items():
            named = [check for check in CLAIMS[claim_id].checks if check.name == name]
            assert any(check.takes(dict.fromkeys(parameters)) for check in named), (claim_id, name)


def test_every_role_and_part_keeps_its_name(released):
    assert set(released["roles"]) - catalogue.roles_of(CLAIMS.values()).keys() == set()


def test_every_known_wrong_and_right_target_imports(released):
    assert all(callable(pkgutil.resolve_name(target)) for target in released["targets"])
