"""The ways in which a path ends early. None is an `Exception`, and the code under proof cannot catch one."""

from lemmacheck.engine.exceptions import Undecided

KEEPS_STATE = "the code keeps state from one run to the next"


class PathStop(BaseException):
    """The engine ends this path. No `except` or `finally` of the interpreted code runs."""


class Infeasible(PathStop):
    """No values take this path and meet what it assumes."""


class Finished(PathStop):
    """The path has shown all that it had to, as the step of an induction has."""


class Restart(PathStop):
    """The proof must start again, because a setting of its `ProofState` has changed."""


class Refusal(PathStop, Undecided):
    """A symbolic value might not behave here as the Python value does."""


class TooMuchWork(Refusal):
    """Each step is understood, but there is more work than a proof may do."""


class Unconfirmed(Refusal):
    """Python, on the values that z3 found, did not do what the interpreter did."""


class Unclear(Refusal):
    """The statement, or the state that it starts from, is unclear. So no plain run could refute it."""


class SolverGaveUp(PathStop):
    """z3 ran out of steps, or has no method for the question."""
