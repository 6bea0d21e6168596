"""Two ways to make this process run a mutant. Neither writes a file.

Swapping the code of one function takes a millisecond. What runs while a module is imported, such as a
constant or a default value, can be changed only before the import, which costs a fresh load of the claims.
"""

import ast
import io
import linecache
import os
import sys
import tokenize
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType, ModuleType
from typing import Any

from lemmacheck.engine.instrument import Definition, definition_of, live_functions
from lemmacheck.strength.mutants.generation import Mutant


class LiveFunctions:
    """The functions of some files that exist in this process, by their definitions."""

    def __init__(self, files: Collection[str]) -> None:
        """The files have their links resolved, which a module's own `__file__` may not."""
        self.files = files
        modules = [vars(it) for it in sys.modules.values() if issubclass(type(it), ModuleType)]
        names = {*files, *(module.get("__file__") for module in modules)}
        real_paths = {name: os.path.realpath(name) for name in names if isinstance(name, str)}
        self._functions: dict[Definition, list[FunctionType]] = defaultdict(list)
        self._definitions: dict[tuple[str, int], Definition] = {}  # by file and line
        for function in live_functions({name for name, path in real_paths.items() if path in files}):
            if definition := definition_of(function.__code__):
                self._functions[definition].append(function)
                file = real_paths[function.__code__.co_filename]
                self._definitions |= {(file, line): definition for line in definition.lines}

    def definition_at(self, line: tuple[str, int]) -> Definition | None:
        return self._definitions.get(line)

    def swap_for(self, mutant: Mutant) -> "Swap | None":
        """None if the function does not exist yet, or if its closure would lose a variable."""
        if not mutant.function or not (definition := self._definitions.get((mutant.file, mutant.line))):
            return None
        replacements = definition.rewrite(lambda _: _parse_mutated(definition, mutant))
        if len(replacements) < len(definition.running):
            return None
        return Swap(mutant, definition.file, self._functions[definition], dict(replacements))


class Swap:
    """Replaces the code objects of the functions that one definition has made."""

    def __init__(
        self, mutant: Mutant, name: str, functions: list[FunctionType], codes: dict[CodeType, CodeType]
    ) -> None:
        self._mutant, self._name, self._codes = mutant, name, codes
        self._originals = {function: function.__code__ for function in functions}

    def both_functions(self) -> tuple[FunctionType, FunctionType] | None:
        """The function as it is, and a mutated copy. None if its definition has made several."""
        if len(self._originals) != 1:
            return None
        ((function, code),) = self._originals.items()
        mutant = FunctionType(self._codes[code], function.__globals__, None, None, function.__closure__)
        return function, mutant

    def apply(self) -> None:
        _register_source(self._mutant, self._name)
        for function, code in self._originals.items():
            function.__code__ = self._codes[code]

    @contextmanager
    def undone(self) -> Iterator[None]:
        # A search may have instrumented the mutant since it was applied.
        running = {function: function.__code__ for function in self._originals}
        for function, code in self._originals.items():
            function.__code__ = code
        try:
            yield
        finally:
            for function, code in running.items():
                function.__code__ = code


def _parse_mutated(definition: Definition, mutant: Mutant) -> ast.stmt:
    """The definition with the edit made. Only its own lines are parsed, under their own numbers."""
    first, last = definition.lines[0], definition.lines[-1]
    lines = mutant.lines()[first - 1 : last]
    if not definition.node.col_offset:
        return ast.parse("".join(["\n" * (first - 1), *lines])).body[0]
    block = ast.parse("".join(["\n" * (first - 2), "if 1:\n", *lines])).body[0]
    assert isinstance(block, ast.If)
    return block.body[0]


def _register_source(mutant: Mutant, name: str) -> None:
    """Coverage and the prover read a function's source, and must find the text that it now runs."""
    lines = mutant.lines()
    linecache.cache[name] = (sum(map(len, lines)), None, lines, name)


def mutate_on_import(mutant: Mutant) -> None:
    """From now on an import of the file gets the mutant's text, and neither reads nor writes bytecode."""
    get_data, get_code = SourceFileLoader.get_data, SourceFileLoader.get_code

    def is_mutated(path: str | None) -> bool:
        return path is not None and os.path.realpath(path) == mutant.file

    def mutated_data(loader: SourceFileLoader, path: str) -> bytes:
        data = get_data(loader, path)
        if not is_mutated(path):
            return data
        _register_source(mutant, path)
        return "".join(mutant.lines()).encode(tokenize.detect_encoding(io.BytesIO(data).readline)[0])

    def mutated_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if is_mutated(loader.path):
            return loader.source_to_code(loader.get_data(loader.path), loader.path)
        return get_code(loader, name)

    SourceFileLoader.get_data, SourceFileLoader.get_code = mutated_data, mutated_code  # type: ignore[assignment, method-assign]
    # pytest has a loader of its own, for tests and for the packages that have a plugin.
    if rewriting := sys.modules.get("_pytest.assertion.rewrite"):
        run_rewritten = rewriting.AssertionRewritingHook.exec_module

        def run_module(hook: Any, module: ModuleType) -> None:
            if is_mutated(module.__file__):
                SourceFileLoader(module.__name__, str(module.__file__)).exec_module(module)
            else:
                run_rewritten(hook, module)

        rewriting.AssertionRewritingHook.exec_module = run_module
