"""Sets of columns of any size, for proofs that hold at all sizes.

Code can add one new column to such a set, and compare it with its like. If it looks at anything else, such as
the size, the proof is undecided: what it did might then depend on the size.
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


class _AnySet(_Opaque):
    def __or__(self, columns: object) -> "_AnySet":
        return self if self._name.endswith(" ∪ {i}") else self ^ columns

    def __xor__(self, columns: object) -> "_AnySet":
        if columns != {NEW_COLUMN}:
            self._refuse()
        without = self._name.removesuffix(" ∪ {i}")
        return _AnySet(f"{without} ∪ {{i}}" if without == self._name else without)


def any_set(name: str) -> Any:
    """Any set without the new column. Two of different names are different sets."""
    return _AnySet(name)


def halves(bucket: Any) -> tuple[Any, Any]:
    """The set without the new column, and with it."""
    return bucket, bucket | {NEW_COLUMN}
