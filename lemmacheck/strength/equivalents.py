"""Asks the prover which survivors cannot be told from the code."""

from collections.abc import Mapping, Sequence
from types import FunctionType

from lemmacheck.engine.cases.supply import Supply
from lemmacheck.engine.claims import Check
from lemmacheck.engine.proofs.equivalence import Equivalence, equivalence
from lemmacheck.strength.claims import Claims
from lemmacheck.strength.trial import Witness, allow_seconds

_STEPS = 5 * 10**6  # for one check; about half a second
_SECONDS = 10  # for what counts no steps, such as a call of compiled code


def sizes_proved(
    claims: Claims, witnesses: Sequence[Witness], function: FunctionType, mutant: FunctionType
) -> str | None:
    """In words. None unless the two are the same under every strategy of every claim that reaches them."""
    proofs: list[Equivalence] = []

    def prove(check: Check) -> None:
        if not all(proof.is_proved for proof in proofs) or check.instance:
            proofs.append(Equivalence(False))
        elif (strategies := Supply(check).strategies) is None:
            return  # its cases are listed, and have run
        elif isinstance(strategies, Mapping) and strategies and not check.kind.leading_parameters:
            allow_seconds(_SECONDS)
            try:
                proofs.append(equivalence(check.function, strategies, function, mutant, _STEPS))
            except Exception:  # a failure of the prover proves nothing
                proofs.append(Equivalence(False))
        else:
            proofs.append(Equivalence(False))

    for witness in witnesses:
        before = len(proofs)
        claims.for_each_check(witness.claim, prove)
        if not all(proof.is_proved for proof in proofs) or not any(it.is_called for it in proofs[before:]):
            return None
    sizes = [proof.up_to for proof in proofs if proof.up_to is not None]
    return "all that the strategies draw" + (
        f", with collections of up to {min(sizes)} items" if sizes else ""
    )
