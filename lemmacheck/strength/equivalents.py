"""Asks the prover which survivors cannot be told from the code.

A proof that fails is dear. So a claim that cannot be proved even without a mutant is not asked again, and
neither is a function that cannot be proved the same as itself.
"""

from collections.abc import Iterator, Mapping
from itertools import groupby
from types import FunctionType
from typing import cast

from lemmacheck.engine.cases.declared import DeclaredCases
from lemmacheck.engine.claims import Check
from lemmacheck.engine.proofs.from_strategies.equivalence import Equivalence, equivalence
from lemmacheck.strength.claims import Claims
from lemmacheck.strength.forks import Send, in_forks
from lemmacheck.strength.launching import Job
from lemmacheck.strength.swapping import LiveFunctions
from lemmacheck.strength.trial import allow_seconds
from lemmacheck.strength.witnesses import Trial

_STEPS = 2 * 10**6  # for one check; about a fifth of a second
_FEWEST_ITEMS = 3  # a proof for smaller collections says too little to excuse a survivor
_SECONDS = 10  # for what counts no steps, such as a call of compiled code


def equivalents(
    job: Job, claims: Claims, functions: LiveFunctions, trials: Mapping[int, Trial]
) -> Iterator[tuple[int, str]]:
    """The place of each trial whose mutant is equivalent, with the inputs that the proof covers."""

    def try_claim(claim_id: str, send: Send) -> None:
        unused = cast(FunctionType, _never_called)
        send(bool(_proofs(claims, claim_id, unused, unused)))

    def try_function(places: list[int], send: Send) -> None:
        is_provable: dict[str, bool] = {}
        for place in places:
            swap = functions.swap_for(trials[place].mutant)
            if not swap or not (pair := swap.both_functions()):
                continue
            if not all(is_provable.get(claim_id, True) for claim_id in witnesses[place]):
                continue
            proofs: list[Equivalence] = []
            for claim_id in witnesses[place]:
                found = _proofs(claims, claim_id, *pair)
                if not any(proof.is_called for proof in found):
                    if claim_id not in is_provable and place != places[-1]:
                        is_provable[claim_id] = bool(_proofs(claims, claim_id, pair[0], pair[0]))
                    break
                proofs += found
            else:
                send((place, _in_words(proofs)))

    witnesses = {place: [it.claim for it in trial.witnesses] for place, trial in trials.items()}
    ids, patience = sorted(set().union(*witnesses.values())), job.plan.seconds_allowed
    provable = {
        claim_id for claim_id, answer in in_forks(try_claim, ids, job.jobs, patience) if answer is True
    }
    hopeful = [place for place in trials if provable.issuperset(witnesses[place])]
    by_function = groupby(hopeful, lambda place: (trials[place].mutant.file, trials[place].mutant.function))
    for _, message in in_forks(try_function, [list(it) for _, it in by_function], job.jobs, patience):
        if isinstance(message, tuple):
            yield message


def _never_called() -> None:
    pass


def _proofs(claims: Claims, claim_id: str, function: FunctionType, mutant: FunctionType) -> list[Equivalence]:
    """One for each check that has strategies, or none if any of them fails."""
    proofs: list[Equivalence] = []

    def prove(check: Check) -> None:
        if not all(proof.is_proved for proof in proofs) or check.instance:
            proofs.append(Equivalence(False))
        elif (strategies := DeclaredCases(check).strategies) is None:
            return  # its cases are listed, and have run
        elif isinstance(strategies, Mapping) and strategies and not check.kind.leading_parameters:
            allow_seconds(_SECONDS)
            try:
                proofs.append(equivalence(check.function, strategies, function, mutant, _STEPS))
            except Exception:  # a failure of the prover proves nothing
                proofs.append(Equivalence(False))
        else:
            proofs.append(Equivalence(False))

    claims.for_each_check(claim_id, prove)
    are_enough = (it.is_proved and (it.up_to is None or it.up_to >= _FEWEST_ITEMS) for it in proofs)
    return proofs if all(are_enough) else []


def _in_words(proofs: list[Equivalence]) -> str:
    sizes = [proof.up_to for proof in proofs if proof.up_to is not None]
    bound = f", with collections of up to {min(sizes)} items" if sizes else ""
    return f"all that the strategies draw{bound}"
