"""Circuits of AND, OR, XOR and NOT gates, recorded from any function on wires."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import and_, or_, xor
from typing import TypeAlias

from lemmacheck.impl.wires import FALSE, TRUE, Wire, Wires

Operation: TypeAlias = Callable[[Wire, Wire], Wire]
Gate: TypeAlias = tuple[Operation, int, int]

# Nodes are numbered: the two constants, then the inputs, then the gates. NOT is XOR with the node ONE.
ZERO, ONE, FIRST_INPUT = 0, 1, 2


@dataclass(frozen=True)
class Circuit:
    inputs: int
    gates: list[Gate]
    output: int

    def __call__(self, inputs: Wires) -> Wire:
        """The output. No gate looks at its operands, so an `int` here may pack any number of cases."""
        values = [FALSE, TRUE, *inputs]
        for operation, left, right in self.gates:
            values.append(operation(values[left], values[right]))
        return values[self.output]


def record_circuit(function: Callable[[Wires], Wire], inputs: int) -> Circuit:
    """The gates that the function applies to its inputs, with known bits folded away."""
    gates: list[Gate] = []

    def add(operation: Operation, left: int, right: int) -> _Node:
        gates.append((operation, left, right))
        return _Node(FIRST_INPUT + inputs + len(gates) - 1, add)

    output = function([_Node(FIRST_INPUT + place, add) for place in range(inputs)])
    return Circuit(inputs, gates, output & 1 if isinstance(output, int) else output.number)


class _Node:
    """A wire that notes down the gates applied to it."""

    __slots__ = ("add", "negation", "number")

    def __init__(self, number: int, add: Callable[[Operation, int, int], "_Node"]) -> None:
        self.number, self.add = number, add
        self.negation: _Node | None = None

    def __invert__(self) -> "_Node":
        if self.negation is None:
            self.negation = self.add(xor, self.number, ONE)
            self.negation.negation = self
        return self.negation

    def __and__(self, other: Wire) -> Wire:
        if isinstance(other, int):
            return self if other & 1 else FALSE
        return self.add(and_, self.number, other.number)

    def __or__(self, other: Wire) -> Wire:
        if isinstance(other, int):
            return TRUE if other & 1 else self
        return self.add(or_, self.number, other.number)

    def __xor__(self, other: Wire) -> Wire:
        if isinstance(other, int):
            return ~self if other & 1 else self
        return self.add(xor, self.number, other.number)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__
