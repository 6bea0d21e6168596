"""Checks right code on many seeds, and prints every verdict that is not a pass.

./run python tools/seeds.py --seeds 100
"""

import argparse
import os
import sys

from lemmacheck.catalogue import load_alternatives
from lemmacheck.running.plan import Plan, Task
from lemmacheck.running.pools.pool import Pool

parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--seeds", type=int, default=100)
parser.add_argument("--profile", default="quick")
parser.add_argument("--others", action="store_true", help="check the second right implementations instead")
options = parser.parse_args()
others = [{it.role: it.target} for it in load_alternatives()]

with Pool(os.cpu_count()) as pool:
    tasks = [
        Task(Plan(seed, options.profile, implementations), claim["heading"])
        for implementations in (others if options.others else [{}])
        for claims in [pool.listing(Plan(implementations=implementations))["claims"]]
        for seed in range(options.seeds)
        for claim in claims
        if claim["roles_bound"] or not implementations
    ]
    failures = 0
    for place, result in pool.results(tasks):
        task = tasks[place]
        if result["verdict"] not in ("holds", "conditional"):
            failures += 1
            why = result["counterexample"] or result["reason"]
            print(f"seed {task.plan.seed}: {result['id']} {task.plan.implementations}: {why}", flush=True)
print(f"{len(tasks) - failures:,} of {len(tasks):,} verdicts are passes")
sys.exit(bool(failures))
