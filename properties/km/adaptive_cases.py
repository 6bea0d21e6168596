"""The targets of `km.adaptive`, which between them take every path through the method."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lemmacheck import state_scope
from lemmacheck.impl.bits import Function, Points
from lemmacheck.properties.generators import targets
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.function_files import FunctionFile, as_data, from_data
from lemmacheck.properties.generators.restrictions import no_usable_part, restrictions
from lemmacheck.properties.generators.targets import Case, Target, bent_table, seeded_tree, table_target
from lemmacheck.properties.km.cases import AND, JUST_OVER_ONE, MAJORITY, unless_quick
from lemmacheck.properties.km.heavy_coefficients import boundary_thetas
from lemmacheck.properties.km.query_learners import EXACT_INPUTS, MANY_RUNS

# Targets whose spectra are too large to list.
FAMILIES: dict[str, Callable[[Points], Any]] = {
    "majority": lambda x: 2 * x.sum(axis=1) > x.shape[1],
    "decision list": lambda x: x.argmax(axis=1) % 2,
    "bent": lambda x: (x[:, :-1] & x[:, 1:]).sum(axis=1) % 2,
    "bent on 16": lambda x: (x[:, :15] & x[:, 1:16]).sum(axis=1) % 2,
    "7 of 15": lambda x: x[:, :15].sum(axis=1) >= 7,
    "and of 9": lambda x: x[:, :9].all(axis=1),
    "noisy selector": lambda x: np.where(x[:, 0], x[:, 1], x[:, -1]) ^ (x.sum(axis=1) > 0.7 * x.shape[1]),
}
# A sample of the cube tells a constant from a hypothesis with half its error only from about here.
LEAST_VISIBLE_SHARE = 0.03


def family(name: str, inputs: int) -> Target:
    return {"family": name, "inputs": inputs}


def function_of(target: Target) -> Function:
    if "family" in target:
        return lambda points: np.asarray(FAMILIES[target["family"]](points), np.uint8)
    return targets.build(target) if "tree" in target or "table" in target else from_data(target)


def route_cases() -> list[Case]:
    """Targets that are learnt from a table, by peeling and by approximation."""
    cases = [
        (table_target(4, bent_table(4)), 1e-9),
        (table_target(70, AND, [69, 0, 9], [*range(70)]), 0.01),
        (family("and of 9", 30), 2**-11),
        (family("majority", 21), 0.05),
        (table_target(30, "1"), 0.01),
        *unless_quick(
            (family("decision list", 40), 0.02),
            (family("noisy selector", 40), 0.03),
            (family("majority", 11), 0.001),
            (seeded_tree(300, 16, 0), 0.001),
        ),
    ]
    repeated = unless_quick({"target": seeded_tree(32, 8, 0), "epsilon": 0.01, "runs": MANY_RUNS})
    return [*({"target": target, "epsilon": epsilon} for target, epsilon in cases), *repeated]


def file_cases(f: FunctionFile) -> list[Case]:
    """The whole function at an ε that no constant meets, or a restriction if it is too near a constant."""
    ones = float(f(random_bits(np.random.default_rng(0), 4096, f.inputs)).mean())
    if f.inputs > EXACT_INPUTS and min(ones, 1 - ones) >= LEAST_VISIBLE_SHARE:
        target, description, constants_error = as_data(f), "the whole function", min(ones, 1 - ones)
    else:
        best = max(restrictions(f, EXACT_INPUTS), key=lambda it: it.error_of_a_constant, default=None)
        if best is None or best.error_of_a_constant == 0:
            return no_usable_part("is not a constant")
        target, description, constants_error = best.target, best.description, best.error_of_a_constant
    epsilon = min(0.05, constants_error / 2)
    state_scope(f"{description}; ε = {epsilon:.2g}, where the better constant errs on {constants_error:.2g}")
    return [{"target": target, "epsilon": epsilon}]


def budget_cases() -> list[Case]:
    """Targets, each with a number of queries that should suffice."""
    cases = [
        (table_target(5, MAJORITY), 1e-9, 32),
        (seeded_tree(32, 16, 0, balanced=True), 0.01, 6336),
        *unless_quick(
            (seeded_tree(64, 32, 0, balanced=True), 0.01, 25_000),
            (seeded_tree(64, 16, 0), 0.01, 50_000),
            (family("majority", 31), 0.05, 500_000),
            (family("decision list", 40), 0.01, 1_500_000),
            (family("noisy selector", 40), 0.03, 400_000),
        ),
    ]
    return [{"target": target, "epsilon": epsilon, "budget": budget} for target, epsilon, budget in cases]


def search_cases() -> list[Case]:
    """Targets for `heavy_coefficients`, with θ at or next to the size of a coefficient."""
    wide = table_target(24, AND, [23, 0, 9], list(range(24)))
    rare = table_target(40, "0" * 63 + "1", list(range(34, 40)))
    cases = [
        (table_target(3, AND), 0.25),
        (table_target(30, AND, [29, 0, 9]), 0.5 * JUST_OVER_ONE),
        (wide, 0.75),
        (table_target(30, "1"), 1),
        (table_target(40, "1", [], list(range(40))), 1),
        *unless_quick(
            (wide, 0.5 * JUST_OVER_ONE),
            (wide, 0.25),
            *((rare, theta) for theta in boundary_thetas(rare, 0.03)),
        ),
    ]
    repeated = unless_quick({"target": rare, "theta": 2**-5, "runs": MANY_RUNS})
    return [*({"target": target, "theta": theta} for target, theta in cases), *repeated]


def retry_cases() -> list[Case]:
    """Runs of several attempts: on tables, by peeling, by approximation, and on a table that is pruned."""
    cases = [
        (table_target(30, AND), 0.1, 0.01, 11),
        (table_target(40, AND, parity=[*range(3, 39)]), 0.01, 1e-6, 2),
        (family("majority", 21), 0.2, 0.3, 1),
        (family("7 of 15", 16), 0.05, 1e-9, 0),
    ]
    return [
        {"target": target, "epsilon": epsilon, "delta": delta, "vetoed": vetoed}
        for target, epsilon, delta, vetoed in cases
    ]
