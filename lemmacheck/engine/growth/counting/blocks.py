"""`with measure() as used:`, which counts the steps of a block and the peak of its memory.

A function cannot be rewritten while it runs. So before a check starts, `count_blocks_of` rewrites the lines
inside the blocks that it may run. In any other block only the functions that it calls are counted.
"""

import ast
import linecache
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from lemmacheck.engine.assertions import raise_misuse
from lemmacheck.engine.growth.counting.calls import callee
from lemmacheck.engine.growth.counting.functions import ReachedCode
from lemmacheck.engine.growth.counting.meter import meter
from lemmacheck.engine.growth.counting.operators import follow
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

    def __init__(self, *, traces_memory: bool = False) -> None:
        self.traces_memory = traces_memory
        self.also_counts: list[Any] = []  # functions and objects that no hook will lead to
        self.uncounted_lines = ""  # the block's own, if they are not rewritten
        self.reached = ReachedCode()
        self._is_open = self._must_stop_tracing = False
        self._steps = self._steps_at_start = self._memory = self._memory_at_start = 0

    @property
    def steps(self) -> int:
        return meter.steps - self._steps_at_start if self._is_open else self._steps

    @property
    def memory(self) -> int:
        """In bytes."""
        if not self.traces_memory:
            raise_misuse("memory is traced only if the function that holds the block reads `.memory`")
        self._update_peaks()
        return self._memory

    def __repr__(self) -> str:
        return f"Usage(steps={self.steps}" + (f", memory={self.memory})" if self.traces_memory else ")")

    def __enter__(self) -> "Usage":
        if not meter.open_blocks:
            meter.functions.begin(count_steps)
        self.reached = meter.functions.reached
        uncounted = self.reached.uncounted | ({self.uncounted_lines} - {""})
        for value in self.also_counts:
            callee(follow(value))
        self.reached.uncounted = uncounted  # those values may never be called
        if self.traces_memory:
            self._update_peaks()
            self._must_stop_tracing = meter.memory.start()
            self._memory_at_start = meter.memory.current
        meter.open_blocks.append(self)
        self._is_open, self._steps_at_start = True, meter.steps
        return self

    def __exit__(self, *_: object) -> None:
        self._update_peaks()
        self._steps, self._is_open = self.steps, False
        meter.open_blocks.remove(self)
        if self._must_stop_tracing:
            meter.memory.stop()
        if not meter.open_blocks:
            meter.functions.end()

    @staticmethod
    def _update_peaks() -> None:
        """Of all open blocks, since an inner one starts a new peak."""
        peak = meter.memory.peak
        for block in meter.open_blocks:
            block._memory = max(block._memory, peak - block._memory_at_start)


def measure() -> Usage:
    """Count the steps of a `with` block, and the peak of the memory that it takes: `.steps` and `.memory`."""
    active.record.has_measured = True
    caller = sys._getframe(1)
    code = caller.f_code
    block = Usage(traces_memory=_may_read_memory(code.co_filename, caller.f_lineno, code))
    if id(code) not in meter.functions.with_counted_blocks and id(code) not in meter.functions.counting:
        block.uncounted_lines = f"the block's own lines in {code.co_name}"
        block.also_counts = _values_named_in(caller)
    if meter.on_measure:
        meter.on_measure(block)
    return block


def _values_named_in(frame: FrameType) -> list[Any]:
    """Its variables and globals, and what it names in modules, but not the running function itself."""
    names = _names(frame.f_code)
    scope = frame.f_globals | dict(frame.f_locals)
    values = [scope[name] for name in names if name in scope]
    values += [vars(it).get(name) for it in values if isinstance(it, ModuleType) for name in names]
    return [it for it in values if getattr(it, "__code__", None) is not frame.f_code]


def _names(code: CodeType) -> tuple[str, ...]:
    return (*code.co_names, *code.co_varnames, *code.co_freevars, *code.co_cellvars)


@cache
def _may_read_memory(file: str, line: int, code: CodeType) -> bool:
    """Tracing memory is slow, so it is left out where the block's name is only ever used for `.steps`.

    `code` is only a key of the cache, since the file may be edited and loaded again.
    """
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except SyntaxError:
        return True
    statements = (it for it in ast.walk(tree) if isinstance(it, ast.stmt))
    around = [it for it in statements if it.lineno <= line <= (it.end_lineno or 0)]
    items = [item for it in around if isinstance(it, ast.With) for item in it.items if is_measure(item)]
    if not items or not isinstance(name := items[-1].optional_vars, ast.Name | None):
        return True
    scope = [tree, *(it for it in around if isinstance(it, ast.FunctionDef | ast.AsyncFunctionDef))][-1]
    for_steps = {it.value for it in ast.walk(scope) if isinstance(it, ast.Attribute) and it.attr == "steps"}
    reads = (it for it in ast.walk(scope) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Load))
    return name is not None and any(it.id == name.id and it not in for_steps for it in reads)


def count_blocks_of(checks: Iterable[Callable[..., Any]]) -> None:
    """Rewrites, for good, the blocks in these checks, their modules, and modules that use lemmacheck."""
    namespaces = {id(it): it for check in checks if (it := getattr(check, "__globals__", None))}
    for module in list(sys.modules.values()):
        is_users = type(module) is ModuleType and not module.__name__.startswith("lemmacheck")
        if is_users and (vars(module).get("measure") is measure or "lemmacheck" in vars(module)):
            namespaces[id(vars(module))] = vars(module)
    values = [value for namespace in namespaces.values() for value in namespace.values()]
    done, patch = meter.functions.with_counted_blocks, Patch()
    for code in list(_code_of([*values, *checks])):
        if id(code) not in done and any("measure" in _names(it) for it in (code, *code_within(code))):
            definition = definition_of(code)
            if definition and measured_blocks(definition.node):
                patch.add(replacements := definition.rewrite(count_steps_in_blocks))
                done |= {id(new): (old, new) for old, new in replacements}
    patch.apply()


def _code_of(values: Iterable[Any], *, in_class: bool = False) -> Iterator[CodeType]:
    """Of the functions among them, of what those wrap, and of the methods of the classes."""
    for value in values:
        if type(value) is FunctionType:
            yield value.__code__
            yield from _code_of([vars(value).get("__wrapped__")])
        elif type(value) is type and not in_class:
            yield from _code_of(vars(value).values(), in_class=True)
