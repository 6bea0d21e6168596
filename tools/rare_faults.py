"""How many rare faults the search finds under `ci`, beside its peers at the same CPU time.

    uv run --group bench python tools/rare_faults.py [--kept-back] [--peers] [--seeds N] [NAME...]

Each peer gets, on each fault, the CPU time that the search took on it, and at least `--least` seconds.
HypoFuzz is the one that ships in Hypothesis. Atheris gets a generator written for each strategy.
"""

import argparse
import multiprocessing
import os
import random
import signal
import sys
import time
from collections import Counter

import hypothesis
from hypothesis import HealthCheck, Phase, given, settings
from rare_fault_programs import FAULTS

from lemmacheck import Claim
from lemmacheck.engine.case_run import Watcher
from lemmacheck.engine.checking.claim_run import RunConfig, check_claim
from lemmacheck.engine.strategies import shapes

FOUND = 7  # the exit status of a peer that has found the fault


def ours(fault, seed):
    claim = Claim("rare.fault", "it returns True")
    claim.search(fault.strategies)(fault.check)

    class Timer(Watcher):
        found_at = None

        def found(self, counterexample):
            self.found_at = self.found_at or time.process_time()

    started, timer = time.process_time(), Timer()
    result = check_claim(claim, RunConfig(seed, "ci", {}, {}, 1e-8), timer)
    return result, (timer.found_at or time.process_time()) - started


def stop_if_it_fails(fault, case):
    try:
        if not fault.check(**case):
            os._exit(FOUND)
    except ArithmeticError:
        os._exit(FOUND)


def as_a_test(fault, **options):
    @settings(database=None, deadline=None, suppress_health_check=list(HealthCheck), **options)
    @given(hypothesis.strategies.fixed_dictionaries(fault.strategies))
    def test(case):
        stop_if_it_fails(fault, case)

    return test


def plain_hypothesis(fault, seed, start):
    test = hypothesis.seed(seed)(as_a_test(fault, max_examples=10**9, phases=[Phase.generate]))
    start()
    test()


def crosshair(fault, seed, start):
    import hypothesis_crosshair_provider.crosshair_provider  # noqa: F401

    test = as_a_test(fault, max_examples=10**9, phases=[Phase.generate], backend="crosshair")
    start()
    hypothesis.seed(seed)(test)()


def hypofuzz(fault, seed, start):
    from hypothesis.database import InMemoryExampleDatabase
    from hypothesis.extra.hypofuzz.database import HypofuzzDatabase
    from hypothesis.extra.hypofuzz.hypofuzz import FuzzTarget

    database = HypofuzzDatabase(InMemoryExampleDatabase())
    target = FuzzTarget.from_hypothesis_test(as_a_test(fault), database=database)
    target.random = random.Random(seed)
    target._enter_fixtures()
    start()
    while True:
        target.run_one()


def generated(shape, data, depth=0):
    """A value for Atheris, from its FuzzedDataProvider."""
    match shape:
        case shapes.Integers(low, _):
            number = int.from_bytes(data.ConsumeBytes(8), "little", signed=True)
            return number if low is None else abs(number)
        case shapes.Floats():
            return data.ConsumeRegularFloat() if data.ConsumeBool() else data.ConsumeFloatInRange(-1e4, 1e4)
        case shapes.Booleans():
            return data.ConsumeBool()
        case shapes.Text():
            return data.ConsumeBytes(data.ConsumeIntInRange(0, 300 if not depth else 12)).decode("latin-1")
        case shapes.Binary():
            return data.ConsumeBytes(data.ConsumeIntInRange(0, 300))
        case shapes.SampledFrom(values):
            return data.PickValueInList(list(values))
        case shapes.Tuples(parts):
            return tuple(generated(part, data, depth + 1) for part in parts)
        case shapes.Lists(item):
            return [generated(item, data, depth + 1) for _ in range(data.ConsumeIntInRange(0, 300))]
        case shapes.Dictionaries(key, value):
            sizes = range(data.ConsumeIntInRange(0, 6))
            return {generated(key, data, depth + 1): generated(value, data, depth + 1) for _ in sizes}
    if depth > 6 or not data.ConsumeBool():  # the trees
        return data.ConsumeInt(1)
    return [generated(shape, data, depth + 1) for _ in range(data.ConsumeIntInRange(0, 3))]


def atheris(fault, seed, start):
    import atheris
    import rare_fault_programs

    for function in vars(rare_fault_programs).values():
        if getattr(function, "__module__", "") == "rare_fault_programs" and hasattr(function, "__code__"):
            atheris.instrument_func(function)
    atheris.enabled_hooks.add("RegEx")
    atheris.enabled_hooks.add("str")
    described = {name: shapes.shape_of(strategy) for name, strategy in fault.strategies.items()}

    def test(content):
        data = atheris.FuzzedDataProvider(content)
        stop_if_it_fails(fault, {name: generated(shape, data) for name, shape in described.items()})

    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    atheris.Setup([sys.argv[0], f"-seed={seed + 1}", "-use_value_profile=1"], test)
    start()
    atheris.Fuzz()


PEERS = {"Hypothesis": plain_hypothesis, "HypoFuzz": hypofuzz, "CrossHair": crosshair, "Atheris": atheris}


def peer_finds(peer, fault, seed, seconds):
    """Its start-up is free. The timer of CPU time then ends the process."""
    process = multiprocessing.get_context("fork").Process(
        target=peer, args=(fault, seed, lambda: signal.setitimer(signal.ITIMER_PROF, seconds))
    )
    process.start()
    process.join()
    if process.exitcode not in (FOUND, 0, -signal.SIGPROF):
        raise SystemExit(f"{peer.__name__} ended with status {process.exitcode}")
    return process.exitcode == FOUND


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--kept-back", action="store_true", help="the half that the search was not tuned on")
    parser.add_argument("--peers", nargs="*", choices=PEERS, help="all four, if none is named")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--least", type=float, default=2)
    options = parser.parse_args()
    peers = [] if options.peers is None else options.peers or list(PEERS)
    names = options.names or [name for name, it in FAULTS.items() if it.is_kept_back == options.kept_back]
    totals = Counter()
    for name in names:
        fault, line = FAULTS[name], []
        assert not fault.check(*fault.witness), f"the witness of {name} passes"
        for seed in range(options.seeds):
            result, seconds = ours(fault, seed)
            found = {"lemmacheck": result["verdict"] == "refuted"}
            found |= {it: peer_finds(PEERS[it], fault, seed, max(seconds, options.least)) for it in peers}
            totals.update({finder: int(has_found) for finder, has_found in found.items()})
            finders = ", ".join(finder for finder, has_found in found.items() if has_found) or "MISSED"
            line.append(f"{finders} ({result['evidence'][0]['cases']:,} cases, {seconds:.2f} s)")
        print(f"{name:20} {'; '.join(line)}", flush=True)
    print(f"Of {len(names)}:", ", ".join(f"{it} {found / options.seeds:.1f}" for it, found in totals.items()))


if __name__ == "__main__":
    main()
