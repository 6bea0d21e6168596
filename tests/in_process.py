"""Checks a claim in this process, with no worker."""

import json

from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import Run, check_claim
from lemmacheck.engine.checking.replay import replay_claim


def checked(claim, seed=0, **implementations):
    return check_claim(claim, Run(seed, "ci", implementations, {}, 1e-8), Watcher())


def replayed(claim, result):
    stored = json.loads(json.dumps(result["counterexample"]))
    return replay_claim(claim, stored, Run(99, "ci", {}, {}, 1e-8), Watcher())
