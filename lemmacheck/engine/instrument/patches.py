"""Putting rewritten code in the place of the code that runs, and back."""

import gc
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
    if not replacements:
        return
    # Equal code objects may come from different files.
    by_file: dict[str, dict[CodeType, CodeType]] = {}
    for old, new in replacements:
        by_file.setdefault(old.co_filename, {})[old] = new
    for function in _all_functions():
        code = function.__code__
        if code.co_filename in by_file and code in by_file[code.co_filename]:
            function.__code__ = by_file[code.co_filename][code]


_frozen_functions: list[FunctionType] = []
_frozen_objects = 0


def _all_functions() -> list[FunctionType]:
    """A worker freezes what it has imported, and the collector does not list frozen objects."""
    global _frozen_objects
    if (frozen := gc.get_freeze_count()) > _frozen_objects:
        gc.unfreeze()
        _frozen_functions[:] = _listed_functions()
        gc.freeze()
        frozen = gc.get_freeze_count()
    _frozen_objects = frozen
    return _frozen_functions + _listed_functions()


def _listed_functions() -> list[FunctionType]:
    return [it for it in gc.get_objects() if type(it) is FunctionType]
