"""Lemma 7.2: nothing makes Arthur accept a non-member."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

from lemmacheck import Claim, Unknowns, by_profile, observe, premise
from lemmacheck.impl.bits import from_text, to_number, to_text
from lemmacheck.properties.generators.adversaries import (
    ATTACKS,
    LIES,
    PLAIN_ATTACKS,
    AnyCode,
    CodeOfAnySize,
    any_codes,
    every_learner,
    hostile_learner,
    proof_scope,
    proof_shapes,
    require_sound,
    verdict,
    verifier_of_a_non_member,
    wires,
)
from lemmacheck.properties.generators.instance_files import FILE, FILE_SCOPE, file_cases, setting_of
from lemmacheck.properties.generators.languages import Data, as_bits, instance_data, observe_instance
from lemmacheck.properties.generators.players import (
    FAULTS,
    RepetitionCode,
    arthur,
    builtin_arthur,
    giving,
    spelling,
)
from lemmacheck.properties.generators.settings import Setting, table
from lemmacheck.properties.protocol.all_sizes import any_decoding, any_string, defined_arthur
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
    z, proof = wires(unknown.bits("z", n)), wires(unknown.bits("proof", m))
    verifier, indices = verifier_of_a_non_member(unknown, z), [j % length for j in range(m)]
    players = product(any_codes(unknown, length, p), every_learner(length))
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
    word = wires(unknown.bits("y", length))
    return ~unknown.any(verdict(verifier, code, word) for code in any_codes(unknown, length, p)) & 1


@claim.proof(file_cases, instance=FILE, scope=FILE_SCOPE, roles=[verdict])
def no_word_convinces_of_the_file(unknown: Unknowns, instance: Data, subject: str) -> Any:
    """With its real verifier, no premise, and every bit of the decoded word free.

    On a non-member, z3 itself shows that there is no certificate. On a member, nothing else convinces.
    """
    setting = setting_of(instance, f"{subject}: no word convinces Arthur unless it decodes to a certificate")
    decoded, circuit = unknown.bits("Dec(y)", setting.p), setting.language.circuit(setting.z)
    code = AnyCode(setting.code.length, lambda word: decoded)
    accepted = unknown.all([verdict(lambda w: circuit(list(w)) & 1, code, setting.codeword)])
    observe(free_bits=setting.p)
    return (~accepted | circuit(decoded) if setting.member else ~accepted) & 1


@claim.exhaustive(
    lambda: [
        {"word": to_text(as_bits(word)), "m": m} for m in range(by_profile(2, 3, 4)) for word in strings(4)
    ],
    scope=lambda: f"every word, coins and proof; N = 4, m ≤ {by_profile(1, 2, 3)}",
)
def rejects_every_run(word: str, m: int) -> None:
    setting, code = Setting(table(1)), RepetitionCode(1, 4, strict=True)
    learner = giving(spelling(setting.z, from_text(word)))
    for indices, proof in product(product(range(4), repeat=m), strings(m)):
        require_sound(arthur(setting.z, setting.verifier, code, learner, indices, as_bits(proof)), setting)


def _file_attacks(source: Any) -> Iterator[dict[str, Any]]:
    """Against a variant, Merlin claims the certificate of the file itself, which fails only a new clause."""
    for case in file_cases(source, member=False, proof="011010"):
        first = Setting(instance_data(source)[0]).certificate
        claimed = 2**53 // 3 if first is None else to_number(first)
        yield from (case | {"behaviour": it, "claimed": claimed} for it in [*LIES, *FAULTS[::3]])


@claim.search(
    ATTACKS,
    scope="non-members, against learners that lie or break",
    draws=(6, 100, 1000),
    examples=PLAIN_ATTACKS,
)
@claim.search(_file_attacks, instance=FILE, scope=FILE_SCOPE)
def rejects_every_attack(instance: Data, behaviour: str, claimed: int, proof: str, subject: str = "") -> None:
    setting = setting_of(instance, subject)
    premise(not setting.member)
    learner = hostile_learner(behaviour, claimed, setting, partial(spelling, setting.z))
    accepted = arthur(setting.z, setting.verifier, setting.code, learner, range(len(proof)), from_text(proof))
    require_sound(accepted, setting)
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
