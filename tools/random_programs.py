"""Compares the verdicts of proofs with brute force, on random programs of three bounded ints.

./run python tools/random_programs.py 20000 [FIRST_SEED]

The statement is that the program gives, for each input, the result that Python gave. Half of the time one
result in that table is spoiled, and the proof must find that one input. A proof counts as wrong also if the
interpreter and Python disagreed on the way, even though that alone only makes a proof inconclusive.
Some of the programs come from `random_loops.py`: loops with right and wrong invariants.
"""

import itertools
import linecache
import random
import sys
import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any

import random_loops
from program_writer import HELPERS, NAMES, TOPICS, Writer

from lemmacheck.engine.proofs.exploration.explorer import explore
from lemmacheck.engine.proofs.refusals import Unconfirmed

ERRORS = (
    ArithmeticError,
    AttributeError,
    IndexError,
    KeyError,
    StopIteration,
    TypeError,
    ValueError,
    RuntimeError,
)
_PROGRAMS_TO_A_LOOP = 100  # one with an invariant takes far longer
KINDS = ["ints", *TOPICS]


def defined(source: str, file: str, namespace: dict[str, Any]) -> None:
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    with warnings.catch_warnings(action="ignore"):
        exec(compile(source, file, "exec"), namespace)


HOME: dict[str, Any] = {"__name__": __name__}
defined(HELPERS, "helpers", HOME)


def result_of(program: Callable[..., int], *inputs: Any) -> Any:
    try:
        return program(*inputs) + 0
    except ERRORS as error:
        return 1000 + [isinstance(error, kind) for kind in ERRORS].index(True)


def written(rng: random.Random, seed: int) -> str:
    while True:
        try:
            defined(source := Writer(rng, KINDS[seed % len(KINDS)]).function(), f"program {seed}", HOME)
        except SyntaxError:  # `:=` is not allowed everywhere
            continue
        return source


def compare(seed: int) -> tuple[str, str]:
    """How the proof's verdict compares with brute force, and the program."""
    if seed % _PROGRAMS_TO_A_LOOP == _PROGRAMS_TO_A_LOOP - 1:
        return random_loops.compare(seed)
    rng = random.Random(seed)
    source, program = written(rng, seed), HOME["program"]
    lows = [rng.choice([0, 0, -1, -3, 1, 254, -130]) for _ in NAMES]
    ranges = [range(low, low + size) for low, size in zip(lows, rng.sample([2, 3, 4], 3), strict=True)]
    every_input, table = list(itertools.product(*ranges)), []
    for inputs in every_input:
        table.append(result_of(program, *inputs))
        HOME["reset"]()
    if (spoiled := rng.choice([None, rng.randrange(len(table))])) is not None:
        table[spoiled] += 1

    def statement(unknown: Any) -> Any:
        unknown.limit(paths=1000)  # which also keeps it from trying each input in turn
        inputs, place = [], 0
        for name, span in zip(NAMES, ranges, strict=True):
            inputs.append(unknown.integer(name, span[0], span[-1]))
            place = place * len(span) + inputs[-1] - span[0]
        return result_of(program, *inputs) == table[place]

    found = explore(statement)
    HOME["reset"]()
    source = f"{source}# {ranges} {found.first_refusal or ''}"
    if isinstance(found.first_refusal, Unconfirmed):
        return "wrong", source
    if (values := found.counterexample) is not None:
        is_right = spoiled is not None and tuple(values[name] for name in NAMES) == every_input[spoiled]
        return "refuted" if is_right else "wrong", source
    if found.refusal:
        return "undecided", source
    return "proved" if spoiled is None and found.endings == {"concluded"} else "wrong", source


def main(programs: int, first: int = 0) -> int:
    verdicts = Counter[str]()
    for seed in range(first, first + programs):
        verdict, source = compare(seed)
        verdicts[verdict] += 1
        if verdict in ("wrong", "undecided"):
            print(f"# {verdict}: program {seed}\n{source}", flush=True)
        if verdicts.total() % 1000 == 0 or verdicts.total() == programs:
            print(dict(verdicts), flush=True)
    return 1 if verdicts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
