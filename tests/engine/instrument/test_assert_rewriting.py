"""An `assert` must be able to fail."""

import os

import pytest

import lemmacheck as api
from lemmacheck.importing import import_file


@pytest.mark.parametrize(
    "test",
    [
        "(x < 0 for x in [1])",
        "[x < 0 for x in [1]]",
        "map(bool, [0])",
        "np.zeros(1).all",
        "np.all(x for x in [0])",
    ],
)
def test_an_assert_that_cannot_fail_is_a_misused_claim(tmp_path, test):
    (tmp_path / "always.py").write_text(
        "from lemmacheck import Claim; import numpy as np\nclaim = Claim('c', 's')\n@claim.exhaustive()\n"
        f"def f():\n    assert {test}\n"
    )
    error = api.check(import_file(tmp_path / "always.py").claim).data["claims"][0]["error"]
    assert "line 5 asserts a" in error["message"] and error["line"] == 5


def test_asserts_survive_optimisation(lemmacheck, tmp_path):
    (tmp_path / "own.py").write_text(
        "from lemmacheck import Claim\nc = Claim('c', 's')\n"
        "@c.exhaustive([{'n': 1}])\ndef f(n):\n    assert n + 1 == n\n"
    )
    optimised = os.environ | {"PYTHONOPTIMIZE": "1"}
    lemmacheck("check", "--claims", "own.py", "--report", "r.json", status=1, env=optimised)
    assert "asserts" in lemmacheck("replay", "r.json", "--pdb", status=2, env=optimised).stderr
