"""The claim that an honest Merlin convinces Arthur of a member."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Distribution, Trials, Unknowns, by_profile, part, premise, require, tally
from lemmacheck.impl import protocol as impl
from lemmacheck.impl.bits import to_rows
from lemmacheck.impl.code import code_for
from lemmacheck.impl.pac import Learner, sparse_learner
from lemmacheck.properties.generators.bitstrings import flip_bits
from lemmacheck.properties.generators.common_checks import require_every_bit_varies
from lemmacheck.properties.generators.fakes import RepetitionCode, constant_learner, word_hypothesis
from lemmacheck.properties.generators.instance_files import FILE_SCOPE, InstanceFile, file_cases, solve_case
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.pac_trials import runs_to_refute, trials_with_power
from lemmacheck.properties.generators.solved_instances import MEMBERS, SolvedInstance, members, table_instance
from lemmacheck.properties.generators.soundness import CodeOfAnySize, verdict
from lemmacheck.properties.protocol.all_sizes import any_decoding, any_string, defined_arthur
from lemmacheck.properties.protocol.roles import arthur
from lemmacheck.spec import protocol as spec
from lemmacheck.spec.cert import cert_at
from lemmacheck.spec.code import corrects, distance
from lemmacheck.spec.language import String
from lemmacheck.spec.pac import few_sample_size, sparse_sample_size

draw_indices = part(impl.draw_indices)
tolerated_error = part(impl.tolerated_error)

claim = Claim(
    "protocol.completeness",
    "For z ∈ L and true labels, Arthur accepts whenever the hypothesis has at most t errors, and so with "
    "probability ≥ 2/3 for a learner run at δ = 1/3 and any ε < (t + 1)/N",
    source="Lemma 7.2",
    lemmas=[spec.leaves_a_decodable_word, spec.miss_allowed],
    roles=[arthur],
    tested_by=["protocol.definition", "code.corrects"],
)


def _accepts_true_labels(solved: SolvedInstance, learner: Learner, indices: list[int]) -> bool:
    accepted = arthur(solved.z, solved.verifier, solved.code, learner, indices, solved.codeword[indices])
    tally(runs=1, accepted=accepted)
    return accepted


def _all_error_patterns() -> Iterator[dict[str, Any]]:
    for p in range(1, by_profile(2, 3, 3)):
        code = code_for(p)
        for weight in range(code.radius + 1):
            for errors in combinations(range(code.length), weight):
                yield {"instance": table_instance(p, 1), "errors": errors, "indices": errors[:2]}


def _file_errors(source: Any) -> Iterator[dict[str, Any]]:
    """t errors in a row, at the start of the word and at every other place."""
    for case in file_cases(source, member=True, indices=[0, 1, 2]):
        radius = SolvedInstance(case["instance"]).code.radius
        yield from (case | {"errors": list(range(0, step * radius, step))} for step in (1, 2))


_NUMBERS = st.integers(0, 63)


@claim.exhaustive(_all_error_patterns, scope=lambda: f"all ≤ t errors, p ≤ {by_profile(1, 2, 2)}")
@claim.search(
    {
        "instance": members(),
        "errors": st.lists(_NUMBERS, max_size=16) | st.lists(_NUMBERS, min_size=24, max_size=24),
        "indices": st.lists(_NUMBERS, max_size=6),
    },
    scope="drawn members and errors",
    draws=(6, 80, 800),
    examples=[
        {"instance": it, "errors": [*range(200)], "indices": [1]}
        for it in (table_instance(3, 0), table_instance(20, 9), table_instance(70, 2**52))
    ],
)
@claim.search(_file_errors, instance=InstanceFile, scope=FILE_SCOPE)
def accepts_despite_t_errors(
    instance: Data, errors: list[int], indices: list[int], subject: str = ""
) -> None:
    """The first t distinct places among the errors count."""
    solved = solve_case(instance, subject)
    premise(solved.is_member)
    length = solved.code.length
    word = flip_bits(solved.codeword, list(dict.fromkeys(e % length for e in errors))[: solved.code.radius])
    learner = constant_learner(word_hypothesis(solved.z, word))
    accepted = _accepts_true_labels(solved, learner, [i % length for i in indices])
    require(accepted, "Arthur rejects a member", expected=True, got=False)
    observe_instance(instance)


def _honest_cases() -> list[dict[str, Any]]:
    instances = [table_instance(2, 2, 3), *MEMBERS[1 : by_profile(1, 4, 4)]]
    kinds = [
        ("few samples", str(spec.miss_allowed())),
        ("sparse", str(spec.miss_allowed())),
        ("sparse", "1/1000000"),
    ]
    return [
        {"instance": it, "learner": learner, "delta": delta} for it in instances for learner, delta in kinds
    ]


def _honest_file_cases(source: Any) -> list[dict[str, Any]]:
    kinds = [("few samples", str(spec.miss_allowed())), ("sparse", "1/1000000")]
    return [
        case for learner, delta in kinds for case in file_cases(source, True, learner=learner, delta=delta)
    ]


@claim.statistical(
    _honest_cases, scope="honest Merlin, the learners of Claim 6.2 and Cor 6.8", roles=[arthur, draw_indices]
)
@claim.statistical(_honest_file_cases, instance=InstanceFile, scope=FILE_SCOPE, roles=[arthur, draw_indices])
def honest_merlin_convinces(instance: Data, learner: str, delta: str, subject: str = "") -> Trials:
    solved, risk = solve_case(instance, subject), Fraction(delta)
    code, epsilon = solved.code, impl.tolerated_error(solved.code)
    require(spec.leaves_a_decodable_word(epsilon, code.radius, code.length), "ε is too large", got=epsilon)
    require(epsilon * code.length > code.radius + 0.99, "ε is not near its limit", got=epsilon)
    if learner == "sparse":
        learn: Learner = sparse_learner
        samples = sparse_sample_size(code.length, epsilon, risk)
    else:
        learn, samples = solved.few_sample_learner, few_sample_size(epsilon, risk)

    def rejected(rng: np.random.Generator) -> bool:
        indices = draw_indices(samples, code, rng)
        # Repeats tell these learners nothing, and on a file they would fill the memory.
        return not _accepts_true_labels(solved, learn, list(dict.fromkeys(indices)) if subject else indices)

    observe_instance(instance)
    if subject:  # a run on a file reads N copies of z, so it gets just enough runs to have power
        return Trials(rejected, at_most=risk, runs=by_profile(1, 2, 10) * runs_to_refute(risk))
    return trials_with_power(rejected, risk)


@claim.statistical(scope="N = 8", roles=[draw_indices])
def the_coins_reach_every_index() -> Trials:
    def misses_one(rng: np.random.Generator) -> bool:
        return set(draw_indices(200, code_for(1), rng)) != set(range(8))

    return trials_with_power(misses_one, 8 * Fraction(7, 8) ** 200)


def _uniform_on_tuples(length: int, samples: int) -> dict[tuple[int, ...], Fraction]:
    return dict.fromkeys(product(range(length), repeat=samples), Fraction(1, length**samples))


def _few_coins() -> list[dict[str, int]]:
    shapes = [(1, 1), (1, 2), (20, 1), (1, 3), (4, 2), (250, 1)]
    return [{"p": p, "samples": m} for p, m in shapes[: by_profile(3, 6, 6)]]


@claim.exhaustive(
    _few_coins,
    scope=lambda: f"all coins, for m ≤ {by_profile(2, 3, 3)} and N ≤ {by_profile('256', '2,048', '2,048')}",
    roles=[draw_indices],
)
def the_indices_are_uniform_and_independent(p: int, samples: int) -> Distribution:
    code = code_for(p)
    return Distribution(partial(draw_indices, samples, code), equals=_uniform_on_tuples(code.length, samples))


@claim.statistical(
    [{"first": 0}, {"first": 98}],
    scope="the last of 100 indices with the first, or the one before; N = 8",
    roles=[draw_indices],
)
def so_are_those_of_a_long_sample(first: int) -> Distribution:
    def pair(rng: np.random.Generator) -> tuple[int, int]:
        indices = draw_indices(100, code_for(1), rng)
        return indices[first], indices[-1]

    return Distribution(pair, equals=_uniform_on_tuples(8, 2), runs=by_profile(600, 8000, 80_000))


@claim.proof(scope="an error within the learner's ε is at most t wrong bits", roles=[tolerated_error])
def a_tolerated_error_is_at_most_t_bits(unknown: Unknowns) -> Any:
    code, wrong_bits = CodeOfAnySize(unknown), unknown.integer("wrong bits", 0)
    epsilon = tolerated_error(code)
    few_enough = wrong_bits <= code.radius if wrong_bits <= epsilon * code.length else True
    return unknown.all([few_enough, spec.leaves_a_decodable_word(epsilon, code.radius, code.length)])


@claim.search(
    [{"index_bits": width} for width in (9, 17, 25)],
    scope="each bit of an index, up to N = 2²⁵, and each of 257 indices",
    roles=[draw_indices],
)
def the_coins_are_as_wide_as_an_index(index_bits: int) -> None:
    rng, code = np.random.default_rng(index_bits), RepetitionCode(1, 1 << index_bits)
    indices = np.array([draw_indices(257, code, rng) for _ in range(128)])
    require_every_bit_varies(to_rows(indices[:, 0], index_bits))
    require_every_bit_varies((indices & 1).astype(np.uint8))


@claim.proof(
    scope="all six steps, for every z ∈ L, verifier, code, coins, and hypothesis with at most t errors",
    roles=[defined_arthur],
)
def a_hypothesis_with_t_errors_convinces(unknown: Unknowns) -> bool:
    z, first, codeword = (any_string(unknown, name) for name in ("z", "w*", "Enc(w*)"))
    length, radius, indices = len(codeword), unknown.integer("t", 0), unknown.integers("indices", low=0)
    verifier, says_one = unknown.mapping("V", bool), unknown.mapping("hypothesis", bool)
    unknown.assume(verifier(z, first), all(i < length for i in indices))
    true_labels = tuple(cert_at(z, codeword, z, i) for i in indices)

    def hypothesis(prefix: String, i: int) -> int:
        return 1 if says_one(prefix, i) else 0

    errors = sum(hypothesis(z, i) != cert_at(z, codeword, z, i) for i in range(length))
    unknown.assume(errors <= radius)

    def learner(prefix: String, shown: Sequence[int], labels: String) -> spec.Hypothesis | None:
        """It has to give that hypothesis only on the true sample."""
        return hypothesis if prefix == z and shown == indices and labels == true_labels else None

    def decode(y: String) -> String | None:
        """Any decoder that meets Def 5.8, as `code.corrects` tests of the shipped one."""
        decoded = any_decoding(unknown)
        unknown.assume(corrects(first, range(distance(y, codeword)), radius, decoded))
        return decoded

    return defined_arthur(z, verifier, decode, learner, length, indices, true_labels)


@claim.proof(scope="the shipped steps 5 and 6 answer as those just proved, at every N", roles=[verdict])
def a_word_with_t_errors_convinces(unknown: Unknowns) -> bool:
    word = unknown.value("y", "word")
    verifier = unknown.mapping("V(z, ·)", bool)
    code = CodeOfAnySize(unknown)
    return verdict(verifier, code, word) == spec.arthur_accepts(verifier, code.decode(word))
