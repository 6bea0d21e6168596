"""Proves the programs of HumanEval-Nagini for all sizes, and tries to prove wrong twins of each.

./run python tools/humaneval.py FOLDER [NUMBER ...]

A twin is the program with one operator or constant changed. It counts as wrong only once plain Python has run
it on an input that breaks its contract. The status is 1 if such a twin is proved.
"""

import argparse
import ast
import importlib.util
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from nagini_contracts import Program, Untranslated

import lemmacheck

SWAPS = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Mod: ast.FloorDiv,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
INPUTS_TRIED = 300
MOST_LINES_RUN = 20_000


class Attempt(NamedTuple):
    verdict: str
    is_for_all_sizes: bool
    seconds: float
    reason: str


class TooLong(BaseException):
    pass


def attempt(program, name, folder):
    path = Path(tempfile.mkdtemp(dir=folder)) / f"p{name[:3]}.py"
    path.write_text(program.claim_file(name))
    began = time.process_time()
    specification = importlib.util.spec_from_file_location(path.stem, path)
    module = sys.modules[path.stem] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    (result,) = lemmacheck.check(module.claim, isolate=False, remember=False).data["claims"]
    is_for_all_sizes = any(entry.get("all_sizes") for entry in result["evidence"])
    reason = result.get("reason") or str((result["counterexample"] or {}).get("model", ""))
    return Attempt(result["verdict"], is_for_all_sizes, time.process_time() - began, reason)


def random_value(kind, rng):
    if kind.startswith("List["):
        return [random_value(kind[5:-1], rng) for _ in range(rng.randrange(6))]
    if kind == "str":
        return "a" * rng.randrange(8)
    ranges = [(0, 1), (0, 4), (-3, 12), (-3, 12), (40, 41), (97, 122), (0, 130)]
    return rng.random() < 0.5 if kind == "bool" else rng.randint(*rng.choice(ranges[: rng.randint(1, 7)]))


def is_broken(program):
    """Whether plain Python finds an input on which a function breaks its contract."""
    names, rng, lines_left = {}, random.Random(0), [0]
    exec(program.code(), names)

    def count_lines(frame, event, value):
        lines_left[0] -= 1
        if lines_left[0] < 0:
            raise TooLong
        return count_lines

    for function in program.checked:
        lines = program.statement_of(function, "if not ({}): return True")
        exec(f"def keeps_its_contract({', '.join(function.types)}):\n    " + "\n    ".join(lines), names)
        too_long = 0
        for _ in range(INPUTS_TRIED):
            arguments, lines_left[0] = (
                [random_value(it, rng) for it in function.types.values()],
                MOST_LINES_RUN,
            )
            tracer = sys.gettrace()
            sys.settrace(count_lines)
            try:
                if not names["keeps_its_contract"](*arguments):
                    return True
            except (TooLong, RecursionError):
                if (too_long := too_long + 1) == 10:
                    break
            except Exception:
                return True
            finally:
                sys.settrace(tracer)
    return False


def changes_to(program):
    """Each node of the code under contract that can be changed, with the attribute and its new value."""
    for function in [it for it in program.functions if not it.is_pure] or program.functions:
        for node in (part for statement in function.node.body for part in ast.walk(statement)):
            if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
                yield node, "ops", [SWAPS[type(node.ops[0])](), *node.ops[1:]]
            elif isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign) and type(node.op) in SWAPS:
                yield node, "op", SWAPS[type(node.op)]()
            elif isinstance(node, ast.Constant) and isinstance(node.value, int):
                yield node, "value", not node.value if isinstance(node.value, bool) else node.value + 1
            elif isinstance(node, ast.Return) and isinstance(node.value, ast.Call):
                yield node, "value", ast.Constant(0)


def wrong_twins(program, most):
    """The program itself, changed for as long as each twin is in use."""
    changes = list(changes_to(program))
    random.Random(0).shuffle(changes)
    for node, attribute, new in changes:
        old = getattr(node, attribute)
        setattr(node, attribute, new)
        if most and is_broken(program):
            most -= 1
            yield program
        setattr(node, attribute, old)


def judged(path, folder, twins=1):
    """The attempt at the program, and if it is proved, those at its wrong twins."""
    try:
        program = Program(path.read_text())
    except Untranslated as error:
        return Attempt("not restated", False, 0, str(error)), []
    own = attempt(program, path.name, folder)
    return own, [
        attempt(it, path.name, folder) for it in wrong_twins(program, twins * (own.verdict == "holds"))
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("numbers", nargs="*", help="such as 003; all of them by default")
    parser.add_argument("--twins", type=int, default=1, help="how many wrong twins of each")
    parser.add_argument("--keep", help="a folder, which exists, for the claim files")
    options = parser.parse_args()
    paths = [
        it for it in sorted(options.folder.glob("*.py")) if it.name[:3] in (options.numbers or [it.name[:3]])
    ]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            rows.append(row := judged(path, options.keep or folder, options.twins))
            own, twins = row
            verdict = "all sizes" if own.verdict == "holds" and own.is_for_all_sizes else own.verdict
            print(
                f"{path.stem:36} {verdict:12} {own.seconds:5.2f} s ",
                *(it.verdict for it in twins),
                own.reason,
                flush=True,
            )
    proved = [(own, twins) for own, twins in rows if own.verdict == "holds"]
    seconds = [own.seconds for own, _ in proved if own.is_for_all_sizes] or [0]
    verdicts = [it.verdict for _, twins in proved for it in twins]
    print(
        f"{len(proved)} of {len(rows)} proved, {sum(own.is_for_all_sizes for own, _ in proved)} as all sizes"
    )
    print(f"CPU seconds for each of those: median {statistics.median(seconds):.2f}, most {max(seconds):.2f}")
    print(f"{sum(own.is_for_all_sizes and bool(twins) for own, twins in proved)} of those have a wrong twin")
    print(
        "wrong twins:", ", ".join(f"{verdicts.count(it)} {it}" for it in ("refuted", "inconclusive", "holds"))
    )
    return int("holds" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
