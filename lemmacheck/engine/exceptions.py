"""The ways in which a case ends early.

They derive from `BaseException`, so code under test that catches its own errors lets them through.
"""

from lemmacheck.engine.results import Fault


class Refutation(BaseException):
    """The case is a counterexample."""

    def __init__(
        self, message: str, expected: object = None, got: object = None, *, fault: Fault = "requirement"
    ) -> None:
        super().__init__(message)
        self.expected, self.got, self.fault = expected, got, fault


class PremiseUnmet(BaseException):
    """The claim says nothing about this case."""


class Undecided(BaseException):
    """The case neither passed nor failed, which makes the claim inconclusive. The message says why."""


class MisusedClaim(BaseException):
    """The claim itself is written wrongly, which says nothing about the code under test."""


class CannotStart(MisusedClaim):
    """A program or an interpreter could not start, which is bad input."""


class Skipped(BaseException):
    """The check called `pytest.skip`, which ends its claim with no pass."""


class WantsDebugger(BaseException):
    """The code called `breakpoint()` in a process that has no terminal."""


class Unshareable(Exception):
    """This piece of a case must run in the claim's own process. The code under test never sees it."""
