"""A replay passes only if the fault is gone."""

import pytest

OWN = """
import os, time
from lemmacheck import Claim
claim = Claim("own", "s")
def total(x, seen=[]):
    seen.append(x)
    return {body}
@claim.exhaustive([{{"x": x}} for x in range(1, 60)])
def is_itself(x):
    assert total(x) == x
"""


@pytest.mark.parametrize(
    ("body", "status"),
    [("sum(seen)", 1), ("seen[0]", 1), ("x + os.urandom(1)[0] % 2", 1), ("time.sleep(99)", 3)],
)
def test_a_replay_does_not_pass_while_the_fault_stands(lemmacheck, tmp_path, body, status):
    (tmp_path / "own.py").write_text(OWN.format(body=body))
    lemmacheck(
        "check",
        "--claims",
        "own.py",
        "--timeout",
        30 if status == 1 else 1,
        "--report",
        "r.json",
        status=status,
    )
    lemmacheck("replay", "r.json", status=status)
    (tmp_path / "own.py").write_text(OWN.format(body="x"))
    lemmacheck("replay", "r.json", "--timeout", 30)


WITH_A_ROLE = """
from hypothesis import strategies as st
from lemmacheck import Claim, role

@role(builtin=abs)
def size(implementation, x):
    return implementation(x)

class Box:
    def __init__(self, x):
        self.x = x
    def __repr__(self):
        return f"Box({{self.x}})"

claim = Claim("own", "s")
claim.exhaustive(roles=[size])(lambda: size(-1) == 1)

@claim.search({{"box": st.integers({least}, 99).map(Box)}})
def lists_no_role(box):
    assert box.x < 5
"""


def test_a_replay_of_a_lost_input_also_runs_the_checks_that_list_no_role(lemmacheck, tmp_path):
    (tmp_path / "own.py").write_text(WITH_A_ROLE.format(least=0))
    options = ["--claims=own.py", "--impl=size=math:fabs", "--profile=quick", "--report=r.json"]
    lemmacheck("check", *options, status=1)
    (tmp_path / "own.py").write_text(WITH_A_ROLE.format(least=10))
    (result,) = lemmacheck("replay", "r.json", "--json", status=1)["claims"]
    assert "not_replayed" in result and result["counterexample"]["check"] == "lists_no_role"
