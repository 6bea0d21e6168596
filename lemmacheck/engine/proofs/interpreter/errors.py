"""Which errors the code under proof may see, and how they get past the interpreter's own generators."""

import re
import traceback

import z3

from lemmacheck.engine.proofs.refusals import PathStop
from lemmacheck.engine.proofs.symbolic.path import Path
from lemmacheck.engine.proofs.symbolic.values import Symbolic

# The modules of the interpreter that raise errors on the code's behalf: `raise`, an unbound name, `throw`.
_RAISE_FOR_THE_CODE = (".statements", ".frames", ".generators")


class Carried(BaseException):
    """An error of the code's on its way through our own generators, which would act on it themselves.

    They would turn a StopIteration into a RuntimeError, and close each other on a GeneratorExit.
    """

    def __init__(self, error: BaseException) -> None:
        self.error = error


class CarryStopIteration:
    """Each of our generators that runs the user's code does so inside `with CarryStopIteration():`."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, StopIteration):
            raise Carried(error)


def catchable(path: Path, error: BaseException) -> BaseException:
    """The error as the code sees it. If it is the prover's and not the code's, the path ends."""
    if path.ended_by and path.is_running:
        raise path.ended_by
    if not path.is_running or isinstance(error, PathStop | KeyboardInterrupt):
        raise error
    if isinstance(error, MemoryError | RecursionError | z3.Z3Exception):
        path.refuse(f"the prover or z3 ran out of memory or of stack ({type(error).__name__})")
    if isinstance(error, NameError | AssertionError | NotImplementedError) and _began_in_the_prover(error):
        path.refuse(f"the prover itself failed, with {type(error).__name__}: {error}")
    if type(error) in (TypeError, AttributeError) and _names_a_symbolic_class(error):
        path.refuse(f"an unknown cannot be used here: {error}")
    return error.error if isinstance(error, Carried) else error


def _began_in_the_prover(error: BaseException) -> bool:
    *_, (origin, _) = traceback.walk_tb(error.__traceback__)
    module = str(origin.f_globals.get("__name__"))
    return module.startswith("lemmacheck.engine.proofs") and not module.endswith(_RAISE_FOR_THE_CODE)


def _names_a_symbolic_class(error: BaseException) -> bool:
    """Compiled code that is handed an object of the wrong class tells so only in its message."""
    words = set(re.findall(r"\w+", error.args[0])) if error.args and type(error.args[0]) is str else set()
    classes: list[type] = [Symbolic]
    for kind in classes:
        classes += kind.__subclasses__()
    return any(kind.__name__ in words for kind in classes)
