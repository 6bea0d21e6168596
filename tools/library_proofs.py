"""Tries to prove the forty statements of `library_statements.py`, and prints a row for each.

./run python tools/library_proofs.py [NAME ...]

A statement counts as proved only at the full size of its strategies.
"""

import sys
import time

from library_statements import STATEMENTS

import lemmacheck


def main(names: list[str]) -> None:
    proved = 0
    for name in names:
        check, strategies = STATEMENTS[name]
        claim = lemmacheck.Claim("library", name)
        claim.proof(strategies)(check)
        started = time.process_time()
        [result] = lemmacheck.check(claim, isolate=False, remember=False).data["claims"]
        seconds, paths = time.process_time() - started, sum(it.get("paths", 0) for it in result["evidence"])
        remark = result.get("reason") or (result.get("counterexample") or {}).get("input", "")
        print(f"| {name} | {result['verdict']} | {paths:,} paths | {seconds:.2f} s | {remark} |", flush=True)
        proved += result["verdict"] == "holds"
    print(f"{proved} of {len(names)} are proved")


if __name__ == "__main__":
    main(sys.argv[1:] or list(STATEMENTS))
