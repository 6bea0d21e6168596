"""Writes random functions of three ints, for `random_programs.py`.

Each capital letter in a form stands for a random piece of code: see `Writer.filled`.
"""

import random
import re
from collections.abc import Callable

NAMES = ("a", "b", "c")

ARITHMETIC = [
    *(f"(N {sign} N)" for sign in "+-*&|^+-"),
    *("(N // (N | 1))", "(N % (N or 3))", "(N // K)", "(N % K)", "(N // N)", "divmod(N, 3)[C]"),
    *("(N << (N & 3))", "(N >> (N % 4))", "(N >> 1)", "(N << 2)", "(N >> V)", "(N ** 2)", "(-N)", "(~N)"),
    *("abs(N)", "min(N, N)", "max(N, N, K)", "sum([N, N, C])", "sorted([N, N, N])[1]", "(N if C else N)"),
    *("(N and N)", "(N or N)", "int(C)", "(C + C)", "(C * N)", "[K, N, K, K][N % 4]", "(K, K, K)[N % 6 - 3]"),
    *("(K, N, K, K, K)[V]", "{K: N, K: K}.get(N, N)", "N.bit_length()", "N.bit_count()", "sum(range(N % 4))"),
    *("len({N % 3, N & 1, 1})", "len(str(N % 12))", "int(N % 5 / 2)", "(V := N)", "max([N, N], key=abs)"),
]
CONDITIONS = [
    *("(C and C)", "(C or C)", "(not C)", "(C & C)", "(C ^ C)", "(C is bool(1))", "(C == C)", "(K <= N < N)"),
    *("(N in {K, K, K})", "(N not in (N, K))", "(N in range(K, K, 2))", "bool(N)", "any([C, C])"),
    *("((N, N) < (N, N))", "isinstance(N or C, bool)"),
]
# For each topic: how the function begins; forms of numbers, conditions and statements; what it returns.
TOPICS: dict[str, tuple[list[str], list[str], list[str], list[str], str]] = {
    "lists": (
        ["xs, ys, zs = [a, b, c], [K], kept", "L = L", "rows = [xs, ys]"],
        [
            *(
                "len(L)",
                "L[N % 3]",
                "L[V]",
                "L[-1]",
                "sum(L)",
                "L.pop()",
                "L.count(N)",
                "L.index(N)",
                "max(L)",
            ),
            *("sum(L[N:])", "len(L[:N])", "sorted(L)[0]", "sum(x for x in L[:4] if x < N)", "rows[C][0]"),
            *("len([x for x in L[:4] if x != N])", "push(L, N)", "min(L, default=K)", "L.pop(N % 2)"),
        ],
        [
            *("(L is L)", "(L == L)", "(L < L)", "(N in L)", "all(x < N for x in L[:4])", "bool(L)"),
            *("any(push(zs, x) > N for x in L[:4])", "all(x // y for x, y in zip(L, L))"),
        ],
        [
            *("L.append(N)", "L[N % 2] = N", "L[V] += N", "L = L", "L = L[:]", "L = [N, N]", "L += [N]"),
            *("L.reverse()", "L.sort()", "del L[N % 2]", "L.insert(N % 3, N)", "L[0], L[-1] = L[-1], L[0]"),
            *(
                "L = L if C else L",
                "L[:N] = [N]",
                "for V in L[:3]:",
                "for V, _ in zip(L, (1, 2, 3)):",
                "L = [x for x in L[:4] if x > N]",
                "rows[C] = L",
                "V, *L = L",
                "L.remove(N)",
            ),
        ],
        "digest([*xs, 5, *ys, 5, *zs, 5, *kept, *rows[0]])",
    ),
    "dicts": (
        ["d, e, s = {K: a}, table, {b}", "D = D", "n = collections.Counter()"],
        [
            *(
                "len(D)",
                "D[N]",
                "D.get(N, N)",
                "D.pop(N, K)",
                "D.setdefault(N, N)",
                "sum(D.values())",
                "sum(D)",
            ),
            *(
                "len(s)",
                "sum(s)",
                "len(s & {N, K})",
                "len(s | {N})",
                "len(s - {N})",
                "n[N]",
                "max(D, default=K)",
            ),
            *("len({(N, C), (N, C)})", "next(iter(D), K)", "D.popitem()[0]", "len({Pair(N, K), Pair(N, K)})"),
        ],
        ["(N in D)", "(D == D)", "(D is D)", "(N in s)", "(s <= {N, N})", "(s == {N})", "(N in D.values())"],
        [
            *("D[N] = N", "D[N] = N", "D[V] += N", "del D[N]", "D = D", "D = dict(D)", "D.update({N: N})"),
            *("s.add(N)", "s.discard(N)", "s ^= {N}", "n[N] += 1", "n.update([N, N])", "for V in list(D):"),
            *(
                "D = {k: N for k in (N, N)}",
                "D = collections.OrderedDict(D)",
                "D = collections.defaultdict(int, D)",
            ),
        ],
        "digest([*d, *d.values(), 5, *e, *e.values(), *table.values(), len(s), sum(s), *n, *n.values()])",
    ),
    "objects": (
        [
            "p, q, r = Box(a), Box(b), shared",
            "O = O",
            "def bump(by):\n    nonlocal c\n    c += by\n    return c",
        ],
        [
            *(
                "O.value",
                "O.add(N)",
                "O.double",
                "bump(N)",
                "(O + N)",
                "(N + O)",
                "len(O)",
                "tally(N)",
                "sign(N)",
            ),
            *("sorted([O, O])[0].value", "(lambda x, y=N: x - y)(N)", "Pair(N, N).second", "cached(N % 3)"),
        ],
        ["(O is O)", "(O < O)", "bool(O)", "(Pair(N, N) == Pair(N, N))", "(O in [O, O])"],
        [
            *(
                "O.value = N",
                "O.value += N",
                "O = O",
                "O = Box(N)",
                "O = O if C else O",
                "with O:",
                "O.double = N",
            ),
            "match (N, C):\n    case (0 | 1, True):\n        V = N\n    case (V, False) if C:\n        pass",
        ],
        "digest([p.value, q.value, r.value, shared.value, tally(0), c])",
    ),
    "generators": (
        [
            "log = []",
            "def produce(x):\n    try:\n        while C and len(log) < 3:\n            log.append(x)\n"
            "            x += (yield N) or 1\n    except KeyError:\n        yield N\n    yield from (x, K)",
            "g, h = produce(a), iter([b, c, K, K])",
            "G = G",
        ],
        [
            *(
                "next(G)",
                "next(G, K)",
                "sum(G)",
                "sum(produce(N))",
                "len(log)",
                "max(G, default=K)",
                "g.send(N)",
            ),
            *("sum(x * y for x, y in zip(G, G))", "next((x for x in G if x > N), K)", "len(list(G))"),
        ],
        ["any(x > N for x in G)", "(N in G)", "all(map(lambda x: x != N, G))"],
        ["for V in G:", "G = (x + N for x in G)", "G = map(abs, G)", "G = produce(N)", "V, V = G"],
        "digest([*log, next(g, 5), next(h, 5)])",
    ),
    "text": (
        ["s, t = chr(LETTERS[a % 8]) + chr(LETTERS[b % 8]), chr(LETTERS[c % 8])"],
        [
            *(
                "len(T)",
                "ord(T[0])",
                "T.find(T)",
                "T.count(T)",
                "len(T.split())",
                "int(T)",
                "len(T.encode())",
            ),
            *(
                "len(set(T))",
                "{'a': 1, '1': 2}.get(T, K)",
                "T.index(T)",
                "len(T.split(','))",
                "T.encode()[N % 2]",
            ),
        ],
        [
            *("(T == T)", "(T < T)", "(T in T)", "T.startswith(T)", "T.isdigit()", "T.isalpha()", "bool(T)"),
            *(
                "T.isspace()",
                "T.endswith(T)",
                "bool(re.match(r'[a-z]\\d?$', T))",
                "bool(re.search(r'\\s|,', T))",
            ),
        ],
        ["s = T", "t = T", "s += T", "t = T if C else T", "for t in T[:2]:"],
        "digest(map(ord, s + '.' + t))",
    ),
}
TEXTS = [
    *(
        "(T + T)",
        "T[N % 3 :]",
        "T[::-1]",
        "T.upper()",
        "T.lower()",
        "T.strip()",
        "T.replace(T, T)",
        "str(N % 20)",
    ),
    *(
        "f'{N % 12}{s}'",
        "t.join(T)",
        "(T * (N % 3))",
        "T[N % 2]",
        "max(T, T)",
        "T.partition(T)[2]",
        "T.zfill(3)",
    ),
]
HELPERS = """
import collections, dataclasses, functools, re

LETTERS = [ord(letter) for letter in "aB1 ,0\\né"]
kept, table, total = [1], {2: 3}, 0


def digest(numbers):
    return sum(number * (place % 5 + 1) + 1 for place, number in enumerate(numbers))


def push(items, item):
    items.append(item)
    return len(items)


def tally(amount):
    global total
    total += amount
    return total


def sign(number):
    if number < 0:
        return -1
    return 1 if number else 0


@functools.cache
def cached(number):
    return tally(number)


@dataclasses.dataclass(frozen=True)
class Pair:
    first: int
    second: int


class Box:
    def __init__(self, value):
        self.value = value

    def add(self, amount):
        if amount > 0:
            self.value += amount
        return self.value

    @property
    def double(self):
        return 2 * self.value

    @double.setter
    def double(self, number):
        self.value = number // 2

    def __add__(self, other):
        return self.value + other

    __radd__ = __add__

    def __lt__(self, other):
        return self.value < other.value

    def __len__(self):
        return self.value % 3

    def __enter__(self):
        self.value += 1

    def __exit__(self, kind, error, traceback):
        return self.value > 2


shared = Box(1)


def reset():
    global total
    kept[:], shared.value, total = [1], 1, 0
    table.clear()
    table[2] = 3
    cached.cache_clear()
"""


class Writer:
    def __init__(self, rng: random.Random, topic: str) -> None:
        self.rng = rng
        self.start, self.numbers, self.conditions, self.statements, self.result = TOPICS.get(
            topic, ([], [], [], [], "0")
        )

    def filled(self, form: str, depth: int) -> str:
        choice = self.rng.choice
        parts: dict[str, Callable[[], str]] = {
            "N": lambda: self.number(depth - 1),
            "C": lambda: self.condition(depth - 1),
            "T": lambda: self.text(depth - 1),
            "K": lambda: f"({self.rng.randint(-4, 9)})",
            "V": lambda: choice(NAMES),
            "L": lambda: choice(["xs", "ys", "zs"]),
            "D": lambda: choice("de"),
            "O": lambda: choice("pqr"),
            "G": lambda: choice("gh"),
        }
        return re.sub(r"(?<![\w\\])[NCTKVLDOG]\b", lambda letter: parts[letter[0]](), form)

    def either(self, usual: list[str], of_the_topic: list[str]) -> str:
        return self.rng.choice(of_the_topic if of_the_topic and self.rng.random() < 0.7 else usual)

    def number(self, depth: int) -> str:
        if depth <= 0:
            return self.filled(self.rng.choice("VVVK"), 0)
        return self.filled(self.either(ARITHMETIC, self.numbers), self.rng.randint(1, depth))

    def text(self, depth: int) -> str:
        if depth <= 0 or self.rng.random() < 0.5:
            return self.rng.choice(["s", "s", "t", "t", "'a'", "'1 '"])
        return self.filled(self.rng.choice(TEXTS), depth)

    def condition(self, depth: int) -> str:
        comparisons = [f"(N {sign} N)" for sign in ("<", "<=", "==", "!=", ">", ">=")]
        form = (
            self.either(comparisons + CONDITIONS, self.conditions)
            if depth > 0
            else self.rng.choice(comparisons)
        )
        return self.filled(form, depth)

    def block(self, depth: int, *, in_loop: bool = False) -> list[str]:
        lines: list[str] = []
        for _ in range(self.rng.randint(1, 2)):
            simple = [it for it in self.statements if depth or not it.endswith(":")]
            form = self.either(["V = N", "V += N", "V, V = N, N"], simple)
            if depth and self.rng.random() < 0.65:
                form = self.rng.choice(
                    [
                        "if C:",
                        "if C:",
                        "for _ in range(N % 3):",
                        "while C and fuel:",
                        "try:",
                        "for V in (a, b, c):",
                    ]
                )
            lines += self.filled(form, 2).split("\n")
            if form.endswith(":"):
                is_loop = form.startswith(("for", "while"))
                body = ["fuel -= 1"] * form.startswith("while") + self.block(
                    depth - 1, in_loop=in_loop or is_loop
                )
                lines += [f"    {line}" for line in body] + self.ending(form, in_loop or is_loop)
        return lines

    def ending(self, head: str, in_loop: bool) -> list[str]:
        forms = ["    pass", "    pass", "else:\n    V = N"]
        if head == "try:":
            forms = ["except Exception:\n    V = N", "finally:\n    V += 1", "except KeyError:\n    raise"]
            forms += ["except (ArithmeticError, LookupError):\n    pass\nelse:\n    V = N"]
        elif head.startswith("with"):
            forms = ["    pass"]
        elif head.startswith("if"):
            forms += ["    return N", "    raise KeyError(N)", *["    break", "    continue"] * (2 * in_loop)]
        return self.filled(self.rng.choice(forms), 1).split("\n")

    def function(self) -> str:
        start = [line for form in self.start for line in self.filled(form, 1).split("\n")]
        lines = ["fuel = 2", *start, *self.block(2), f"return {self.number(2)} + {self.result}"]
        return "def program(a, b, c):\n" + "".join(f"    {line}\n" for line in lines)
