"""The source of a function, and its code after a transformer has changed it."""

import ast
import copy
import linecache
import pickle
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import TypeAlias
from weakref import WeakKeyDictionary

from lemmacheck.engine.instrument.embedding import fill_placeholders

Transform: TypeAlias = Callable[[ast.stmt], ast.stmt]  # it may change the tree that it is given
Replacements: TypeAlias = list[tuple[CodeType, CodeType]]  # the code that runs, and the code to run instead
_CodeKey: TypeAlias = tuple[str, int, int]  # a name, a first line, and a number among those that share both

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_PYTESTS_NAMES = ("@pytest_ar", "@py_builtins")  # it imports these for the asserts that it rewrites
# For the prover: the tree from which rewritten code was compiled, and the name of the class around it.
_rewritten_trees = WeakKeyDictionary[CodeType, tuple[ast.stmt, str]]()


@dataclass(eq=False)
class Definition:
    """A function or method with all that is nested in it, or a statement outside any that holds lambdas."""

    file: str
    name: str  # such as Stack.push
    node: ast.stmt  # as it is written; a transformer gets a copy
    classes: tuple[ast.ClassDef, ...]  # around it, the outermost first
    imports: list[ast.stmt]  # of its module, since they change how a call is compiled
    permanent: list[Transform] = field(default_factory=list)  # rewrites of its asserts, never undone
    running: dict[_CodeKey, CodeType] = field(default_factory=dict)  # its code objects, once they are needed

    @cached_property
    def lines(self) -> range:
        first = min(it.lineno for it in (self.node, *getattr(self.node, "decorator_list", ())))
        return range(first, (self.node.end_lineno or first) + 1)

    @property
    def _class_name(self) -> str:
        return self.classes[-1].name if self.classes else ""

    @property
    def text(self) -> str:
        return "".join(linecache.getlines(self.file)[self.lines.start - 1 : self.lines.stop - 1])

    def rewrite(self, transform: Transform) -> Replacements:
        """For `Patch.add`. It is empty if the changed tree does not compile."""
        trees: list[ast.stmt] = []

        def transform_and_keep(statement: ast.stmt) -> ast.stmt:
            trees.append(statement := transform(statement))
            return _copy_tree(statement) if self.permanent else statement

        changed = self._compile([transform_and_keep, *self.permanent])
        for code in changed.values():
            _rewritten_trees[code] = trees[0], self._class_name
        return [
            (code, changed[key])
            for key, code in self.running.items()
            if key in changed and changed[key].co_freevars == code.co_freevars
        ]

    def rewrite_permanently(self, transform: Transform) -> Replacements:
        """As `rewrite`, for a patch that is never undone. Later transformers keep its effect."""
        self.running = self.running or self._compile([])
        replacements = self.rewrite(transform)
        self.permanent.insert(0, transform)
        replaced = {id(old): new for old, new in replacements}
        for _, new in replacements:
            _rewritten_trees[new] = self.node, self._class_name
        self.running = {key: replaced.get(id(code), code) for key, code in self.running.items()}
        return replacements

    def is_source_of(self, code: CodeType) -> bool:
        """Whether it compiles to this code: as a module does, as a notebook does, or as pytest does."""
        if not self.running:
            self.running = self._compile([])
            if code not in self.running.values() and self.imports and not _has_pytests_asserts(code):
                imports, self.imports = self.imports, []  # a notebook compiles each statement alone
                if code in (alone := self._compile([])).values():
                    self.running = alone
                else:
                    self.imports = imports
        if code not in self.running.values() and not self.permanent and _has_pytests_asserts(code):
            self.imports = [*self.imports, ast.Import([ast.alias("_", name) for name in _PYTESTS_NAMES])]
            self.permanent = [_as_pytest_rewrites]
            self.running = self._compile(self.permanent)
        return code in self.running.values()

    def _compile(self, transforms: list[Transform]) -> dict[_CodeKey, CodeType]:
        """Each code object in it after the transforms. Empty if that does not compile."""
        try:
            statement = _copy_tree(self.node)
            for transform in transforms:
                statement = transform(statement)
            for around in reversed(self.classes):
                around = copy.copy(around)
                around.body, around.decorator_list, statement = [statement], [], around
            module = ast.fix_missing_locations(ast.Module([*self.imports, statement], []))
            with warnings.catch_warnings(action="ignore"):
                compiled = fill_placeholders(compile(module, self.file, "exec", dont_inherit=True))
        except (SyntaxError, RecursionError):
            return {}
        seen: Counter[tuple[str, int]] = Counter()
        found = {}
        for code in code_within(compiled):
            seen[place := (code.co_qualname, code.co_firstlineno)] += 1
            found[*place, seen[place]] = code
        return found


def definition_of(code: CodeType) -> Definition | None:
    """None if its source is gone, or does not compile to this code."""
    candidates = (it for it in definitions_in(code.co_filename) if code.co_firstlineno in it.lines)
    return next((it for it in candidates if it.is_source_of(code)), None)


def tree_of(code: CodeType) -> tuple[ast.stmt, str] | None:
    """The statement that holds the code, with its asserts as they are written, and the class around it."""
    if code in _rewritten_trees:
        return _rewritten_trees[code]
    definition = definition_of(code)
    return (definition.node, definition._class_name) if definition else None


def definitions_of(codes: Iterable[CodeType]) -> list[Definition]:
    return list(dict.fromkeys(filter(None, map(definition_of, codes))))


_parsed: dict[str, tuple[list[str], list[Definition]]] = {}  # a cache by file, with the lines that it parsed


def definitions_in(file: str) -> list[Definition]:
    linecache.checkcache(file)
    lines = linecache.getlines(file)
    if file not in _parsed or _parsed[file][0] != lines:
        try:
            with warnings.catch_warnings(action="ignore"):
                statements = list(_outermost(ast.parse("".join(lines)), ()))
        except (SyntaxError, RecursionError, ValueError):  # a notebook's cell need not be a module
            statements = []
        imports: list[ast.stmt] = [
            node
            for node, classes in statements
            if isinstance(node, ast.Import | ast.ImportFrom) and not classes
        ]
        found = [
            Definition(file, _name(node, classes), node, classes, imports)
            for node, classes in statements
            if node not in imports
        ]
        _parsed[file] = lines, found
    return _parsed[file][1]


def code_within(code: CodeType) -> Iterator[CodeType]:
    """The code of each function, class and comprehension that is nested in it, at any depth."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from code_within(constant)


def _outermost(
    parent: ast.AST, classes: tuple[ast.ClassDef, ...]
) -> Iterator[tuple[ast.stmt, tuple[ast.ClassDef, ...]]]:
    """The functions and simple statements that are in no function."""
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.ClassDef):
            yield from _outermost(node, (*classes, node))
        elif isinstance(node, ast.stmt) and (isinstance(node, _SCOPES) or not _is_compound(node)):
            yield node, classes
        elif not isinstance(node, ast.expr):
            yield from _outermost(node, classes)


def _copy_tree(tree: ast.stmt) -> ast.stmt:
    copied: ast.stmt = pickle.loads(pickle.dumps(tree))  # far quicker than `copy.deepcopy`
    return copied


def _is_compound(node: ast.stmt) -> bool:
    return hasattr(node, "body") or isinstance(node, ast.Match)


def _name(node: ast.stmt, classes: tuple[ast.ClassDef, ...]) -> str:
    own = node.name if isinstance(node, _SCOPES) else "<lambda>"
    return ".".join([*(around.name for around in classes), own])


def _has_pytests_asserts(code: CodeType) -> bool:
    return any(_PYTESTS_NAMES[0] in it.co_names for it in (code, *code_within(code)))


def _as_pytest_rewrites(statement: ast.stmt) -> ast.stmt:
    from _pytest.assertion.rewrite import rewrite_asserts

    module = ast.fix_missing_locations(ast.Module([statement], []))
    rewrite_asserts(module, b"")
    return module.body[-1]
