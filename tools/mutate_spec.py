"""Mutates `spec`, and prints the mutants that its doctests do not notice.

The mutants are those of `lemmacheck strength`, which itself runs claims and no doctests.

    ./run python tools/mutate_spec.py --mutants 300 --seed 1
    ./run python tools/mutate_spec.py --weakenings

`--weakenings` makes the slips of a person instead: a predicate that always holds, a dropped conjunct or
disjunct, and a constant, a side of a comparison or a result that is half as large again.
"""

import argparse
import ast
import doctest
import importlib
import json
import multiprocessing
import random
import resource
import shutil
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

import lemmacheck
from lemmacheck.strength.mutants.generation import mutants_of

ROOT = Path(__file__).resolve().parent.parent
MEMORY_LIMIT = 1 << 30


def scaled(node):
    """Times 3/2, in exact arithmetic. A whole number stays an int, so that no type error gives it away."""
    exact = f"__import__('fractions').Fraction(3, 2) * ({ast.unparse(node)})"
    return f"(lambda x: int(x) if x == int(x) else x)({exact})"


def weaker_forms(tree):
    """Each is a node, the source that replaces it, and that change in words."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.returns:
            results = [it.value for it in node.body if isinstance(it, ast.Return)]
            if ast.unparse(node.returns) == "bool":
                yield from ((it, "True", "always true") for it in results)
            if ast.unparse(node.returns) in ("int", "Fraction"):
                yield from ((it, scaled(it), "the result times 1.5") for it in results)
        elif isinstance(node, ast.BoolOp):
            for dropped in node.values:
                rest = ast.BoolOp(node.op, [it for it in node.values if it is not dropped])
                yield node, f"({ast.unparse(rest)})", f"without {ast.unparse(dropped)}"
        elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
            for side in (node.left, *node.comparators):
                if not isinstance(side, ast.Constant):
                    yield side, scaled(side), f"{ast.unparse(side)} times 1.5"
        elif isinstance(node, ast.Constant) and type(node.value) is int and node.value > 1:
            yield node, str(node.value * 3 // 2), f"{node.value} as {node.value * 3 // 2}"


def weakenings(files):
    for file in sorted(ROOT.glob(files)):
        lines = file.read_bytes().splitlines(keepends=True)  # `ast` counts columns in bytes
        for node, replacement, change in weaker_forms(ast.parse(file.read_text())):
            before = [*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]
            after = [lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]]
            old = lines[node.lineno - 1].decode().strip()
            mutant = {"file": str(file.relative_to(ROOT)), "line": node.lineno, "old": old, "new": change}
            yield mutant, b"".join([*before, replacement.encode(), *after]).decode()


def in_random_order(seed, files):
    mutants = [mutant for file in sorted(ROOT.glob(files)) for mutant in mutants_of(str(file))]
    for mutant in random.Random(seed).sample(mutants, len(mutants)):
        place = {"file": str(Path(mutant.file).relative_to(ROOT)), "line": mutant.line}
        yield place | {"change": mutant.change}, "".join(mutant.lines())


def run_doctests(folder, first):
    """Runs in a forked process, on the copy of `spec` in the folder. The first failure ends the process."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    lemmacheck.__path__.insert(0, str(folder))
    files = [first, *(file.relative_to(folder) for file in sorted(folder.glob("spec/**/*.py")))]
    try:
        for file in dict.fromkeys(files):
            name = ".".join(file.with_suffix("").parts).removesuffix(".__init__")
            doctest.testmod(importlib.import_module(f"lemmacheck.{name}"), raise_on_error=True, verbose=False)
    except Exception:
        sys.exit(1)


def outcome(file, source, timeout):
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(ROOT / "spec", Path(copy, "spec"))
        Path(copy, file).write_text(source)
        process = multiprocessing.get_context("fork").Process(target=run_doctests, args=(Path(copy), file))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            process.join()
            return "timed out"
    return "noticed" if process.exitcode else "survived"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--mutants", type=int, help="how many; by default, all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--files", default="**/*.py", help="a glob under spec/")
    parser.add_argument("--timeout", type=float, default=5, help="seconds for one mutant")
    parser.add_argument("--weakenings", action="store_true")
    options = parser.parse_args()
    if outcome(Path("spec/__init__.py"), "", options.timeout) != "survived":
        raise SystemExit("the doctests fail or time out on spec as it is")
    files = f"spec/{options.files}"
    mutants = weakenings(files) if options.weakenings else in_random_order(options.seed, files)
    endings = Counter()
    for mutant, source in islice(mutants, options.mutants):
        ending = outcome(Path(mutant["file"]), source, options.timeout)
        endings[ending] += 1
        if ending != "noticed":
            print(json.dumps(mutant | {"outcome": ending}, ensure_ascii=False), flush=True)
    print(json.dumps(endings))


if __name__ == "__main__":
    main()
