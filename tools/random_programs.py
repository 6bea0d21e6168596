"""Compares the verdicts of proofs with brute force, on random programs over bounded ints.

./run python tools/random_programs.py 20000
"""

import itertools
import linecache
import random
import sys
from collections import Counter
from collections.abc import Callable
from typing import Any

from lemmacheck.engine.proofs.explorer import explore

NAMES = ("a", "b", "c")


class Writer:
    """Writes the source of one function of a, b and c."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng

    def filled(self, forms: list[str], depth: int) -> str:
        """One of the forms, with a number for each N, a condition for each C and a constant for each K."""
        parts: dict[str, Callable[[], str]] = {
            "N": lambda: self.number(depth - 1),
            "C": lambda: self.condition(depth - 1),
            "K": lambda: f"({self.rng.randint(-4, 9)})",
            "V": lambda: self.rng.choice(NAMES),
        }
        return "".join(parts[it]() if it in parts else it for it in self.rng.choice(forms))

    def number(self, depth: int) -> str:
        if depth <= 0:
            return self.filled(["V", "V", "V", "K"], 0)
        forms = [
            *(f"(N {sign} N)" for sign in "+-*&|^+-"),
            *("(N // (N | 1))", "(N % (N or 3))", "(N // K)", "(N % K)", "(N // N)", "divmod(N, 3)[C]"),
            *("(N << (N & 3))", "(N >> (N % 4))", "(N >> 1)", "(N << 2)", "(N >> V)", "(N ** 2)"),
            *(
                "(-N)",
                "(~N)",
                "abs(N)",
                "min(N, N)",
                "max(N, N, K)",
                "sum([N, N, C])",
                "sorted([N, N, N])[1]",
            ),
            *("(N if C else N)", "(N and N)", "(N or N)", "int(C)", "(C + C)", "(C * N)"),
            *("[K, N, K, K][N % 4]", "(K, K, K)[N % 6 - 3]", "(K, N, K, K, K)[V]", "{K: N, K: K}.get(N, N)"),
            *("N.bit_length()", "N.bit_count()", "len({N % 3, N & 1, 1})", "sum(range(N % 4))"),
            *("len(str(N % 12))", "int(N % 5 / 2)"),
        ]
        return self.filled(forms, self.rng.randint(1, depth))

    def condition(self, depth: int) -> str:
        forms = [f"(N {sign} N)" for sign in ("<", "<=", "==", "!=", ">", ">=")]
        if depth > 0:
            forms += ["(C and C)", "(C or C)", "(not C)", "(C & C)", "(C ^ C)", "(C is bool(1))", "(C == C)"]
            forms += ["(K <= N < N)", "(N in {K, K, K})", "(N not in (N, K))", "(N in range(K, K, 2))"]
            forms += ["bool(N)", "any([C, C])", "((N, N) < (N, N))", "isinstance(N or C, bool)"]
        return self.filled(forms, depth)

    def block(self, depth: int) -> list[str]:
        lines = []
        for _ in range(self.rng.randint(1, 2)):
            heads = ["V = N", "V += N", "V, V = N, N"]
            if depth:
                heads += ["if C:", "if C:", "for _ in range(N % 3):", "while C and next(fuel, 0):", "try:"]
            lines.append(head := self.filled(heads, 3 if depth else 2))
            if head.endswith(":"):
                lines += [f"    {line}" for line in self.block(depth - 1)]
            if head == "try:":
                lines += ["except (ArithmeticError, LookupError, ValueError):", self.filled(["    V = N"], 2)]
            elif head.startswith("if"):
                lines += self.filled(["    pass", "    return N", "else:\n    V = N"], 2).split("\n")
        return lines

    def function(self) -> str:
        lines = ["fuel = iter([1, 1])", *self.block(2), f"return {self.number(2)}"]
        return "def program(a, b, c):\n" + "\n".join(f"    {line}" for line in lines)


def result_of(program: Callable[..., int], *inputs: Any) -> Any:
    try:
        return program(*inputs)
    except (ArithmeticError, LookupError, ValueError):
        return None


def compare(seed: int) -> tuple[str, str]:
    """How the proof's verdict compares with brute force, and the program.

    The statement is that the results lie among those that brute force saw. Half of the time the rarest is
    left out, so that a proof must find one of the few inputs that give it.
    """
    rng = random.Random(seed)
    source, namespace = Writer(rng).function(), dict[str, Any]()
    file = f"program {seed}"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), namespace)
    program = namespace["program"]
    lows = [rng.choice([0, 0, -3, -8, 1, 250, -130]) for _ in NAMES]
    ranges = [range(low, low + rng.choice([2, 5, 8, 12])) for low in lows]
    seen = Counter(result_of(program, *inputs) for inputs in itertools.product(*ranges))
    is_true = rng.random() < 0.5
    allowed = {result for result, _ in seen.most_common(len(seen) if is_true else len(seen) - 1)}

    def statement(unknown: Any) -> Any:
        inputs = [unknown.integer(name, span[0], span[-1]) for name, span in zip(NAMES, ranges, strict=True)]
        return result_of(program, *inputs) in allowed

    outcome = explore(statement)
    if (found := outcome.counterexample) is not None:
        inputs = [found[name] for name in NAMES]
        is_right = all(map(range.__contains__, ranges, inputs)) and result_of(program, *inputs) not in allowed
        return "refuted" if is_right else "wrong", source
    if outcome.refusal:
        return "undecided", f"{source}\n# {outcome.refusal}"
    return "proved" if is_true and outcome.endings == {"concluded"} else "wrong", source


def main(programs: int) -> int:
    verdicts = Counter[str]()
    for seed in range(programs):
        verdict, source = compare(seed)
        verdicts[verdict] += 1
        if verdict in ("wrong", "undecided"):
            print(f"# {verdict}: program {seed}\n{source}", flush=True)
        if (seed + 1) % 1000 == 0 or seed + 1 == programs:
            print(dict(verdicts), flush=True)
    return 1 if verdicts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
