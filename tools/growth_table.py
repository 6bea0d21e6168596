"""Runs the pairs of tools/growth_pairs.py, and prints the table of docs/methods/catching.md.

./run python tools/growth_table.py [--seeds 20] [--wrong-seeds 3] [--profile ci] [NAME ...]

The exit status is 1 unless right code holds on every seed, and nine tenths of the wrong code is refuted.
"""

import argparse
import inspect
import sys
import time
from collections import Counter

from growth_pairs import PAIRS

import lemmacheck


def verdicts(pair, side, seeds, profile, verbose):
    """How often each verdict came, and the seconds that a run took."""
    code = getattr(pair, side)

    def check(**arguments):
        code(**arguments)

    check.__signature__ = inspect.signature(code)
    claim = lemmacheck.Claim(f"{pair.__name__}.{side}", "It keeps its bound")
    claim.growth(**pair.promise)(check)
    found, started = Counter(), time.process_time()
    for seed in seeds:
        outcome = lemmacheck.check(claim, seed=seed, profile=profile, isolate=False, remember=False)
        found[verdict := outcome.data["claims"][0]["verdict"]] += 1
        if verbose and (verbose > 1 or verdict != ("holds" if side == "right" else "refuted")):
            print(f"seed {seed}: {outcome.data['claims'][0]['evidence']}\n{outcome}", file=sys.stderr)
    return found, (time.process_time() - started) / max(len(seeds), 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all")
    parser.add_argument("--seeds", type=int, default=20, help="for the right code")
    parser.add_argument("--wrong-seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--profile", choices=("quick", "ci", "deep"), default="ci")
    parser.add_argument("-v", "--verbose", action="count", help="show each miss; twice, every run")
    options = parser.parse_args()
    if unknown := set(options.names) - set(PAIRS):
        parser.error(f"no pair is called {min(unknown)}; choose from {', '.join(PAIRS)}")

    print("| pair | right code holds | seconds | wrong code is refuted | seconds |\n|---|---|---|---|---|")
    hits, runs = Counter(), Counter()
    for name in options.names or PAIRS:
        cells = [name]
        for side, wanted, count in (
            ("right", "holds", options.seeds),
            ("wrong", "refuted", options.wrong_seeds),
        ):
            seeds = range(options.first_seed, options.first_seed + count)
            found, seconds = verdicts(PAIRS[name], side, seeds, options.profile, options.verbose)
            hits[side] += found[wanted]
            runs[side] += count
            cells += [f"{found[wanted]} of {count}", f"{seconds:.1f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"| all | {hits['right']} of {runs['right']} | | {hits['wrong']} of {runs['wrong']} | |")
    return int(hits["right"] < runs["right"] or hits["wrong"] < 0.9 * runs["wrong"])


if __name__ == "__main__":
    sys.exit(main())
