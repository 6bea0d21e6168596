"""What goes wrong with a program: a verdict inside a check, and an ordinary error in a plain script."""

from lemmacheck.engine.exceptions import CannotStart, Refutation, Undecided
from lemmacheck.engine.state import active
from lemmacheck.engine.strays.monitor import Excuse
from lemmacheck.errors import StartError


class ProgramError(Exception):
    """A program answered with an error, with this `code` and `data`. Outside a check, any other failure."""

    __module__ = "lemmacheck"

    def __init__(self, message: str, code: object = None, data: object = None) -> None:
        super().__init__(message)
        self.code, self.data = code, data


def refuted(message: str, expected: str, got: str) -> BaseException:
    """Like a crash of Python code, it stands even if the check catches it."""
    if not active.in_check:
        return ProgramError(message if got in message else f"{message}: {got}")
    return active.strays.note(Refutation(message, expected, got, fault="crash"))


def undecided(reason: str) -> BaseException:
    return active.strays.note(Undecided(reason)) if active.in_check else ProgramError(reason)


def excuse_with(excuse: Excuse) -> None:
    """If this case fails, `excuse()` may give an error to judge in the place of that failure."""
    if active.in_check:
        active.strays.excuses.append(excuse)


def cannot_start(message: str) -> BaseException:
    return active.strays.note(CannotStart(message)) if active.in_check else StartError(message)
