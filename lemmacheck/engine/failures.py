"""What an error that ends a case means, and how a report describes it."""

import errno
import linecache
import re
import sys
import traceback
from typing import Literal, TypeAlias

from lemmacheck.engine.cases.encoding import encode
from lemmacheck.engine.display import stable_repr, to_report_data
from lemmacheck.engine.exceptions import (
    MisusedClaim,
    PremiseUnmet,
    Refutation,
    Skipped,
    Undecided,
    WantsDebugger,
)
from lemmacheck.engine.instrument.assert_rewriting import failed_assert_operands
from lemmacheck.engine.origins import make_origin
from lemmacheck.engine.results import Failure
from lemmacheck.engine.state import active
from lemmacheck.engine.tracebacks import describe_error, is_in_engine, is_installed, is_ours, users_traceback

Status: TypeAlias = Literal[
    "passed",
    "unmet",  # the case is outside the premise
    "declined",  # the code raised NotImplementedError
    "undecided",
    "refuted",
]

_MACHINE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.ENOMEM, errno.EMFILE, errno.ENFILE)
_NOT_JSON = re.compile(r'\{"\$(?!array|numpy|int|text)')  # a tag of `encode`; those four read well as data


def status_after(error: BaseException) -> tuple[Status, str]:
    """The case's status and, if it is undecided, the reason. Raises what ends the whole claim."""
    if isinstance(error, MisusedClaim | WantsDebugger) or _is_a(error, "_pytest.outcomes", "Exit"):
        raise error
    if _is_a(error, "hypothesis.errors", "InvalidArgument", "InvalidDefinition"):
        raise MisusedClaim(f"Hypothesis refuses it: {error}").with_traceback(error.__traceback__)
    if _is_a_bad_call_of_ours(error):
        raise MisusedClaim(describe_error(error)).with_traceback(error.__traceback__)
    if isinstance(error, KeyboardInterrupt) and active.has_terminal:
        raise error
    if _is_a(error, "bdb", "BdbQuit"):
        raise KeyboardInterrupt if active.has_terminal else WantsDebugger
    if _is_a(error, "_pytest.outcomes", "XFailed"):
        raise Skipped(f"it is expected to fail: {error}")
    if _is_a(error, "_pytest.outcomes", "Skipped") or _is_a(error, "unittest.case", "SkipTest"):
        raise Skipped(str(error))
    is_assumed_away = _is_a(error, "hypothesis.errors", "UnsatisfiedAssumption", "StopTest")
    if isinstance(error, PremiseUnmet) or is_assumed_away:
        return "unmet", ""
    if isinstance(error, NotImplementedError):
        return "declined", ""
    if isinstance(error, Undecided):
        return "undecided", str(error)
    if _is_the_machines_fault(error):
        return "undecided", f"it could not run here: {describe_error(error)}"
    return "refuted", ""


def _is_a(error: BaseException, module: str, *names: str) -> bool:
    """Without importing the module: if it is not loaded, it has raised nothing."""
    return any(isinstance(error, getattr(sys.modules.get(module), name, ())) for name in names)


def _is_a_bad_call_of_ours(error: BaseException) -> bool:
    """Such as `expect(1, 2)`. Python raises that in the caller's frame, so only its text names the callee."""
    if type(error) is not TypeError or not (called := re.match(r"(\w+)(\.__init__)?\(\) ", str(error))):
        return False
    caller = [frame for frame, _ in traceback.walk_tb(error.__traceback__)][-1:]
    names = caller[0].f_globals if caller and not is_ours(caller[0].f_code.co_filename) else {}
    function = names.get(called[1]) or getattr(names.get("lemmacheck"), called[1], None)
    return str(getattr(function, "__module__", "")).startswith("lemmacheck.engine.")


def _is_the_machines_fault(error: BaseException) -> bool:
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno in _MACHINE_FAULTS):
        return True
    # With none of the user's code on the stack, these come from how lemmacheck is installed.
    return isinstance(error, ImportError | OSError) and all(
        is_ours(file) or is_installed(file) for file, _, _ in _places(error)
    )


def _places(error: BaseException) -> list[tuple[str, int, str]]:
    """The file, line and function of each frame, the innermost last."""
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame.f_code.co_filename, line, frame.f_code.co_qualname) for frame, line in frames]


def origin_of(error: BaseException) -> str:
    """Tells one fault from another. It has no line number, so it survives edits elsewhere in the file."""
    name = error.fault if isinstance(error, Refutation) else type(error).__qualname__
    places = [place for place in _places(error) if not is_in_engine(place[0])]
    if not places or isinstance(error, RecursionError):  # which ends wherever the stack happens to
        return name
    file, line, function = places[-1]
    return make_origin(name, function, linecache.getline(file, line or 0).strip(), is_our_line=is_ours(file))


def users_line(error: BaseException) -> tuple[str, int] | None:
    """The innermost place in the user's own files, or else in a library or a built-in claim."""
    places = [(file, line) for file, line, _ in _places(error) if line and not is_in_engine(file)]
    own = [(file, line) for file, line in places if not is_ours(file) and not is_installed(file)]
    return (own or places)[-1] if places else None


def _operand(value: object) -> object:
    """JSON would show a tuple or a set as a list, and a NaN or a date as text."""
    return {"$repr": stable_repr(value)} if _NOT_JSON.search(encode(value)) else to_report_data(value)


def failure_of(error: BaseException) -> Failure:
    """The fields of a counterexample that say what went wrong, and where."""
    if isinstance(error, Refutation):
        fault, message, expected, got = error.fault, str(error), error.expected, error.got
    else:
        fault = "assertion" if isinstance(error, AssertionError) else "raised"
        message, expected, got = f"it raised {describe_error(error)}", "an answer", type(error).__name__
    failure = Failure(
        fault=fault,
        message=to_report_data(message),
        expected=to_report_data(expected),
        got=to_report_data(got),
        origin=origin_of(error),
    )
    if place := users_line(error):
        failure["file"], failure["line"] = place
    if isinstance(error, AssertionError) and (values := failed_assert_operands(error)):
        failure["values"] = {text: _operand(value) for text, value in values.items()}
    elif fault == "wrong_value" and failure["expected"] == failure["got"]:  # as {1: 0} and {"1": 0} do
        failure["values"] = {"expected": _operand(expected), "got": _operand(got)}
    # The message has pytest's long account of an assert already.
    is_explained = isinstance(error, Refutation) or (fault == "assertion" and "\n" in message)
    if where := users_traceback(error, with_error=not is_explained):
        failure["traceback"] = where
    return failure
