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
