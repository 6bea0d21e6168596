"""The witnesses of docs/sources/errata.md, and the one repair that no other module makes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from lemmacheck.impl.bits import Bits, Code, Function, Points, to_numbers
from lemmacheck.impl.cert import index_bits
from lemmacheck.impl.lex import Oracle, binary_search
from lemmacheck.impl.pac import zero
from lemmacheck.impl.universal import ACCEPT, BLANK, LEFT, RIGHT, START, Machine, Rule


def search_in_p_calls(oracle: Oracle, certificate_bits: int) -> Bits | None:
    """The search of Claim 6.3 without the call that asks whether there is a certificate at all."""
    return binary_search(lambda k: k == (1 << certificate_bits) - 1 or oracle(k), certificate_bits)


def search_then_verify(
    oracle: Oracle, verifier: Callable[[Bits], bool], certificate_bits: int
) -> Bits | None:
    """Claim 6.3 in p calls after all: one run of the verifier tells a non-member."""
    candidate = search_in_p_calls(oracle, certificate_bits)
    return candidate if candidate is not None and verifier(candidate) else None


def zero_and_singletons(count: int) -> list[Function]:
    """The constant 0, which `erm` therefore prefers, and then the indicator of each number below `count`."""
    return [zero, *(partial(_is_number, number) for number in range(count))]


def _is_number(number: int, points: Points) -> Bits:
    ones: Bits = (to_numbers(points) == number).view(np.uint8)
    return ones


def barely_good_hypotheses(target: Function, code: Code) -> list[Function]:
    """The three equally likely outputs of a learner: the constant 0, and twice the target but for x = 0."""

    def blind_at_zero(points: Points) -> Bits:
        labels: Bits = target(points) & points[:, index_bits(code) :].any(axis=1)
        return labels

    return [zero, blind_at_zero, blind_at_zero]


def round_trip_machine() -> Machine:
    """Accepts x if it starts with 1, in 2|x| + 1 steps: it marks that cell, walks to the end, and returns."""
    out, back, stuck, mark = 2, 3, 4, 3
    rules = {
        (START, 1): Rule(out, mark, RIGHT),
        **{(out, bit): Rule(out, bit, RIGHT) for bit in (0, 1)},
        (out, BLANK): Rule(back, BLANK, LEFT),
        **{(back, bit): Rule(back, bit, LEFT) for bit in (0, 1)},
        (back, mark): Rule(ACCEPT, mark, LEFT),
    }
    places = (
        (state, symbol) for state in range(stuck + 1) for symbol in range(mark + 1) for _choice in (0, 1)
    )
    return Machine([rules.get(place, Rule(stuck, BLANK, LEFT)) for place in places])
