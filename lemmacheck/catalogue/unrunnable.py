"""Claims that cannot run. Each gets a result of its own, so that the other claims still do.

A mistake in one claim, such as a bad argument of its decorator, stops Python from importing the whole file.
`resumed` therefore runs the statements after the one that failed, as an interactive session would.
"""

import __future__

import ast
import functools
import linecache
import operator
import os
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Any

from lemmacheck.engine.claims import Claim
from lemmacheck.engine.results import ClaimError, Result, make_result

_FUTURE_FLAGS = functools.reduce(
    operator.or_, (getattr(__future__, name).compiler_flag for name in __future__.all_feature_names)
)


@dataclass
class Outcome:
    """Why a claim gives no verdict of its own. Empty for a test that pytest passed."""

    error: ClaimError | None = None
    skipped: str | None = None  # the reason
    expected_to_fail: bool = False


class UnrunnableClaim(Claim):
    """It is written wrongly, or pytest skips it."""

    def __init__(
        self, id: str, statement: str, outcome: Outcome, written_at: tuple[str, int] | None = None
    ) -> None:
        super().__init__(id, statement)
        self.outcome, self.written_at = outcome, written_at

    def __post_init__(self) -> None:
        """Its id may be what is wrong with it."""

    def check(self, *arguments: Any, **options: Any) -> Callable[[Any], Any]:
        return lambda function: function

    def within(self, run_checks: Callable[[], Result], only_check: str | None = None) -> Result:
        return self.result()

    def result(self) -> Result:
        if error := self.outcome.error:
            place = "".join(f"{error.get(part)}:" for part in ("file", "line") if part in error)
            reason = f"{place} {error['message']}".lstrip()
            return make_result(self.heading(), 0, [], None, reason) | {"error": error}
        result = make_result(self.heading(), 0, [], None, self.outcome.skipped or "it was skipped")
        return result | {"verdict": "skipped", "expected_to_fail": self.outcome.expected_to_fail}


def broken(claim: Claim, error: ClaimError) -> UnrunnableClaim:
    """Stands in for the claim. It keeps the checks only so that their roles are known."""
    stand_in = UnrunnableClaim(claim.id, claim.statement, Outcome(error), claim.written_at)
    stand_in.source = claim.source
    stand_in.checks = [check for check in claim.checks if hasattr(check, "function")]
    return stand_in


def resumed(error: BaseException) -> tuple[dict[str, Any], list[UnrunnableClaim]] | None:
    """Finishes the import that raised `error`. Gives the module's names, and the claims that are wrong.

    None if a statement fails that is about no claim, since then the whole file is at fault.
    """
    places = [it for it in traceback.walk_tb(error.__traceback__) if it[0].f_code.co_name == "<module>"]
    if not places:
        return None
    frame, line = places[0]
    file, names = frame.f_code.co_filename, frame.f_globals
    linecache.checkcache(file)
    statements = ast.parse("".join(linecache.getlines(file))).body
    rest = [statement for statement in statements if (statement.end_lineno or 0) >= line]
    wrong = _claims_to_blame(rest[0], frame, error) if rest else []
    if not wrong:
        return None
    for statement in rest[1:]:
        flags = frame.f_code.co_flags & _FUTURE_FLAGS
        try:
            exec(compile(ast.Module([statement], []), file, "exec", flags, dont_inherit=True), names)
        except Exception as later:
            if not (blamed := _claims_to_blame(statement, frame, later)):
                return None
            wrong += blamed
    return names, wrong


def _claims_to_blame(statement: ast.stmt, frame: FrameType, error: BaseException) -> list[UnrunnableClaim]:
    """The claim that the statement was making, or else those to which it was adding a check."""
    file, names = frame.f_code.co_filename, frame.f_globals
    lines = [line for it, line in traceback.walk_tb(error.__traceback__) if it.f_code.co_filename == file]
    described: ClaimError = {
        "message": f"{type(error).__name__}: {error}",
        "file": os.path.relpath(file),
        "line": lines[-1] if lines else statement.lineno,
    }
    match statement:
        case ast.Assign([ast.Name(variable)], ast.Call(ast.Name("Claim") | ast.Attribute(_, "Claim"), given)):
            is_literal = given and isinstance(given[0], ast.Constant)
            claim_id = str(ast.literal_eval(given[0])) if is_literal else f"{described['file']}:{variable}"
            names[variable] = UnrunnableClaim(claim_id, claim_id, Outcome(described))
            return [names[variable]]
    parts = (
        statement.decorator_list
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef)
        else [statement]
    )
    used = (names.get(node.id) for part in parts for node in ast.walk(part) if isinstance(node, ast.Name))
    return [broken(claim, described) for claim in used if isinstance(claim, Claim)]
