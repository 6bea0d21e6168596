"""Asks the prover which survivors are equivalent: no input of their claims can tell them from the code.

A proof that fails is slow. So a claim must first be provable with no mutant at all, and then show that the
function is equivalent to itself.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import FunctionType
from typing import cast

from lemmacheck.engine.cases.declared import DeclaredCases
from lemmacheck.engine.claims import Check
from lemmacheck.engine.proofs.from_strategies.equivalence import Equivalence, equivalence
from lemmacheck.strength.findings import Finding
from lemmacheck.strength.limits import allow_seconds
from lemmacheck.strength.loaded_claims import LoadedClaims
from lemmacheck.strength.mutants.generation import Mutant
from lemmacheck.strength.mutants.swapping import LiveFunctions
from lemmacheck.strength.planning import MutantPlan

_STEPS = 2 * 10**6  # for one check; about a fifth of a second
_FEWEST_ITEMS = 3  # a proof for smaller collections says too little to excuse a survivor
_SECONDS = 10  # for what counts no steps, such as a call of compiled code


def try_to_prove(claims: LoadedClaims, claim_id: str, send: Callable[[bool], None]) -> None:
    never_called = cast(FunctionType, lambda: None)
    send(bool(_prove(claims, claim_id, never_called, never_called)))
    claims.close()


def prove_equivalents(
    claims: LoadedClaims,
    functions: LiveFunctions,
    plans: Sequence[MutantPlan],
    send: Callable[[object], None],
) -> None:
    """For the mutants of one function. Sends the findings of those that are proved so far."""
    proved: dict[Mutant, Finding] = {}
    equals_itself = cache(lambda claim_id, function: bool(_prove(claims, claim_id, function, function)))
    for plan in plans:
        swap = functions.swap_for(plan.mutant)
        pair = swap.both_functions() if swap else None
        if not pair or not all(equals_itself(claim.id, pair[0]) for claim in plan.claims):
            continue
        proofs: list[Equivalence] = []
        for claim in plan.claims:
            found = _prove(claims, claim.id, *pair)
            if not any(proof.is_called for proof in found):
                break
            proofs += found
        else:
            proved[plan.mutant] = Finding(outcome="equivalent", sizes=_inputs_covered(proofs))
            send(proved)
    claims.close()


def _prove(
    claims: LoadedClaims, claim_id: str, original: FunctionType, mutant: FunctionType
) -> list[Equivalence]:
    """A proof for each check that has strategies, or none if any of them fails."""
    proofs: list[Equivalence] = []

    def prove_check(check: Check) -> None:
        if check.instance or not all(proof.is_proved for proof in proofs):
            proofs.append(Equivalence(False))
        elif (strategies := DeclaredCases(check).strategies) is None:
            return  # its cases are listed, and have run
        elif isinstance(strategies, Mapping) and strategies and not check.kind.leading_parameters:
            allow_seconds(_SECONDS)
            try:
                proofs.append(equivalence(check.function, strategies, original, mutant, _STEPS))
            except Exception:  # a failure of the prover proves nothing
                proofs.append(Equivalence(False))
        else:
            proofs.append(Equivalence(False))

    claims.for_each_check(claim_id, prove_check)
    are_enough = (it.is_proved and (it.up_to is None or it.up_to >= _FEWEST_ITEMS) for it in proofs)
    return proofs if all(are_enough) else []


def _inputs_covered(proofs: list[Equivalence]) -> str:
    sizes = [proof.up_to for proof in proofs if proof.up_to is not None]
    bound = f", with collections of up to {min(sizes)} items" if sizes else ""
    return f"all that the strategies draw{bound}"
