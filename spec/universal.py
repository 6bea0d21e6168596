"""Nondeterministic Turing machines, and the language L* of §8 with the clock p(n) = n.

`rules[8 state + 2 symbol + choice]` is the next state, the symbol to write, and 0 for left or 1 for right.
A machine starts in state 0 on the first cell of a tape that is endless to the right, and accepts in state 1.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from lemmacheck.spec.language import String, strings

Rules: TypeAlias = Sequence[Sequence[int]]
BLANK, ACCEPT = 2, 1


def run(rules: Rules, x: Sequence[int], choices: String) -> Iterator[int]:
    """The state after each step."""
    tape, head, state = dict(enumerate(x)), 0, 0
    for choice in choices:
        state, tape[head], move = rules[8 * state + 2 * tape.get(head, BLANK) + choice]
        head = head + 1 if move else max(head - 1, 0)
        yield state


def universal_verifier(rules: Rules, x: Sequence[int], w: String) -> bool:
    """§8: V* runs M on x for |x| steps, with the choices w."""
    return ACCEPT in run(rules, x, w[: len(x)])


def accepts_within(rules: Rules, x: Sequence[int], steps: int) -> bool:
    """Def 5.6: x is in the language of a machine with this time bound iff some choices make it accept."""
    return any(ACCEPT in run(rules, x, choices) for choices in strings(steps))
