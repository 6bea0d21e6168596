"""§8: the verifier of L* runs the machine rightly."""

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Unknowns, by_profile, expect, observe, part, require
from lemmacheck.impl.universal import RULES_PER_STATE, Machine, UniversalLanguage, universal_instance
from lemmacheck.impl.wires import Wire, Wires, constant, lowest_bits
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.common_checks import OVERFLOW_SCOPE, OVERFLOW_WIDTHS
from lemmacheck.properties.generators.languages import Data, machines, symbolic_lookup
from lemmacheck.properties.generators.solved_instances import timed_tape_guesser
from lemmacheck.spec import universal as spec

verifier_on_wires = part(UniversalLanguage.verifier)

claim = Claim(
    "verifier.universal",
    "V* accepts exactly the choices that make M accept x within the clock",
    source="§8",
    lemmas=[spec.universal_verifier, spec.run],
    roles=[verifier_on_wires],
)


def _shapes() -> list[Data]:
    shapes = by_profile(quick=[(1, 3)], ci=[(1, 1), (1, 4), (2, 3)], deep=[(1, 1), (1, 5), (2, 4)])
    return [{"state_bits": state_bits, "cells": cells} for state_bits, cells in shapes]


@claim.proof(
    _shapes,
    scope=lambda: (
        "all machines, tapes and choices: "
        + by_profile(
            quick="2 states, 3 steps",
            ci="2 states, 4 steps; 4 states, 3 steps",
            deep="2 states, 5 steps; 4 states, 4 steps",
        )
    ),
)
def every_machine_of_a_shape(unknown: Unknowns, state_bits: int, cells: int) -> Wire:
    """The definition is followed along each way that the head can go, so it never looks for the head."""
    language = UniversalLanguage(1 << state_bits, cells)
    rules = [unknown.bits(f"rule {number}", state_bits + 3) for number in range(8 << state_bits)]
    x, w = [unknown.bits(f"cell {cell}", 2) for cell in range(cells)], unknown.bits("w", cells)

    def accepts(state: Wires, tape: list[list[Wire]], head: int, choices: Wires) -> Wire:
        *state, high, low, move = symbolic_lookup([*state, *tape[head], choices[0]], rules)
        accepted = unknown.same(state, lowest_bits(constant(spec.ACCEPT, state_bits)))
        if len(choices) == 1:
            return accepted
        tape = [*tape[:head], [high, low], *tape[head + 1 :]]
        left, right = (accepts(state, tape, cell, choices[1:]) for cell in (max(head - 1, 0), head + 1))
        return accepted | (~move & left) | (move & right)

    z = [bit for field in rules + x for bit in field]
    return ~(verifier_on_wires(language, z, w) ^ accepts(constant(0, state_bits), x, 0, w)) & 1


@claim.search(
    {
        "rules": machines(max_states=6),
        "tape": st.lists(st.integers(0, 3), min_size=1, max_size=12),
        "choices": st.lists(st.integers(0, 2**12 - 1), min_size=1, max_size=4),
    },
    scope="drawn machines",
    draws=(10, 80, 800),
)
def drawn_run(rules: list[list[int]], tape: list[int], choices: list[int]) -> None:
    instance = universal_instance(Machine(rules), tape)
    language = instance.language
    assert isinstance(language, UniversalLanguage)
    expect(
        "n and p",
        got=(language.instance_bits, language.certificate_bits),
        expected=(len(instance.z), len(tape)),
    )
    for number in choices:
        w = tuple(bit & 1 for bit in constant(number, len(tape)))
        accepted = bool(verifier_on_wires(language, instance.z.tolist(), w) & 1)
        expect(f"verdict on the choices {w}", got=accepted, expected=spec.universal_verifier(rules, tape, w))
    observe(most_states=len(rules) // RULES_PER_STATE, most_steps=len(tape))


@claim.search(
    [{"size": size} for size in OVERFLOW_WIDTHS],
    scope=f"runs of {OVERFLOW_SCOPE} steps, through as many states",
)
def long_run(size: int) -> None:
    tape = random_bits(np.random.default_rng(size), size).tolist()
    rules, choices = timed_tape_guesser(size), int("".join(map(str, tape)), 2)
    drawn_run(rules, tape, [choices, choices ^ 1, choices ^ 1 << size // 2])
    require(spec.universal_verifier(rules, tape, tuple(tape)), "the machine should accept")
