"""Symbolic sets of columns, for proofs that hold at every size.

They support just two operations: adding or toggling `NEW_COLUMN`, and equality. Any other, such as `len`,
leaves the proof undecided, because its result would depend on the size.
"""

from typing import Any, NoReturn

from lemmacheck.engine.exceptions import Undecided


class _Opaque:
    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return self._name

    def __hash__(self) -> int:
        return sum(self._name.encode())

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            self._refuse()
        return repr(self) == repr(other)

    def _refuse(self, *operands: object) -> NoReturn:
        raise Undecided(f"no proof for all sizes: the code looks into {self}, which could be of any size")

    __bool__ = __len__ = __iter__ = __contains__ = __index__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __and__ = __sub__ = _refuse


NEW_COLUMN: Any = _Opaque("i")


class _SymbolicSet(_Opaque):
    def __or__(self, columns: object) -> "_SymbolicSet":
        return self if self._name.endswith(" ∪ {i}") else self ^ columns

    def __xor__(self, columns: object) -> "_SymbolicSet":
        if columns != {NEW_COLUMN}:
            self._refuse()
        without = self._name.removesuffix(" ∪ {i}")
        return _SymbolicSet(f"{without} ∪ {{i}}" if without == self._name else without)


def symbolic_set(name: str) -> Any:
    """An arbitrary set that lacks `NEW_COLUMN`. Sets with different names are different."""
    return _SymbolicSet(name)


def halves(bucket: Any) -> tuple[Any, Any]:
    """The set without the new column, and with it."""
    return bucket, bucket | {NEW_COLUMN}
