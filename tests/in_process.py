"""Checks a claim in this process, with no worker."""

import gc
import json

from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim
from lemmacheck.engine.checking.replay import replay_claim
from lemmacheck.engine.instrument import freeze_heap


def freeze_if_large():
    """As a worker does after its imports. Else each search would scan all that the test session holds."""
    if len(gc.get_objects()) > 30_000:
        freeze_heap()


def checked(claim, seed=0, **implementations):
    return checked_under("ci", claim, implementations, seed, false_alarm=1e-8)


def checked_under(profile, claim, implementations=None, seed=0, false_alarm=1e-9):
    freeze_if_large()
    return check_claim(claim, RunConfig(seed, profile, implementations or {}, {}, false_alarm), Watcher())


def replayed(claim, result):
    stored = json.loads(json.dumps(result["counterexample"]))
    return replay_claim(claim, stored, RunConfig(99, "ci", {}, {}, 1e-8), Watcher())
