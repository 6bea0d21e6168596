"""`with measure() as used:`, which counts the steps of a block and the peak of its memory."""

import ast
import gc
import linecache
import sys
import tracemalloc
from collections.abc import Callable, Iterable
from functools import cache
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.growth.counting.calls import callee
from lemmacheck.engine.growth.counting.functions import functions
from lemmacheck.engine.growth.counting.meter import meter
from lemmacheck.engine.growth.counting.operators import met
from lemmacheck.engine.growth.counting.rewriting import (
    count_steps,
    count_steps_in_blocks,
    is_measure,
    measured_blocks,
)
from lemmacheck.engine.instrument import Patch, definition_of
from lemmacheck.engine.instrument.definitions import code_within
from lemmacheck.engine.state import active


class Usage:
    """What a block has used: so far, while it runs."""

    def __init__(self, *, traces_memory: bool, also_counting: Iterable[FunctionType] = ()) -> None:
        self._traces_memory, self._also_counting = traces_memory, also_counting
        self._is_open = False
        self._steps = self._memory = self._bytes_at_start = 0
        self._has_started_tracing = False

    @property
    def steps(self) -> int:
        return meter.steps - self._steps if self._is_open else self._steps

    @property
    def memory(self) -> int:
        """In bytes."""
        if not self._traces_memory:
            raise_misuse("memory is traced only if the function that holds the block reads `.memory`")
        self._note_peaks()
        return self._memory

    def __repr__(self) -> str:
        return f"Usage(steps={self.steps}" + (f", memory={self.memory})" if self._traces_memory else ")")

    def __enter__(self) -> "Usage":
        if not functions.transform:
            functions.begin(count_steps)
        for function in self._also_counting:
            functions.follow(function, is_called=False)
        if self._traces_memory:
            self._start_tracing()
        blocks.open.append(self)
        self._is_open, self._steps = True, meter.steps
        return self

    def __exit__(self, *_: object) -> None:
        self._note_peaks()
        self._steps, self._is_open = self.steps, False
        blocks.open.remove(self)
        if self._has_started_tracing:
            tracemalloc.stop()
        if not blocks.open:
            functions.end()

    def _start_tracing(self) -> None:
        self._note_peaks()
        self._has_started_tracing = not tracemalloc.is_tracing()
        if self._has_started_tracing:
            _empty_free_lists()
            tracemalloc.start()
        tracemalloc.reset_peak()
        functions.own_bytes = functions.own_bytes if blocks.open else 0
        functions.peak_before_rewriting = 0
        self._bytes_at_start = tracemalloc.get_traced_memory()[0] - functions.own_bytes

    @staticmethod
    def _note_peaks() -> None:
        peak = max(tracemalloc.get_traced_memory()[1] - functions.own_bytes, functions.peak_before_rewriting)
        for usage in blocks.open:
            usage._memory = max(usage._memory, peak - usage._bytes_at_start)


def _empty_free_lists() -> None:
    """Objects that Python reuses are not traced. A full collection frees them; make it a short one."""
    gc.freeze()
    gc.collect()
    gc.unfreeze()


class _Blocks:
    def __init__(self) -> None:
        self.open: list[Usage] = []
        # A growth check sets this, to make the blocks of its case itself.
        self.make: Callable[[bool], Usage] | None = None


blocks = _Blocks()


def measure() -> Usage:
    """Count the steps of a `with` block, and the peak of the memory that it takes: `.steps` and `.memory`."""
    caller, active.record.has_measured = sys._getframe(1), True
    reads_memory = _may_read_memory(caller.f_code.co_filename, caller.f_lineno, caller.f_code)
    usage = blocks.make(reads_memory) if blocks.make else Usage(traces_memory=reads_memory)
    if id(caller.f_code) not in functions.prepared and id(caller.f_code) not in functions.counting:
        _follow_names(caller)
    return usage


def count_blocks_of(checks: Iterable[Callable[..., Any]]) -> None:
    """Rewrites the measured blocks that these checks may run, which cannot be done once one has begun."""
    namespaces = {id(it): it for check in checks if (it := getattr(check, "__globals__", None))}
    for module in list(sys.modules.values()):
        is_users = type(module) is ModuleType and not module.__name__.startswith("lemmacheck")
        if is_users and (vars(module).get("measure") is measure or "lemmacheck" in vars(module)):
            namespaces[id(vars(module))] = vars(module)
    codes = [code for namespace in namespaces.values() for code in _code_in(namespace.values())]
    patch = Patch()
    for code in [*codes, *_code_in(checks)]:
        if id(code) not in functions.prepared and any("measure" in _names(it) for it in _with_nested(code)):
            definition = definition_of(code)
            if definition and measured_blocks(definition.node):
                patch.add(replacements := definition.rewrite(count_steps_in_blocks))
                functions.prepared |= {id(new): (old, new) for old, new in replacements}
    patch.apply()


def _code_in(values: Iterable[Any], *, in_class: bool = False) -> Iterable[CodeType]:
    for value in list(values):
        if type(value) is FunctionType:
            yield value.__code__
            yield from _code_in([vars(value).get("__wrapped__")])
        elif type(value) is type and not in_class:
            yield from _code_in(vars(value).values(), in_class=True)


def _with_nested(code: CodeType) -> list[CodeType]:
    return [code, *code_within(code)]


def _names(code: CodeType) -> tuple[str, ...]:
    return (*code.co_names, *code.co_varnames, *code.co_freevars, *code.co_cellvars)


def _follow_names(frame: FrameType) -> None:
    """Outside a check the block's own lines cannot be rewritten, but the functions that they name can."""
    if not functions.transform:
        functions.begin(count_steps)
    names = _names(frame.f_code)
    scope = frame.f_globals | dict(frame.f_locals)
    values = [scope[name] for name in names if name in scope]
    values += [vars(it).get(name) for it in values if isinstance(it, ModuleType) for name in names]
    for value in values:
        if getattr(value, "__code__", None) is not frame.f_code:
            callee(met(value))
    functions.unseen = {f"the block's own lines in {frame.f_code.co_name}"}


@cache
def _may_read_memory(file: str, line: int, code: CodeType) -> bool:
    """Tracing memory is slow, so it is left out where the block's name is only ever used for `.steps`."""
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:
        return True
    around = [
        it for it in ast.walk(tree) if isinstance(it, ast.stmt) and it.lineno <= line <= (it.end_lineno or 0)
    ]
    items = [item for it in around if isinstance(it, ast.With) for item in it.items if is_measure(item)]
    if not items or not isinstance(name := items[-1].optional_vars, ast.Name | None):
        return True
    scope = [tree, *(it for it in around if isinstance(it, ast.FunctionDef | ast.AsyncFunctionDef))][-1]
    for_steps = {
        id(it.value) for it in ast.walk(scope) if isinstance(it, ast.Attribute) and it.attr == "steps"
    }
    reads = (it for it in ast.walk(scope) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Load))
    return name is not None and any(it.id == name.id and id(it) not in for_steps for it in reads)
