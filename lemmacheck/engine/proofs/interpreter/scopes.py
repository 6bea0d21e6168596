"""Which names of a function, a class or a comprehension are local, in cells, or global."""

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import CodeType
from typing import Any

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_SCOPES = (*COMPREHENSIONS, *FUNCTIONS, ast.ClassDef)


class Scope:
    """Python's rules of naming. The `symtable` module has them too, but only for text, and not for a tree."""

    def __init__(self, node: Any, parent: "Scope | None" = None, code: CodeType | None = None) -> None:
        """A function that exists already has no parent, and its code object says which names are free."""
        self.node, self.parent, self.code = node, parent, code
        self.is_class = isinstance(node, ast.ClassDef)
        self.nodes = list(walk(_inner_parts(node)))
        self.children = {it: Scope(it, self) for it in self.nodes if isinstance(it, _SCOPES)}
        self.globals = {name for it in self.nodes if isinstance(it, ast.Global) for name in it.names}
        nonlocals = {name for it in self.nodes if isinstance(it, ast.Nonlocal) for name in it.names}

        # `:=` in a comprehension binds in the function around it.
        self._walrus_names: set[str] = {it.target.id for it in self.nodes if isinstance(it, ast.NamedExpr)}
        for child in self.children.values():
            if isinstance(child.node, COMPREHENSIONS):
                self._walrus_names |= child._walrus_names
        bound = {*parameters_of(node), *(name for it in self.nodes for name in names_bound_by(it))}
        bound = bound - self._walrus_names if isinstance(node, COMPREHENSIONS) else bound | self._walrus_names
        self.locals = bound - self.globals - nonlocals

        used = {it.id for it in self.nodes if isinstance(it, ast.Name)} | nonlocals
        if "super" in used:
            used.add("__class__")
        self._captured: set[str] = set().union(*(it.needed for it in self.children.values()))
        # The names that it or its inner scopes take from outside. A class hides none from them.
        passed_on = self._captured - ({"__class__"} if self.is_class else self.locals | self.globals)
        self.needed: set[str] = (used - self.locals - self.globals) | passed_on

    @cached_property
    def free(self) -> tuple[str, ...]:
        """The names whose cells come from outside."""
        if self.parent is None:
            return self.code.co_freevars if self.code else ()
        return tuple(sorted(filter(self.parent.provides, self.needed)))

    @cached_property
    def own_cells(self) -> tuple[str, ...]:
        """The names of its own that an inner scope uses."""
        return tuple(sorted(self._captured & ({"__class__"} if self.is_class else self.locals)))

    @property
    def outermost(self) -> "Scope":
        return self.parent.outermost if self.parent else self

    def provides(self, name: str) -> bool:
        """Whether the name is in a cell of this scope's frame."""
        return name in self.own_cells or name in self.free


def parameters_of(node: Any) -> tuple[str, ...]:
    """In the order of a code object's `co_varnames`."""
    if not isinstance(node, FUNCTIONS):
        return ()
    given = node.args
    every = (*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg)
    return tuple(it.arg for it in every if it)


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """In the order of the source. Of a nested scope, only the parts that are evaluated outside it."""
    waiting = list(nodes)[::-1]
    while waiting:
        yield (node := waiting.pop())
        parts = _outer_parts(node) if isinstance(node, _SCOPES) else list(ast.iter_child_nodes(node))
        waiting += reversed(parts)


def _outer_parts(node: Any) -> list[Any]:
    if isinstance(node, COMPREHENSIONS):
        return [node.generators[0].iter]
    if isinstance(node, ast.ClassDef):
        return [*node.decorator_list, *node.bases, *node.keywords]
    return [*getattr(node, "decorator_list", ()), *node.args.defaults, *filter(None, node.args.kw_defaults)]


def _inner_parts(node: Any) -> list[Any]:
    if isinstance(node, COMPREHENSIONS):
        first, *others = node.generators
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return [first.target, *first.ifs, *others, *filter(None, results)]
    return [node.body] if isinstance(node, ast.Lambda) else node.body


def names_bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()):
            return [name]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            return [name]
        case ast.MatchMapping(rest=str(name)):
            return [name]
        case ast.alias():
            return [node.asname or node.name.partition(".")[0]]
    return []


def has_node(nodes: Iterable[ast.AST], *kinds: type) -> bool:
    """Whether there is a node of one of these types among or inside them, in the same scope."""
    return any(isinstance(it, kinds) for it in walk(nodes))
