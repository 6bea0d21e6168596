"""Claims that cannot run. Each gets a result of its own, so that the other claims still do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lemmacheck.engine.claims import Claim
from lemmacheck.engine.results import ClaimError, Result, make_result


@dataclass
class NoVerdict:
    """Why a claim gives no verdict of its own. Empty for a test that pytest passed."""

    error: ClaimError | None = None
    skipped: str | None = None  # the reason
    expected_to_fail: bool = False


class UnrunnableClaim(Claim):
    """It is written wrongly, or pytest skips it."""

    def __init__(
        self, id: str, statement: str, outcome: NoVerdict, written_at: tuple[str, int] | None = None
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


def mark_as_miswritten(claim: Claim, error: ClaimError) -> UnrunnableClaim:
    """Takes the claim's place. It keeps the checks only so that their roles are known."""
    unrunnable = UnrunnableClaim(claim.id, claim.statement, NoVerdict(error), claim.written_at)
    unrunnable.source = claim.source
    unrunnable.checks = [check for check in claim.checks if hasattr(check, "function")]
    return unrunnable
