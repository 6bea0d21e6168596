"""Instrumented code does what the plain code does."""

import asyncio

import pytest

from lemmacheck.engine.instrument import Patch
from lemmacheck.engine.instrument.definitions import definitions_in
from lemmacheck.engine.search.feedback.probes import AddProbes
from lemmacheck.engine.state import active
from lemmacheck.importing import import_file

SOURCE = '''
import re
log = []
LIMIT = 3

class Loud:
    """Tells of every operation on it."""
    def __init__(self, name, truth=True): self.name, self.truth = name, truth
    def __bool__(self): log.append(("bool", self.name)); return self.truth
    def __lt__(self, other): log.append(("lt", self.name)); return Loud("result", self.truth)
    def __eq__(self, other): log.append(("eq", self.name)); return self.truth
    def __contains__(self, item): log.append(("in", self.name)); return self.truth
    def __len__(self): log.append(("len", self.name)); return 1
    def __repr__(self): return self.name
    __hash__ = None

def noted(value):
    log.append(value)
    return value

def order_and_truth():
    a, b, c = Loud("a"), Loud("b", False), Loud("c")
    if a < b < c or not b and noted(1) < noted(0) < noted(5):
        log.append("taken")
    return a and b or c, (a if b else c), a in b, a == b, [x for x in (a, b) if x], not a

def short_circuit():
    if False: unbound = 1
    return 2 < 1 < unbound

def scopes():
    """A docstring."""
    total = 0
    def inner(step: LIMIT = LIMIT):
        "Its own."
        nonlocal total
        global LIMIT
        total += step
    class Box:
        "Of a class."
        size = 1 if total < 1 else 2
        def __repr__(self): return super().__repr__()[:0]
    inner()
    found = [y for x in range(4) if (y := x) % 2]
    return total, inner.__doc__, Box.__doc__, sorted(vars(Box)), repr(Box()), found, y, sorted(locals())

def generators():
    def count():
        try:
            while (yield 1) != (yield 2): pass
        finally:
            log.append("closed")
    counter = count()
    return next(counter), counter.send(1), counter.send(2), counter.close()

def patterns():
    results = []
    for value in (0, "a", [1, 2], {"k": LIMIT}, re.I):
        match value:
            case re.I: results.append("flag")
            case 0 | "a" if value != 0: results.append("word")
            case [first, *_] if first: results.append(first)
            case {"k": size}: results.append(size)
            case _: continue
    else:
        return results, f"{LIMIT!r:>{LIMIT}} {'x' in 'xy'}", bool(re.match("a", "")), {}.get(1, 2)

def errors():
    try:
        with memoryview(b"") as view:
            return 1 // (len(view) * 2)
    except ZeroDivisionError as error:
        return error.__traceback__.tb_lineno, 10**400 > 1.5, float("nan") == 1

async def waits():
    import asyncio
    return await asyncio.sleep(0, 1) < await asyncio.sleep(0, 2)
'''


@pytest.mark.parametrize(
    "name", ["order_and_truth", "short_circuit", "scopes", "generators", "patterns", "errors", "waits"]
)
def test_results_and_effects_are_the_same(tmp_path, name):
    (file := tmp_path / f"probed_{name}.py").write_text(SOURCE)
    module = import_file(file)

    def outcome():
        module.log.clear()
        result = getattr(module, name)()
        return repr(asyncio.run(result) if name == "waits" else result), repr(module.log)

    plain, patch = outcome(), Patch()
    for definition in definitions_in(module.__file__):
        definition.is_source_of(getattr(module, name).__code__)
        probes = AddProbes()
        patch.add(definition.rewrite(probes.visit))
        for comparison in probes.probes.comparisons:
            comparison.start_log()
    active.block_hits.clear()
    with patch:
        assert outcome() == plain
    assert active.block_hits
