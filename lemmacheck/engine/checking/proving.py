"""A proof from strategies: a check that is written as a search, and is proved for all that they can draw.

`proofs.from_strategies` does the proving. A counterexample is then run as one case of a search, so it is
reported, stored and replayed as a plain input.
"""

import inspect
from collections.abc import Mapping
from typing import Any

from lemmacheck.engine.assertions import by_profile
from lemmacheck.engine.case_run import Judgement
from lemmacheck.engine.cases.declared import DeclaredCases, case_from_unknowns
from lemmacheck.engine.cases.listed import ListedCase
from lemmacheck.engine.checking.check_run import CheckRun
from lemmacheck.engine.claims import Check, Claim
from lemmacheck.engine.exceptions import MisusedClaim
from lemmacheck.engine.kinds import CheckCall, Kind, kind_named
from lemmacheck.engine.kinds.proof import UNSTEADY, Proof, conclude, findings_of, own_failures_undecided

STEPS = 4 * 10**7, 16 * 10**7, 16 * 10**8  # the budget of a proof, by profile
_SHARE_BESIDE_A_SEARCH = 4  # a proof by `--prove` gets one part in so many
_SCOPE = "all that the strategies can draw"


class FromStrategies(Proof):
    """Its cases are plain inputs: counterexamples, and examples. `ProofRun` adds the proof."""

    leading_parameters = ()
    judge = Kind.judge


class ProofRun(CheckRun):
    is_beside_a_search = False  # under `--prove`, where the search has run the plain inputs

    def run_cases(self) -> None:
        check, ledger = self.check, self.ledger
        if not self.is_beside_a_search:
            super().run_cases()
        if self.counterexample or self.only_remembered:
            return
        strategies = DeclaredCases(check, *self.instance).strategies
        if not isinstance(strategies, Mapping) or not strategies:
            ledger.evidence["cases"] = 1
            ledger.undecided = "its cases are not drawn from a dict of strategies"
            return
        if not check.takes(dict(strategies)):
            raise MisusedClaim(f"the parameters of {check.name} must be ({', '.join(strategies)})")
        whole = self.case_run(ListedCase({}), self.seed)
        whole.check = check.replace(kind=_Exploring(check, strategies, self.is_beside_a_search))
        judgement = self.judge_uncounted(whole)
        if "unknowns" in judgement.details:
            if not self._refute_by_plain_input(strategies, judgement):
                ledger.count(whole, Judgement("undecided", reason=UNSTEADY))
            return
        if self.is_beside_a_search:  # its line says so already
            judgement.reason = judgement.reason.removeprefix("no proof: ")
        if judgement.status != "passed":  # then the examples are no proof
            ledger.evidence["premise_met"] = 0
        ledger.count(whole, judgement)

    def _refute_by_plain_input(self, strategies: Mapping[str, Any], proof: Judgement) -> bool:
        """Runs the input that the proof found as a case of a search. False if it does not fail there."""
        unknowns = proof.details["unknowns"]
        if not (case := case_from_unknowns(strategies, unknowns)):
            return False
        run = self.case_run(case, self.seed)
        if (plain := self.judge_uncounted(run)).status != "refuted":
            return False
        plain.findings, plain.details["unknowns"] = proof.findings, unknowns
        self.ledger.count(run, plain)
        self.counterexample = self.shrink(run, plain)
        return True


class _Exploring(Proof):
    """Runs the whole proof as one case, so that it has a case's time limit and records."""

    def __init__(self, check: Check, strategies: Mapping[str, Any], is_beside_a_search: bool) -> None:
        self._check, self._strategies, self._is_beside_a_search = check, strategies, is_beside_a_search

    def judge(self, call: CheckCall) -> None:
        with own_failures_undecided():
            from lemmacheck.engine.proofs.from_strategies.deepening import prove, statement_of
            from lemmacheck.engine.proofs.smt.budget import Budget
            from lemmacheck.engine.strategies.shapes import shape_of

            steps = by_profile(*STEPS) // (_SHARE_BESIDE_A_SEARCH if self._is_beside_a_search else 1)
            described = {name: shape_of(strategy) for name, strategy in self._strategies.items()}
            statement = statement_of(self._check.function)
            found = prove(statement, described, Budget(steps), caps_all=self._is_beside_a_search)
        if found.counterexample is not None:
            call.findings |= findings_of(found)
            call.details["unknowns"] = found.counterexample
            return
        conclude(call, found)
        call.findings["up_to"] = found.up_to


def settle_form(check: Check) -> None:
    """`proof` has two forms. If a strategy names the first parameter, the check takes no `unknown`."""
    if check.kind is not kind_named("proof") or check.instance:
        return
    first = next(iter(inspect.signature(check.function).parameters.values()), None)
    if first is None or (first.name == "unknown" and callable(check.cases)):
        return
    cases = check.cases() if callable(check.cases) else check.cases
    if isinstance(cases, Mapping) and (first.name in cases or first.kind is first.VAR_KEYWORD):
        check.kind, check.draws = FromStrategies(), (0, 0, 0)
        if check.scope == Check.scope:
            check.scope = _SCOPE


def proof_beside(search: CheckRun, claim: Claim) -> ProofRun | None:
    """What `--prove` adds to a check, if that is a search whose function has no proof of its own."""
    has_proof = any(it.kind.name == "proof" and it.function is search.check.function for it in claim.checks)
    if search.check.kind.name != "search" or has_proof:
        return None
    check = search.check.replace(kind=FromStrategies(), scope=_SCOPE, optional=True)
    proof = ProofRun(check, search.seed, search.false_alarm, search.watcher, *search.instance)
    proof.is_beside_a_search = True
    return proof
