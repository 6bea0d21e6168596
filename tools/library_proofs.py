"""Tries to prove the forty statements of `library_statements.py`, and prints a row for each.

./run python tools/library_proofs.py [NAME ...]

A statement counts as proved only at the full `max_size` of its strategies.
"""

import sys
import time
from collections.abc import Mapping
from typing import Any

import lemmacheck


def prove_all(statements: Mapping[str, Any], names: list[str], profile: Any = "ci") -> None:
    proved, names = 0, names or list(statements)
    for name in names:
        check, strategies = statements[name]
        claim = lemmacheck.Claim("library", name)
        claim.proof(strategies)(check)
        started = time.process_time()
        [result] = lemmacheck.check(claim, profile=profile, isolate=False, remember=False).data["claims"]
        seconds, [evidence] = time.process_time() - started, result["evidence"]
        size = f"up to {evidence['up_to']} items" if "up_to" in evidence else ""
        remark = result.get("reason") or (result.get("counterexample") or {}).get("input", size)
        print(f"| {name} | {result['verdict']} | {seconds:.2f} s | {remark} |", flush=True)
        proved += result["verdict"] == "holds"
    print(f"{proved} of {len(names)} are proved")


if __name__ == "__main__":
    from library_statements import STATEMENTS

    prove_all(STATEMENTS, sys.argv[1:])
