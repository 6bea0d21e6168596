"""Random loops and recursions, with right and wrong invariants, judged against brute force at small sizes.

./run python tools/random_loops.py 2000

Each program is put together from pieces that know their own invariants, so that many are proved. Then the
code, an invariant or the conclusion may be changed at random. A proof is wrong if plain Python breaks the
conclusion, or does not stop, on some small input. The prover's own runs at small sizes are left out, as they
could hide that.
"""

import ast
import itertools
import linecache
import random
import sys
from collections import Counter
from typing import Any, NamedTuple
from unittest import mock

from lemmacheck.engine.exceptions import PremiseUnmet
from lemmacheck.engine.proofs.exploration import explorer
from lemmacheck.engine.proofs.unknowns import Unknowns

MOST_LINES = 3000
LISTS = [list(it) for size in range(4) for it in itertools.product((-1, 0, 2), repeat=size)]
LISTS += [[1, 2, 3, 4, 5], [3, 3, 0, 1, 3, -2], [5, 4, 1, 1], [0, 1, 0, 1, 1, 0, 1]]
TERMS = [
    "{x}",
    "{x} + k",
    "2 * {x}",
    "abs({x})",
    "{x} // 2",
    "{x} % 3",
    "max({x}, k)",
    "({x} if {x} > k else 0)",
    "1",
]
TESTS = ["{x} > k", "{x} == k", "{x} % 2 == 0", "{x} != 0", "{x} <= 0", "-1 < {x} < k"]
HELPERS = """
class Box:
    def __init__(self):
        self.value, self.items = 0, []

    def add(self, amount):
        self.value += amount


def push(items, item):
    items.append(item)
"""


class Piece(NamedTuple):
    """`{done}` is the number of rounds done, and `{seen}` the items of those rounds."""

    start: str
    step: str
    holds: str
    result: str
    expected: str


def piece(rng: random.Random, v: str) -> Piece:
    term, test = rng.choice(TERMS), rng.choice(TESTS)
    f, p, fy, py = term.format(x="x"), test.format(x="x"), term.format(x="y"), test.format(x="y")
    total, mapped = f"sum({fy} for y in {{seen}})", f"[{fy} for y in {{seen}}]"
    start, step, value, expected = rng.choice(
        [
            (f"{v} = 0", f"{v} += {f}", v, total),
            (f"{v} = 0", f"if {p}:\n    {v} += 1", v, f"sum({py} for y in {{seen}})"),
            (f"{v} = True", f"{v} = {v} and {p}", v, f"all({py} for y in {{seen}})"),
            (f"{v} = False", f"if {p}:\n    {v} = True", v, f"any({py} for y in {{seen}})"),
            (
                f"{v} = None",
                f"if {v} is None or {f} > {v}:\n    {v} = {f}",
                v,
                f"max({mapped}, default=None)",
            ),
            (f"{v} = None", f"{v} = x", v, "({seen}[-1] if {seen} else None)"),
            (f"{v} = []", f"{v}.append({f})", v, mapped),
            (f"{v} = []", f"{v} = {v} + [{f}]", v, mapped),
            (f"{v} = []", f"{v}.insert(0, {f})", v, f"{mapped}[::-1]"),
            (f"{v} = []", f"if {p}:\n    push({v}, x)", v, f"[y for y in {{seen}} if {py}]"),
            (f"{v} = []\n{v}2 = {v}", f"{v}2.append({f})", v, mapped),
            (f"{v} = []\n{v}2 = {v}", f"{v}2 = {v}2 + [x]", v, "[]"),
            (f"{v} = []\n{v}2 = {v}", f"{v}2 += [x]", v, "{seen}"),
            (f"{v} = [0]\n{v}2 = [0]", f"{v}, {v}2 = {v}2, {v}\n{v}[0] += {f}", f"{v}[0] + {v}2[0]", total),
            (f"{v} = [0]\n{v}2 = {v}", f"{v}, {v}2 = {v}2, {v}\n{v}[0] += {f}", f"{v}[0] + {v}2[0]", total),
            (f"{v} = [0]\n{v}2 = [0]", f"{v}2[0] += 1\n{v}2 = {v}", f"{v}[0]", "0"),
            (f"{v} = Box()", f"{v}.add({f})", f"{v}.value", total),
            (f"{v} = Box()", f"push({v}.items, {f})", f"{v}.items", mapped),
            (f"{v} = {{{{'n': 0}}}}", f"{v}['n'] += {f}", f"{v}['n']", total),
            (f"{v} = 0\ndef {v}2(by):\n    nonlocal {v}\n    {v} += by", f"{v}2({f})", v, total),
            (f"{v} = (0, 0)", f"{v} = {v}[0] + 1, {v}[1] + {f}", v, f"({{done}}, {total})"),
            (
                f"{v} = ''",
                f"{v} += 'a' if {p} else 'bb'",
                f"len({v})",
                f"sum(1 if {py} else 2 for y in {{seen}})",
            ),
            (f"{v} = 1", f"{v} *= 2", v, "2 ** {done}"),
            (f"{v} = 0", f"{v} ^= int({p})", v, f"sum({py} for y in {{seen}}) % 2"),
            (f"{v} = xs[:]", f"{v}.pop()", v, "xs[: len(xs) - {done}]"),
            (f"{v} = xs[:]", f"{v}[i] = {f}", v, f"{mapped} + xs[{{done}} :]"),
            (f"{v} = [0] * len(xs)", f"{v}[i] = {f}", f"sum({v})", f"{total}"),
        ]
    )
    if step.startswith(f"{v}[i]") and value != v:
        return Piece(start, step, f"{v} == {mapped} + [0] * (len(xs) - {{done}})", value, expected)
    return Piece(start, step, f"{value} == {expected}", value, expected)


def indented(text: str, levels: int = 1) -> str:
    return "\n".join("    " * levels + line for line in text.splitlines())


def as_lambda(text: str, names: list[str]) -> str:
    used = {it.id for it in ast.walk(ast.parse(text)) if isinstance(it, ast.Name)}
    return f"lambda {', '.join(it for it in names if it in used)}: {text}"


def with_a_loop(rng: random.Random) -> tuple[str, str]:
    pieces = [piece(rng, name) for name in "ab"[: rng.randint(1, 2)]]
    head, tail, done, measure = rng.choice(
        [
            ("for i, x in enumerate(xs):", "", "rounds", None),
            ("for i in range(len(xs)):\n    x = xs[i]", "", "rounds", None),
            ("for x, i in zip(xs, range(len(xs) + 1)):", "", "rounds", None),
            ("i = 0\nwhile i < len(xs):\n    x = xs[i]", "i += 1", "i", "lambda xs, i: len(xs) - i"),
            ("i = 0\nwhile i != len(xs):\n    x = xs[i]", "i = i + 1", "i", "lambda xs, i: len(xs) - i"),
        ]
    )
    results = f"({', '.join(it.result for it in pieces)},)"
    expected = f"({', '.join(it.expected for it in pieces)},)".format(seen="xs", done="len(xs)")
    parts, jump, after = [it.holds for it in pieces], "", f"return {results}"
    if way_out := rng.choice(["", "", "return None", "break", "raise KeyError"]):
        test = rng.choice(TESTS)
        jump, stops = (
            f"if {test.format(x='x')}:\n    {way_out}",
            f"any({test.format(x='y')} for y in {{seen}})",
        )
        parts.append(f"not {stops}")
        expected = f"(None if {stops.format(seen='xs')} else {expected})"
        after = f"else:\n    {after}\nreturn None" if way_out == "break" else after
    body = "\n".join(filter(None, [jump, *(it.step for it in pieces), tail]))
    code = "\n".join([*(it.start.format() for it in pieces), head, indented(body), after])
    if way_out == "raise KeyError":
        code = f"try:\n{indented(code)}\nexcept KeyError:\n    return None"
    holds = " and ".join(parts).format(seen=f"xs[:{done}]", done=done)
    invariant = as_lambda(holds, ["xs", "k", "a", "a2", "b", "b2", done])
    statement = f"unknown.invariant(program, {invariant}, {measure})\nreturn program(xs, k) == {expected}"
    return f"def program(xs, k):\n{indented(code)}", statement


def with_two_loops(rng: random.Random) -> tuple[str, str]:
    test = rng.choice(["xs[{}] > xs[{}]", "xs[{}] + xs[{}] == k", "xs[{}] == xs[{}]"]).format
    code = f"for j in range(len(xs)):\n    for i in range(j):\n        if {test('i', 'j')}: return True"
    before = f"not any({test('p', 'q')} for q in range({{}}) for p in range(q))".format
    inner = f"{before('j')} and not any({test('p', 'j')} for p in range(rounds))"
    statement = (
        f"unknown.invariant(program, lambda xs, k, rounds: {before('rounds')})\n"
        f"unknown.invariant(program, lambda xs, k, j, rounds: {inner}, loop=1)\n"
        f"return program(xs, k) != ({before('len(xs)')})"
    )
    return f"def program(xs, k):\n{indented(code)}\n    return False", statement


def with_recursion(rng: random.Random) -> tuple[str, str]:
    term = rng.choice(TERMS)
    first, last, each = (term.format(x=it) for it in ("xs[0]", "xs[-1]", "y"))
    total, mapped = f"sum({each} for y in xs)", f"[{each} for y in xs]"
    code, expected = rng.choice(
        [
            (f"return {first} + program(xs[1:], k) if xs else 0", total),
            (f"return program(xs[:-1], k) + {last} if len(xs) > 0 else 0", total),
            (f"return [{first}] + program(xs[1:], k) if xs else []", mapped),
            (
                f"if not xs:\n    return []\nrest = program(xs[:-1], k)\nrest.append({last})\nreturn rest",
                mapped,
            ),
            (
                f"if len(xs) < 2:\n    return {first} if xs else 0\n"
                "return program(xs[: len(xs) // 2], k) + program(xs[len(xs) // 2 :], k)",
                total,
            ),
            (f"return {first} + other(xs[1:], k) if xs else 0", total),
        ]
    )
    other = f"def other(xs, k):\n    return {first} + program(xs[1:], k) if xs else 0"
    contract = f"ensures=lambda xs, k, result: result == {expected}, decreases=lambda xs: len(xs)"
    statement = "".join(
        f"unknown.contract({it}, {contract})\n"
        for it in ("program", "other")
        if f"{it}(" in f"program({code}"
    )
    return (
        f"{other}\n\n\ndef program(xs, k):\n{indented(code)}",
        f"{statement}return program(xs, k) == {expected}",
    )


def with_a_closure(rng: random.Random) -> tuple[str, str]:
    """A function with a contract reads what the loop changes."""
    start, read, change = rng.choice(
        [("a = 0", "a", "a += {}"), ("a = [0]", "a[0]", "a[0] += {}"), ("a = Box()", "a.value", "a.add({})")]
    )
    step, growth = change.format(rng.choice(["x", "0", "1"])), rng.choice(["0", "rounds", "sum(xs[:rounds])"])
    statement = (
        f"{start}\ndef peek(n):\n    return {read} + n\n"
        f"def program():\n    nonlocal a\n    for x in xs:\n        {step}\n"
        "unknown.contract(peek, requires=lambda n: n >= 0)\nfirst = peek(1)\n"
        f"unknown.invariant(program, lambda rounds: peek(1) == first + {growth})\n"
        f"program()\nreturn peek(1) == first + {rng.choice(['0', 'len(xs)', 'sum(xs)'])}"
    )
    return "", statement


SWAPS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE, ast.NotEq],
    ast.LtE: [ast.Lt],
    ast.Gt: [ast.GtE],
    ast.Eq: [ast.LtE, ast.GtE, ast.NotEq],
    ast.NotEq: [ast.Lt, ast.LtE],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}


def changed(source: str, rng: random.Random) -> str:
    """With one operator, constant, variable or statement changed."""
    tree = ast.parse(source)
    nodes: list[Any] = list(ast.walk(tree))
    for node in rng.sample(nodes, len(nodes)):
        if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
            node.ops[0] = rng.choice(SWAPS[type(node.ops[0])])()
        elif isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign) and type(node.op) in SWAPS:
            node.op = rng.choice(SWAPS[type(node.op)])()
        elif isinstance(node, ast.Constant) and type(node.value) is int:
            node.value = abs(node.value + rng.choice([-1, 1, 2]))
        elif isinstance(node, ast.Name) and node.id in ("x", "k", "i") and isinstance(node.ctx, ast.Load):
            node.id = rng.choice(["k", "x"])
        elif isinstance(node, ast.For | ast.While):
            extra = rng.choice(
                ["xs.append(0)", "xs.pop()", "xs[0] = k", "k += 1", "continue", "break", "i = 0"]
            )
            when = rng.choice(["x == 2", "len(xs) > 2", "i == 2", "k == 1"])
            node.body.insert(rng.randint(1, len(node.body)), ast.parse(f"if {when}: {extra}").body[0])
        else:
            continue
        break
    return ast.unparse(tree)


def written(rng: random.Random) -> str:
    code, statement = rng.choice(
        [*[with_a_loop] * 7, with_two_loops, with_recursion, with_recursion, with_a_closure]
    )(rng)
    unknowns = "xs, k = unknown.integers('xs'), unknown.integer('k')"
    check = f"def check(unknown):\n    {unknowns}\n{indented(statement)}"
    for _ in range(rng.choice([0, 1, 1, 1, 2])):
        code, check = (changed(code, rng), check) if rng.random() < 0.6 else (code, changed(check, rng))
    return f"{HELPERS}\n\n{code}\n\n\n{check}\n"


class NoEnd(BaseException):
    pass


def fails(check: Any, values: dict[str, Any]) -> bool:
    lines, tracer = itertools.count(), sys.gettrace()

    def count_lines(*_: Any) -> Any:
        if next(lines) > MOST_LINES:
            raise NoEnd
        return count_lines

    sys.settrace(count_lines)
    try:
        return not check(Unknowns(values))
    except PremiseUnmet:
        return False
    except (Exception, NoEnd):
        return True
    finally:
        sys.settrace(tracer)


def compare(seed: int) -> tuple[str, str]:
    """How the proof's verdict compares with brute force, and the program."""
    source, file = written(random.Random(seed)), f"random_loop_{seed}.py"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    names: dict[str, Any] = {"__name__": "random_loop"}
    exec(compile(source, file, "exec"), names)
    with mock.patch.object(explorer, "_with_small_sizes", lambda runner, found, *_: found):
        found = explorer.explore(names["check"])
    del linecache.cache[file]
    is_wrong = any(fails(names["check"], {"xs": xs, "k": k}) for xs in LISTS for k in (-1, 0, 1, 2))
    if found.refusal:
        return "refuted" if is_wrong else "undecided", f"{source}# {found.refusal}"
    return "wrong" if is_wrong or found.counterexample is not None else "proved", source


def main(programs: int, first: int = 0) -> int:
    verdicts = Counter[str]()
    for seed in range(first, first + programs):
        verdict, source = compare(seed)
        verdicts[verdict] += 1
        if verdict in ("wrong", "undecided"):
            print(f"# {verdict}: program {seed}\n{source.removeprefix(HELPERS)}", flush=True)
    print(dict(verdicts))
    return 1 if verdicts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
