"""§8: padding reduces the language of any machine to L*."""

from collections.abc import Iterator

from hypothesis import strategies as st

from lemmacheck import Claim, by_profile, expect, observe, part
from lemmacheck.impl import universal
from lemmacheck.impl.lex import first_certificate
from lemmacheck.impl.universal import LEFT, RIGHT, Machine, Rule
from lemmacheck.properties.generators.common_checks import OVERFLOW_SCOPE, OVERFLOW_WIDTHS
from lemmacheck.properties.generators.languages import Data, machines
from lemmacheck.properties.generators.solved_instances import timed_tape_guesser
from lemmacheck.spec import universal as spec
from lemmacheck.spec.language import strings
from lemmacheck.spec.universal import BLANK

padded_instance = part(universal.padded_instance)


claim = Claim(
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


@claim.exhaustive(
    _short_strings, scope=lambda: f"palindromes, in quadratic time: all x of up to {by_profile(2, 3, 5)} bits"
)
def palindromes(x: list[int]) -> None:
    rules = [_palindrome_rule(state, symbol) for state in range(8) for symbol in range(4) for _ in range(2)]
    steps = (len(x) + 1) * (len(x) + 2) // 2
    expect("membership", got=_is_in_l_star(rules, x, steps), expected=x == x[::-1])


@claim.search(
    {"rules": machines(), "x": st.lists(st.integers(0, 1), max_size=3), "spare": st.integers(1, 4)},
    scope="drawn machines",
    draws=(8, 80, 800),
)
def drawn_machine(rules: list[Rule], x: list[int], spare: int) -> None:
    steps = len(x) + spare
    expect("membership", got=_is_in_l_star(rules, x, steps), expected=spec.accepts_within(rules, x, steps))
    observe(most_states=len(rules) // universal.RULES_PER_STATE, longest_input=len(x), most_steps=steps)


@claim.search(
    [{"steps": steps} for steps in OVERFLOW_WIDTHS], scope=f"a machine that needs just {OVERFLOW_SCOPE} steps"
)
def long_clock(steps: int) -> None:
    machine = Machine(timed_tape_guesser(steps))
    for clock in steps, steps - 1:
        image = padded_instance(machine, [1], clock)
        expect("steps of the image", got=image.language.certificate_bits, expected=clock)
        accepted = image.language.verifier(image.z.tolist(), [1] * clock) & 1
        expect(f"verdict after {clock} steps", got=accepted, expected=clock == steps)
