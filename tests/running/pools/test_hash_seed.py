"""The hash seed follows `--seed`, and a counterexample replays under its own."""

import json

CLAIMS = """
import os, sys
from lemmacheck import Claim

@Claim("hash.seed", "strings hash as they do under hash seed 0").exhaustive()
def is_not_randomised():
    assert not sys.flags.hash_randomization, os.environ["PYTHONHASHSEED"]
"""


def test_the_hash_seed_follows_the_seed_and_replays(lemmacheck, tmp_path):
    (tmp_path / "claims.py").write_text(CLAIMS)
    (tmp_path / "pyproject.toml").write_text(f"[tool.lemmacheck]\nseed = {2**32 + 7}\njobs = 1\n")
    lemmacheck("check", "--claims", "claims.py", "--seed", 0)
    report = lemmacheck("check", "--claims", "claims.py", "--json", "--report", "r.json", status=1)
    found = report["claims"][0]["counterexample"]
    assert found["hash_seed"] == 7 and "repeats_alone" not in found
    assert (
        "(Pdb) '7'"
        in lemmacheck(
            "replay", "r.json", "--pdb", status=1, input="p os.environ['PYTHONHASHSEED']\nc\n"
        ).stdout
    )

    report["seed"] = 0
    (tmp_path / "r.json").write_text(json.dumps(report))
    assert lemmacheck("replay", "r.json", "--json", status=1)["claims"][0]["counterexample"]["hash_seed"] == 7

    report["seed"] = found.pop("hash_seed")  # as in a report of an earlier release
    (tmp_path / "r.json").write_text(json.dumps(report))
    lemmacheck("replay", "r.json")
