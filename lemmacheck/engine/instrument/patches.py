"""Putting rewritten code in the place of the code that runs, and back.

Python keeps no list of the function objects that run a given code object, so they are found on the heap.
"""

import gc
from collections import defaultdict
from collections.abc import Collection
from types import CodeType, FunctionType

from lemmacheck.engine.instrument.definitions import Replacements


class Patch:
    """A set of replacements. They are in force inside `with patch:`, and one that is added there at once."""

    def __init__(self) -> None:
        self._replacements: Replacements = []
        self.is_applied = False

    def add(self, replacements: Replacements) -> None:
        self._replacements += replacements
        if self.is_applied:
            _replace(replacements)

    def apply(self) -> None:
        if not self.is_applied:
            self.is_applied = True
            _replace(self._replacements)

    def undo(self) -> None:
        """Also in the closures that rewritten code has made meanwhile."""
        if self.is_applied:
            self.is_applied = False
            _replace([(new, old) for old, new in self._replacements])

    def __enter__(self) -> "Patch":
        self.apply()
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()


def _replace(replacements: Replacements) -> None:
    # Equal code objects may come from different files.
    by_file: dict[str, dict[CodeType, CodeType]] = defaultdict(dict)
    for old, new in replacements:
        by_file[old.co_filename][old] = new
    for function in live_functions(by_file) if by_file else ():
        code = function.__code__
        if replacement := by_file[code.co_filename].get(code):
            function.__code__ = replacement


def live_functions(files: Collection[str]) -> set[FunctionType]:
    """Each function object whose code names one of these files, frozen or not."""
    unfrozen = _unfrozen_functions()
    if _frozen.marker not in unfrozen:
        _frozen.scan()
    candidates = [*unfrozen, *(function for file in files for function in _frozen.by_file.get(file, ()))]
    return {function for function in candidates if function.__code__.co_filename in files}


def freeze_heap() -> None:
    """As `gc.freeze`, but it spares `live_functions` another scan of all that was frozen before."""
    unfrozen = _unfrozen_functions() if _frozen.marker else []  # a process that never patches need not scan
    if _frozen.marker in unfrozen:
        _frozen.freeze(unfrozen)
    else:
        gc.freeze()


def _unfrozen_functions() -> list[FunctionType]:
    return [it for it in gc.get_objects() if type(it) is FunctionType]


class _FrozenFunctions:
    """A cache of the functions that `gc.freeze` hides. A worker freezes all that it has imported.

    The marker is made after each scan. If it is hidden too, the heap has been frozen again since.
    """

    def __init__(self) -> None:
        self.by_file: dict[str, set[FunctionType]] = {}
        self.marker: object = None

    def scan(self) -> None:
        self.by_file, self.marker = {}, lambda: None
        if gc.get_freeze_count():
            gc.unfreeze()
            self.freeze(_unfrozen_functions())

    def freeze(self, unfrozen: list[FunctionType]) -> None:
        for function in unfrozen:
            self.by_file.setdefault(function.__code__.co_filename, set()).add(function)
        gc.freeze()
        self.marker = lambda: None


_frozen = _FrozenFunctions()
