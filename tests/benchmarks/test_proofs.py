"""Proofs of ordinary Python, beside CrossHair on the same functions. Neither side's start-up is counted."""

import ast
import inspect
import re
import statistics
import sys
import time
from functools import partial
from importlib.util import module_from_spec, spec_from_file_location

import pytest
from benchmarks import proved_programs, sized_programs
from hypothesis import strategies as st
from in_process import checked

from lemmacheck import Claim

SECONDS = 10  # of CPU, after which CrossHair is stopped
TIMED_SIZE, LARGEST_SIZE = 5, 64
PROVED = ("holds", "CONFIRMED")
CONTRACT = '''from benchmarks.sized_programs import {name}

def at_one_size({parameters}) -> bool:
    """
    pre: {premise}
    post: _
    """
    return {name}({argument})
'''
SIZED = dict(inspect.getmembers(sized_programs, inspect.isfunction))
PROGRAMS = dict(inspect.getmembers(proved_programs, inspect.isfunction))


def by_lemmacheck(function):
    """A `pre` of the form `low <= x <= high` gives bounds, and any other is assumed."""
    premises = [it for line in re.findall("pre: (.*)", function.__doc__) for it in line.split(" and ")]
    chains = [it.split(" <= ") for it in premises]
    bounds = {it[1]: (ast.literal_eval(it[0]), ast.literal_eval(it[2])) for it in chains if len(it) == 3}
    names, claim = list(inspect.signature(function).parameters), Claim("benchmark", function.__name__)

    @claim.proof()
    def holds(unknown):
        inputs = {name: unknown.integer(name, *bounds.get(name, ())) for name in names}
        unknown.assume(*(inputs[it[0]] <= inputs[it[1]] for it in chains if len(it) == 2))
        return function(**inputs)

    return checked(claim)["verdict"]


def by_crosshair(function):
    from crosshair.core_and_libs import analyze_function, run_checkables
    from crosshair.options import AnalysisOptionSet

    options = AnalysisOptionSet(
        report_all=True, per_condition_timeout=SECONDS, max_uninteresting_iterations=10**9
    )
    return run_checkables(analyze_function(function, options))[0].state.name


PROVERS = {"lemmacheck": by_lemmacheck, "CrossHair": by_crosshair}
cpu_seconds = {}


def prover_of(name, by, size, folder):
    """The proof of one program, ready to run. Only one of `SIZED` has a size."""
    if name in PROGRAMS:
        return partial(PROVERS[by], PROGRAMS[name])
    takes_text = "text" in SIZED[name].__annotations__
    if by == "lemmacheck":
        exactly, claim = {"min_size": size, "max_size": size}, Claim("benchmark", name)
        given = {"text": st.text(**exactly)} if takes_text else {"items": st.lists(st.integers(), **exactly)}
        claim.proof(given)(SIZED[name])
        return lambda: checked(claim)["verdict"]
    # CrossHair reads its contract from a file, and is faster on separate ints than on a list.
    names = [f"x{place}" for place in range(size)]
    (file := folder / f"{name}_{size}.py").write_text(
        CONTRACT.format(
            name=name,
            parameters="text: str" if takes_text else ", ".join(f"{it}: int" for it in names),
            premise=f"len(text) == {size}" if takes_text else True,
            argument="text" if takes_text else f"[{', '.join(names)}]",
        )
    )
    module = sys.modules[file.stem] = module_from_spec(spec := spec_from_file_location(file.stem, file))
    spec.loader.exec_module(module)
    return partial(by_crosshair, module.at_one_size)


def cpu_timed(prove):
    started = time.process_time()
    return prove(), time.process_time() - started


@pytest.mark.parametrize("by", PROVERS)
@pytest.mark.parametrize("name", [*PROGRAMS, *SIZED])
def test_proof(timed, name, by, tmp_path):
    if by == "CrossHair":
        pytest.importorskip("crosshair")
    prover_of("escape", by, 1, tmp_path)()  # loads z3
    prove = prover_of(name, by, TIMED_SIZE, tmp_path)

    def remark(outcome):
        return f"{outcome[0]}; {outcome[1]:.3g} s of CPU"

    verdict, cpu_seconds[name, by] = timed(
        f"proof of {name}", partial(cpu_timed, prove), by=by, rounds=1, warm_up=False, remark=remark
    )
    assert by == "CrossHair" or verdict == "holds"


def report(capsys, what, ratios, target):
    with capsys.disabled():
        print(f"\n{what}: {statistics.median(ratios):.1f}× at the median, against a target of {target}×")
    assert statistics.median(ratios) >= target


def test_median_speed(capsys):
    """Where CrossHair gives no answer, the time at which it was stopped counts."""
    names = [*PROGRAMS, *SIZED]
    if len(cpu_seconds) < len(PROVERS) * len(names):
        pytest.skip("it needs every timing above")
    ratios = [cpu_seconds[name, "CrossHair"] / cpu_seconds[name, "lemmacheck"] for name in names]
    report(capsys, "CrossHair's CPU time over ours", ratios, 8)


largest_sizes = {}


@pytest.mark.parametrize("by", PROVERS)
@pytest.mark.parametrize("name", SIZED)
def test_largest_size(name, by, tmp_path, capsys):
    """It stops at the first size that fails, or whose time, at the last rate of growth, would be too long."""
    if by == "CrossHair":
        pytest.importorskip("crosshair")
    size, seconds, step, growth = 3, 0.0, 1, 1.0
    while size < LARGEST_SIZE and seconds * growth <= SECONDS:
        verdict, taken = cpu_timed(prover_of(name, by, size + step, tmp_path))
        if verdict not in PROVED or taken > SECONDS:
            break
        size, growth, seconds = size + step, taken / max(seconds, 0.1), taken
        step = min(size // 4, LARGEST_SIZE - size) if growth < 1.6 and taken < 0.5 else 1
        step = max(step, 1)
    largest_sizes[name, by] = size
    with capsys.disabled():
        print(f"\n{name}: {by} proves {size} items in {seconds:.2f} s")


def test_median_size(capsys):
    if len(largest_sizes) < len(PROVERS) * len(SIZED):
        pytest.skip("it needs every size above")
    ratios = [largest_sizes[name, "lemmacheck"] / largest_sizes[name, "CrossHair"] for name in SIZED]
    report(capsys, f"our size in {SECONDS} s over CrossHair's", ratios, 2)
