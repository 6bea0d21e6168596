"""Lemma 7.2: nothing makes Arthur accept a non-member."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

from lemmacheck import Claim, Unknowns, by_profile, observe, premise
from lemmacheck.impl.bits import from_text, to_number, to_text
from lemmacheck.properties.generators.bitstrings import as_bits, as_wire_array
from lemmacheck.properties.generators.fakes import FAULTS, RepetitionCode, constant_learner, word_hypothesis
from lemmacheck.properties.generators.instance_files import FILE_SCOPE, InstanceFile, file_cases, solve_case
from lemmacheck.properties.generators.languages import Data, instance_data, observe_instance
from lemmacheck.properties.generators.solved_instances import SolvedInstance, table_instance
from lemmacheck.properties.generators.soundness import (
    ATTACK_EXAMPLES,
    ATTACKS,
    LIES,
    CodeOfAnySize,
    CodeWithAnyDecoder,
    codes_with_any_decoder,
    every_learner,
    hostile_learner,
    proof_scope,
    proof_shapes,
    require_sound,
    verdict,
    verifier_of_a_non_member,
)
from lemmacheck.properties.protocol.all_sizes import any_decoding, any_string, defined_arthur
from lemmacheck.properties.protocol.roles import arthur, builtin_arthur
from lemmacheck.spec import protocol as spec
from lemmacheck.spec.language import String, strings

claim = Claim(
    "protocol.perfect-soundness",
    "For z ∉ L no coins, proof or learner, be it lying, raising or returning rubbish, makes Arthur accept",
    source="Lemma 7.2, Def 5.7",
    lemmas=[spec.is_sound],
    roles=[arthur],
    tested_by=["protocol.definition"],
)


@claim.proof(proof_shapes, scope=proof_scope, roles=[builtin_arthur])
def never_accepts(unknown: Unknowns, n: int, p: int, length: int, m: int) -> Any:
    """The coins reach only the learner, which here does anything it likes with them."""
    z, proof = as_wire_array(unknown.bits("z", n)), as_wire_array(unknown.bits("proof", m))
    verifier, indices = verifier_of_a_non_member(unknown, z), [j % length for j in range(m)]
    players = product(codes_with_any_decoder(unknown, length, p), every_learner(length))
    return (
        ~unknown.any(builtin_arthur(z, verifier, code, learner, indices, proof) for code, learner in players)
        & 1
    )


@claim.proof(
    lambda: [{"n": 16, "p": 20, "length": by_profile(32, 256, 2048)}],
    scope=lambda: f"steps 5 and 6 on every word, verifier and decoder; N = {by_profile(32, 256, 2048)}",
    roles=[verdict],
)
def no_word_convinces(unknown: Unknowns, n: int, p: int, length: int) -> Any:
    verifier = verifier_of_a_non_member(unknown, unknown.bits("z", n))
    word = as_wire_array(unknown.bits("y", length))
    return (
        ~unknown.any(verdict(verifier, code, word) for code in codes_with_any_decoder(unknown, length, p)) & 1
    )


@claim.proof(file_cases, instance=InstanceFile, scope=FILE_SCOPE, roles=[verdict])
def no_word_convinces_of_the_file(unknown: Unknowns, instance: Data, subject: str) -> Any:
    """With its real verifier, no premise, and every bit of the decoded word free.

    On a non-member, z3 itself shows that there is no certificate. On a member, nothing else convinces.
    """
    solved = solve_case(instance, f"{subject}: no word convinces Arthur unless it decodes to a certificate")
    decoded, circuit = unknown.bits("Dec(y)", solved.p), solved.language.circuit(solved.z)
    code = CodeWithAnyDecoder(solved.code.length, lambda word: decoded)
    accepted = unknown.all([verdict(lambda w: circuit(list(w)) & 1, code, solved.codeword)])
    observe(free_bits=solved.p)
    return (~accepted | circuit(decoded) if solved.is_member else ~accepted) & 1


@claim.exhaustive(
    lambda: [
        {"word": to_text(as_bits(word)), "m": m} for m in range(by_profile(2, 3, 4)) for word in strings(4)
    ],
    scope=lambda: f"every word, coins and proof; N = 4, m ≤ {by_profile(1, 2, 3)}",
)
def rejects_every_run(word: str, m: int) -> None:
    solved, code = SolvedInstance(table_instance(1)), RepetitionCode(1, 4, strict=True)
    learner = constant_learner(word_hypothesis(solved.z, from_text(word)))
    for indices, proof in product(product(range(4), repeat=m), strings(m)):
        require_sound(arthur(solved.z, solved.verifier, code, learner, indices, as_bits(proof)), solved)


def _file_attacks(source: Any) -> Iterator[dict[str, Any]]:
    """Against a variant, Merlin claims the certificate of the file itself, which fails only a new clause."""
    for case in file_cases(source, member=False, proof="011010"):
        first = SolvedInstance(instance_data(source)[0]).certificate
        claimed = 2**53 // 3 if first is None else to_number(first)
        yield from (case | {"behaviour": it, "claimed": claimed} for it in [*LIES, *FAULTS[::3]])


@claim.search(
    ATTACKS,
    scope="non-members, against learners that lie or break",
    draws=(6, 100, 1000),
    examples=ATTACK_EXAMPLES,
)
@claim.search(_file_attacks, instance=InstanceFile, scope=FILE_SCOPE)
def rejects_every_attack(instance: Data, behaviour: str, claimed: int, proof: str, subject: str = "") -> None:
    solved = solve_case(instance, subject)
    premise(not solved.is_member)
    learner = hostile_learner(behaviour, claimed, solved, partial(word_hypothesis, solved.z))
    accepted = arthur(solved.z, solved.verifier, solved.code, learner, range(len(proof)), from_text(proof))
    require_sound(accepted, solved)
    observe_instance(instance)


@claim.proof(
    scope="the shipped steps 5 and 6, for every verifier, decoder and word, or no word", roles=[verdict]
)
def only_a_member_is_accepted(unknown: Unknowns) -> bool:
    member, relation = unknown.boolean("is a member"), unknown.mapping("V(z, ·)", bool)

    def verifier(w: Any) -> Any:
        unknown.assume(member if relation(w) else True)  # Def 5.6, for each w that turns up
        return relation(w)

    word = None if unknown.boolean("the learner breaks") else unknown.value("y", "word")
    return spec.is_sound(verdict(verifier, CodeOfAnySize(unknown), word), member)


@claim.proof(
    scope="all six steps, for every z, verifier, decoder, coins, proof and learner", roles=[defined_arthur]
)
def no_run_accepts_a_non_member(unknown: Unknowns) -> bool:
    z, proof = any_string(unknown, "z"), any_string(unknown, "proof")
    length, indices = unknown.integer("N", 1), unknown.integers("indices")
    relation, answer = unknown.mapping("V", bool), unknown.mapping("hypothesis", int)

    def verifier(instance: String, w: String) -> bool:
        """Any V that has no certificate for z, which by Def 5.6 is to say that z ∉ L."""
        return instance != z and relation(instance, w)

    def learner(*sample: object) -> spec.Hypothesis | None:
        return None if unknown.boolean("the learner breaks") else answer

    accepted = defined_arthur(z, verifier, lambda y: any_decoding(unknown), learner, length, indices, proof)
    return spec.is_sound(accepted, member=False)
