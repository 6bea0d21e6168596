"""The claims about L*: its verifier, and the reduction to it."""

from collections.abc import Iterator

from hypothesis import strategies as st

from lemmacheck import Claim, Unknowns, by_profile, expect, part
from lemmacheck.impl import universal
from lemmacheck.impl.lex import first_certificate
from lemmacheck.impl.universal import LEFT, RIGHT, Machine, Rule, UniversalLanguage, universal_instance
from lemmacheck.impl.wires import Wire, Wires, constant
from lemmacheck.properties.language import Data, look_up, machines
from lemmacheck.spec import universal as spec
from lemmacheck.spec.language import strings
from lemmacheck.spec.universal import BLANK

verifier_on_wires = part(UniversalLanguage.verifier)
padded_instance = part(universal.padded_instance)

verifier = Claim(
    "verifier.universal",
    "V* accepts exactly the choices that make M accept x within the clock",
    source="§8",
    lemmas=[spec.universal_verifier, spec.run],
    roles=[verifier_on_wires],
)


def _shapes() -> list[Data]:
    shapes = by_profile([(1, 3)], [(1, 1), (1, 4), (2, 3)], [(1, 1), (1, 5), (2, 4)])
    return [{"state_bits": state_bits, "cells": cells} for state_bits, cells in shapes]


@verifier.proof(
    _shapes,
    scope=lambda: (
        "all machines, tapes and choices: "
        + by_profile(
            "2 states, 3 steps",
            "2 states, 4 steps; 4 states, 3 steps",
            "2 states, 5 steps; 4 states, 4 steps",
        )
    ),
)
def every_machine_of_a_shape(unknown: Unknowns, state_bits: int, cells: int) -> Wire:
    """The definition is followed along each way that the head can go, so it never looks for the head."""
    language = UniversalLanguage(1 << state_bits, cells)
    rules = [unknown.bits(f"rule {number}", state_bits + 3) for number in range(8 << state_bits)]
    x, w = [unknown.bits(f"cell {cell}", 2) for cell in range(cells)], unknown.bits("w", cells)

    def accepts(state: Wires, tape: list[list[Wire]], head: int, choices: Wires) -> Wire:
        *state, high, low, move = look_up([*state, *tape[head], choices[0]], rules)
        accepted = unknown.same(state, constant(spec.ACCEPT, state_bits))
        if len(choices) == 1:
            return accepted
        tape = [*tape[:head], [high, low], *tape[head + 1 :]]
        left, right = (accepts(state, tape, cell, choices[1:]) for cell in (max(head - 1, 0), head + 1))
        return accepted | (~move & left) | (move & right)

    z = [bit for field in rules + x for bit in field]
    return ~(verifier_on_wires(language, z, w) ^ accepts(constant(0, state_bits), x, 0, w))


@verifier.search(
    {
        "rules": machines(max_states=6),
        "tape": st.lists(st.integers(0, 3), min_size=1, max_size=12),
        "choices": st.lists(st.integers(0, 2**12 - 1), min_size=1, max_size=4),
    },
    scope="up to 6 states and 12 steps",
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


reduction = Claim(
    "universal.reduction",
    "x is in the language of a machine iff ⟨M, x⟩, padded to the machine's time bound, is in L*",
    source="§8",
    lemmas=[spec.accepts_within],
    roles=[padded_instance],
)


def _palindrome_rule(state: int, symbol: int) -> Rule:
    """Erase the first symbol, carry it to the end, compare and erase, walk back: (n + 1)(n + 2)/2 steps."""
    start, accept, carry, compare, back, reject = 0, 1, (2, 3), (4, 5), 6, 7
    if symbol > BLANK:
        return Rule(reject, symbol, RIGHT)
    if symbol == BLANK:
        if state in carry:
            return Rule(compare[state % 2], BLANK, LEFT)
        return Rule({back: start, reject: reject}.get(state, accept), BLANK, RIGHT)
    if state == start:
        return Rule(carry[symbol], BLANK, RIGHT)
    if state in compare:
        return Rule(back if state == compare[symbol] else reject, BLANK, LEFT)
    return Rule(state, symbol, LEFT if state == back else RIGHT)


def _is_in_l_star(rules: list[Rule], x: list[int], steps: int) -> bool:
    image = padded_instance(Machine(rules), x, steps)
    return first_certificate(image.language, image.z) is not None


def _short_strings() -> Iterator[Data]:
    return ({"x": x} for length in range(by_profile(2, 3, 5) + 1) for x in strings(length))


@reduction.exhaustive(
    _short_strings, scope=lambda: f"palindromes, in quadratic time: all x of up to {by_profile(2, 3, 5)} bits"
)
def palindromes(x: list[int]) -> None:
    rules = [_palindrome_rule(state, symbol) for state in range(8) for symbol in range(4) for _ in range(2)]
    steps = (len(x) + 1) * (len(x) + 2) // 2
    expect("membership", got=_is_in_l_star(rules, x, steps), expected=x == x[::-1])


@reduction.search(
    {"rules": machines(), "x": st.lists(st.integers(0, 1), max_size=3), "spare": st.integers(1, 4)},
    scope="up to 4 states, 3 bits of input and 7 steps",
    draws=(8, 80, 800),
)
def drawn_machine(rules: list[Rule], x: list[int], spare: int) -> None:
    steps = len(x) + spare
    expect("membership", got=_is_in_l_star(rules, x, steps), expected=spec.accepts_within(rules, x, steps))
