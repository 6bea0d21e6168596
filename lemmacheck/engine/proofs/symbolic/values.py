"""What the interpreter asks of a symbolic value.

Only the leaves are symbolic: a list of unknown ints is a real list that holds `Symbolic` objects. They have
Python's operators, so a model is written in plain Python, and `if a < b:` in a model forks the path.
"""

import math
import operator
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, NoReturn

from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.path import current

BINARY_OPERATORS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "matmul": "@",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "lshift": "<<",
    "rshift": ">>",
    "and_": "&",
    "or_": "|",
    "xor": "^",
}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
SIGNS = BINARY_OPERATORS | COMPARISONS  # by the name of the function in `operator`
# Values of exactly these types hold nothing, and never change.
ATOMS = frozenset({int, bool, float, complex, str, bytes, range, type(None), type(...), type(NotImplemented)})
KEY_VIEWS: tuple[type, ...] = (type({}.keys()), type(OrderedDict().keys()))
ITEM_VIEWS: tuple[type, ...] = (type({}.items()), type(OrderedDict().items()))
VALUE_VIEWS: tuple[type, ...] = (type({}.values()), type(OrderedDict().values()))
VIEWS = (*KEY_VIEWS, *ITEM_VIEWS, *VALUE_VIEWS)


class ObjectState(NamedTuple):
    """What a mutable object holds. Two states can be merged, item by item, if their shapes are equal."""

    shape: Any
    items: tuple[Any, ...]


class Symbolic:
    """Stands for a value of the type `kind`. Whatever a subclass does not model is done on the plain value.

    A subclass overrides the operators that it models: `__add__`, `__radd__`, `__eq__`, `__getitem__`,
    `__iter__` and so on. Python forces `bool`, `len` and `in` to give plain values, so these are `truth`,
    `length` and `contains` here.
    """

    __slots__ = ()
    kind: Any
    modelled: frozenset[str] = frozenset()  # the attributes and methods that the code may get from it
    refused: frozenset[str] = frozenset()  # those that its concretised copy would get wrong
    is_mutable = False  # if so, it has `state` and `restore`, and a change calls `heap.before_write` first
    __array_ufunc__ = None  # so numpy leaves `array + symbolic` to `__radd__`

    def concretise(self, operation: str) -> Any:
        """The plain value on this path. The other values get paths of their own, or it is refused."""
        self.refuse(operation)

    def value_in(self, model: Model) -> Any:
        """The plain value that it has in one of z3's models."""
        raise NotImplementedError

    def sample(self) -> Any:
        """Some plain value of the same type."""
        return self.kind()

    def truth(self) -> Formula:
        return bool(self.concretise("bool()"))

    def length(self) -> Any:
        return len(self._plain_for("__len__", "len()"))

    def contains(self, item: Any) -> Any:
        return concretise(item, "in") in self._plain_for("__iter__", "in")

    def guarded_items(self) -> list[tuple[Formula, Any]] | None:
        """If iterating would fork: all that may be an item, each with the condition under which it is."""
        return None

    def state(self) -> ObjectState:
        raise NotImplementedError

    def restore(self, state: ObjectState) -> None:
        raise NotImplementedError

    def refuse(self, operation: str) -> NoReturn:
        current.path.refuse(f"{operation} is not modelled on an unknown {self.kind.__name__}")

    def _plain_for(self, method: str, operation: str) -> Any:
        """A plain value to call the method on. If the type lacks it, any value raises the same error."""
        return self.concretise(operation) if hasattr(self.kind, method) else self.sample()

    def __bool__(self) -> bool:
        return current.path.decide(self.truth())

    def __len__(self) -> int:
        return operator.index(self.length())

    def __contains__(self, item: Any) -> bool:
        return bool(self.contains(item))

    def __iter__(self) -> Iterator[Any]:
        return iter(self._plain_for("__iter__", "iteration"))  # type: ignore[no-any-return]

    def __getitem__(self, index: Any) -> Any:
        return self._plain_for("__getitem__", "indexing")[concretise(index, "indexing")]

    def __setitem__(self, index: Any, value: Any) -> None:
        if hasattr(self.kind, "__setitem__"):
            self.refuse("a change")
        self.sample()[0] = value

    def __delitem__(self, index: Any) -> None:
        if hasattr(self.kind, "__delitem__"):
            self.refuse("a change")
        del self.sample()[0]

    def __hash__(self) -> int:
        return hash(self.concretise("hashing"))

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        self.refuse("pickling")


def kind_of(value: Any) -> Any:
    """What `type` gives for the plain value."""
    kind = type(value)
    return value.kind if issubclass(kind, Symbolic) else kind


def is_symbolic(value: Any) -> bool:
    return issubclass(type(value), Symbolic)  # `isinstance` would ask the value for its `__class__`


def is_flat(value: Any) -> bool:
    """Whether it is an atom, or tuples and frozensets of atoms. Most keys are, and need no closer look."""
    kind = type(value)
    return kind in ATOMS or ((kind is tuple or kind is frozenset) and all(map(is_flat, value)))


def concretise(value: Any, operation: str) -> Any:
    """The plain value on this path. It does not look inside containers."""
    return value.concretise(operation) if is_symbolic(value) else value


def define_operators(cls: type, names: Iterable[str], apply: Callable[[str, Any, Any], Any]) -> None:
    """Gives the class `__add__`, `__radd__` and so on. For `a + b`, both call `apply("add", a, b)`."""

    def define(name: str) -> None:
        setattr(cls, f"__{name.rstrip('_')}__", lambda self, other: apply(name, self, other))
        if name not in COMPARISONS:
            setattr(cls, f"__r{name.rstrip('_')}__", lambda self, other: apply(name, other, self))

    for name in names:
        define(name)


def _on_plain_values(function: Callable[..., Any], operation: str) -> Callable[..., Any]:
    return lambda *operands: function(*(concretise(it, operation) for it in operands))


define_operators(
    Symbolic, SIGNS, lambda name, a, b: _on_plain_values(getattr(operator, name), SIGNS[name])(a, b)
)
_CONVERSIONS: tuple[Any, ...] = (int, float, complex, str, repr, format, dir, divmod, round, abs)
for _function in (
    *_CONVERSIONS,
    math.floor,
    math.ceil,
    math.trunc,
    operator.neg,
    operator.pos,
    operator.invert,
):
    setattr(Symbolic, f"__{_function.__name__}__", _on_plain_values(_function, f"{_function.__name__}()"))
Symbolic.__index__ = _on_plain_values(operator.index, "use as an index or a size")  # type: ignore[attr-defined]
