"""The mutants of a file. A mutant is an edit of its text that leaves every other line where it was."""

import ast
import re
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from lemmacheck.errors import InputError
from lemmacheck.strength.mutants.operators import replacements_of

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_BINDS_TIGHTLY = (
    ast.Attribute, ast.Await, ast.BinOp, ast.BoolOp, ast.Compare, ast.Starred, ast.Subscript, ast.UnaryOp,
)  # fmt: skip
_ATOMS = (ast.Attribute, ast.Call, ast.Constant, ast.Name, ast.Subscript)
_NEVER_RUNS_IN_TESTS = re.compile(r"(\w+\.)?TYPE_CHECKING|__name__ == '__main__'")
_ONLY_REPORTS = re.compile(r"print|(\w+\.)*(warn|warning|debug|info|(_?log(ger|ging)?|LOG(GER)?)\.\w+)")
_DECLARES_A_TYPE = re.compile(r"(\w+\.)?(TypeVar|ParamSpec|NewType|TypeVarTuple)")
_MOST_IN_A_TABLE = 8
_PRAGMA = "# pragma: no mutate"


@dataclass(frozen=True)
class Mutant:
    file: str  # absolute
    start: tuple[int, int]  # a line, and a column in bytes
    end: tuple[int, int]
    text: str  # what stands between them now
    change: str
    statement: range  # the lines of which one runs if the mutant does
    function: str | None  # the name of the function around it; None if it runs when the file is imported
    constant: str | None  # the name of the module's constant that it changes
    default_of: range  # the body of the function whose default value it changes

    @property
    def line(self) -> int:
        return self.start[0]

    def lines(self) -> list[str]:
        """Of the whole file, with the edit made."""
        lines = source_lines(self.file)
        before = lines[self.line - 1].encode()[: self.start[1]].decode()
        after = lines[self.end[0] - 1].encode()[self.end[1] :].decode()
        edited = [f"{line}\n" for line in f"{before}{self.text}{after}".removesuffix("\n").split("\n")]
        return [*lines[: self.line - 1], *edited, *lines[self.end[0] :]]


@cache
def source_lines(file: str) -> list[str]:
    with tokenize.open(file) as stream:
        return stream.readlines()


@cache
def tree_of(file: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("".join(source_lines(file)), file)
    except (SyntaxError, ValueError) as error:
        cause = getattr(error, "msg", error)
        raise InputError(f"cannot be read as Python: {cause}", file, getattr(error, "lineno", None)) from None


def mutants_of(file: str) -> list[Mutant]:
    found: dict[object, Mutant] = {}
    for path in _paths([tree_of(file)]):
        for old, new in replacements_of(path[-1], _function_around(path)):
            mutant = _make_mutant(file, path if old is path[-1] else [*path, old], new)
            if ast.dump(old) != ast.dump(new) and _PRAGMA not in source_lines(file)[mutant.line - 1]:
                found.setdefault((mutant.start, mutant.end, mutant.text), mutant)
    mutants = sorted(found.values(), key=lambda mutant: mutant.start)
    return [it for _, group in groupby(mutants, lambda it: it.statement) for it in _thin_out(list(group))]


def _thin_out(mutants: list[Mutant]) -> list[Mutant]:
    """A table of thousands of numbers must not outweigh the code, so it gets a few mutants, evenly spread."""
    if mutants[0].function or len(mutants) <= _MOST_IN_A_TABLE:
        return mutants
    return [mutants[place * len(mutants) // _MOST_IN_A_TABLE] for place in range(_MOST_IN_A_TABLE)]


def _paths(path: list[ast.AST]) -> Iterator[list[ast.AST]]:
    """For each node that is worth changing, the nodes from the module down to it."""
    yield path
    for field, value in ast.iter_fields(path[-1]):
        if not _is_inert_part(path[-1], field):
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not _is_inert(child):
                    yield from _paths([*path, child])


def _is_inert(node: ast.AST) -> bool:
    """Documentation, types, logging and the code's own asserts. No claim should have to pin them down."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Assert() | ast.JoinedStr() | ast.pattern():
            return True
        case ast.If(test):
            return bool(_NEVER_RUNS_IN_TESTS.fullmatch(ast.unparse(test)))
        case ast.Expr(ast.Call(function)):
            return bool(_ONLY_REPORTS.fullmatch(ast.unparse(function)))
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)) if name.startswith("__"):
            return name.endswith("__")
        case ast.Assign(_, ast.Call(function)):
            return bool(_DECLARES_A_TYPE.fullmatch(ast.unparse(function)))
        case ast.AnnAssign(_, annotation):
            return ast.unparse(annotation).endswith("TypeAlias")
        case ast.FunctionDef(decorator_list=decorators):
            return any(ast.unparse(decorator).endswith("overload") for decorator in decorators)
    return type(node).__name__ == "TypeAlias"


def _is_inert_part(node: ast.AST, field: str) -> bool:
    if isinstance(node, ast.Raise):  # the wording of an error
        return True
    return field in ("annotation", "returns", "type_params")


def _function_around(path: list[ast.AST]) -> ast.AST | None:
    """A function's decorators and default values are outside of it."""
    for node, child in zip(path[-2::-1], path[:0:-1], strict=True):
        if isinstance(node, _FUNCTIONS) and (child is node.body or isinstance(child, ast.stmt)):
            return node
    return None


def _make_mutant(file: str, path: list[ast.AST], new: ast.expr | ast.stmt) -> Mutant:
    old, parent = path[-1], path[-2]
    assert isinstance(old, ast.expr | ast.stmt)
    end = old.end_lineno or old.lineno, old.end_col_offset or 0
    text = ast.unparse(new) + "\n" * (end[0] - old.lineno)
    if isinstance(new, ast.expr) and ("\n" in text or _needs_brackets(old, new, parent)):
        text = f"({text})"
    statement = next(node for node in reversed(path) if isinstance(node, ast.stmt))
    function = _function_around(path)
    names = [
        getattr(node, "name", "<lambda>")
        for node in path[:-1]
        if isinstance(node, (*_FUNCTIONS, ast.ClassDef))
    ]
    return Mutant(
        file,
        (old.lineno, old.col_offset),
        end,
        text,
        _describe_change(old, new, parent),
        _lines_of_header(statement),
        ".".join(names) if function else None,
        None if function else _constant_defined(statement, path),
        range(0) if function else _body_with_the_default(statement, path),
    )


def _needs_brackets(old: ast.AST, new: ast.AST, parent: ast.AST) -> bool:
    """Brackets are always safe. They are left out where it is plain that they change nothing."""
    if isinstance(new, ast.IfExp | ast.Lambda | ast.NamedExpr):
        return True
    is_operand = isinstance(parent, _BINDS_TIGHTLY) or old is getattr(parent, "func", None)
    if not is_operand or old is getattr(parent, "slice", None):
        return False
    if isinstance(new, ast.BinOp) and isinstance(parent, ast.BoolOp | ast.Compare):
        return not isinstance(old, ast.BinOp)
    if isinstance(new, ast.Compare):
        return not isinstance(old, ast.Compare)
    return not isinstance(new, _ATOMS) or ast.unparse(new).startswith("-")


def _describe_change(old: ast.AST, new: ast.AST, parent: ast.AST) -> str:
    """A constant alone says too little, so it is shown in the expression around it."""
    changes_an_operator = isinstance(old, ast.Compare | ast.BinOp | ast.BoolOp) and type(old) is type(new)
    if isinstance(parent, ast.Return) and not changes_an_operator:
        return f"return {ast.unparse(old)} → return {ast.unparse(new)}"
    if isinstance(old, ast.Constant) and isinstance(parent, ast.BinOp | ast.Compare | ast.Subscript):
        before, value = ast.unparse(parent), old.value
        old.value = getattr(new, "value", value)
        after, old.value = ast.unparse(parent), value
        return f"{before} → {after}"
    return f"{ast.unparse(old)} → {ast.unparse(new)}"


def _lines_of_header(statement: ast.stmt) -> range:
    """A compound statement's lines end where its first block begins."""
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    blocks = getattr(statement, "body", None)
    last = max(blocks[0].lineno - 1, statement.lineno) if blocks else statement.end_lineno or first
    return range(first, last + 1)


def _constant_defined(statement: ast.stmt, path: list[ast.AST]) -> str | None:
    """What a class defines can be read without its name, as by `Enum`, so that does not count."""
    match statement:
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return None if any(isinstance(node, ast.ClassDef) for node in path) else name
    return None


def _body_with_the_default(statement: ast.stmt, path: list[ast.AST]) -> range:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef) and statement.args in path:
        return range(statement.body[0].lineno, (statement.end_lineno or 0) + 1)
    return range(0)
