"""L* (§8): the pairs ⟨M, x⟩ such that the nondeterministic Turing machine M accepts x in |x| steps.

The tape is x itself, with the head on its first cell, where a move to the left stays put. A machine starts in
state START and accepts on entering state ACCEPT. At each step one bit of the certificate picks its rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lemmacheck.impl.bits import to_rows
from lemmacheck.impl.language import Instance, Language
from lemmacheck.impl.wires import FALSE, TRUE, Wire, Wires, any_of, choose, constant, equal, select, width_for

SYMBOL_BITS = 2  # the symbols are 0, 1, BLANK and one more for a machine's own use
BLANK = 2
START, ACCEPT = 0, 1
LEFT, RIGHT = 0, 1
RULES_PER_STATE = 2 << SYMBOL_BITS


class Rule(NamedTuple):
    state: int
    symbol: int
    move: int


@dataclass(frozen=True)
class Machine:
    rules: Sequence[Sequence[int]]  # the `Rule` for (state, symbol, choice) is at 8 state + 2 symbol + choice

    @property
    def states(self) -> int:
        return len(self.rules) // RULES_PER_STATE


@dataclass(frozen=True)
class UniversalLanguage(Language):
    """L* for machines with so many states and tapes with so many cells. z lists the rules, then the tape.

    In a state past the last, a machine writes 0 and moves left into the start state.
    """

    states: int
    cells: int

    @property
    def state_bits(self) -> int:
        return width_for(self.states)

    @property
    def rule_bits(self) -> int:
        return self.state_bits + SYMBOL_BITS + 1

    @property
    def instance_bits(self) -> int:
        return self.states * RULES_PER_STATE * self.rule_bits + self.cells * SYMBOL_BITS

    @property
    def certificate_bits(self) -> int:
        return self.cells

    def verifier(self, z: Wires, w: Wires) -> Wire:
        tape_start = len(z) - self.cells * SYMBOL_BITS
        table = [z[place : tape_start : self.rule_bits] for place in range(self.rule_bits)]
        tape = [list(z[tape_start + place :: SYMBOL_BITS]) for place in range(SYMBOL_BITS)]
        state, accepted = constant(START, self.state_bits), FALSE
        head = [TRUE]  # a wire for each cell that the head can have reached
        for choice in w:
            read = [any_of(here & bit for here, bit in zip(head, track, strict=False)) for track in tape]
            *written, move = (select([*state, *read, choice], column) for column in table)
            state = written[: self.state_bits]
            for track, bit in zip(tape, written[self.state_bits :], strict=True):
                track[: len(head)] = [choose(here, old, bit) for here, old in zip(head, track, strict=False)]
            head = self.moved(head, move)
            accepted |= equal(state, constant(ACCEPT, self.state_bits))
        return accepted

    def moved(self, head: Wires, move: Wire) -> list[Wire]:
        left = [any_of(head[:2]), *head[2:], FALSE, FALSE]
        return [choose(move, *ways) for ways in zip(left, [FALSE, *head], strict=False)]


def universal_instance(machine: Machine, tape: Sequence[int]) -> Instance:
    """⟨M, x⟩, for a machine with two states or more and a tape of one cell or more."""
    language = UniversalLanguage(machine.states, len(tape))
    rules = [(state << SYMBOL_BITS | symbol) << 1 | move for state, symbol, move in machine.rules]
    return Instance(language, np.append(to_rows(rules, language.rule_bits), to_rows(tape, SYMBOL_BITS)))


def padded_instance(machine: Machine, x: Sequence[int], steps: int) -> Instance:
    """The reduction to L* of a language that the machine accepts in `steps` ≥ |x| steps.

    Blanks after x wind up the clock, and the machine cannot tell them from the empty tape.
    """
    return universal_instance(machine, [*x, *[BLANK] * (steps - len(x))])
