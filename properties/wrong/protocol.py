"""Known-wrong Arthurs and deciders."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from lemmacheck import mistake
from lemmacheck.impl import protocol
from lemmacheck.impl.bits import Bits, Code, Function, Points
from lemmacheck.impl.cert import index_bits, useful_points
from lemmacheck.impl.pac import Learner
from lemmacheck.impl.protocol import Verifier, decider, learnt_word
from lemmacheck.properties.generators.deciders import decide
from lemmacheck.properties.generators.soundness import verdict
from lemmacheck.properties.protocol.all_sizes import defined_arthur
from lemmacheck.properties.protocol.completeness import draw_indices, tolerated_error
from lemmacheck.properties.protocol.cost import clocked
from lemmacheck.properties.protocol.roles import arthur, builtin_arthur
from lemmacheck.spec import protocol as spec
from lemmacheck.spec.language import String

wrong_arthur = mistake(arthur, caught_by="protocol.definition")


def _word(z: Bits, code: Code, learner: Learner, indices: Sequence[int], proof: Bits) -> Bits | None:
    queries = useful_points(z, np.arange(code.length), code)
    return learnt_word(learner, useful_points(z, indices, code), proof, [queries])


def _with_changed_queries(change: Callable[[Points], Points], learner: Learner) -> Learner:
    """The learner, with each query changed on its way to the hypothesis."""

    def learn(points: Points, labels: Bits) -> Function:
        hypothesis = learner(points, labels)
        return lambda queries: hypothesis(change(queries))

    return learn


@mistake(arthur, caught_by="protocol.perfect-soundness")
def trusts_the_decoder(z: Bits, verifier: Verifier, code: Code, *run: Any) -> bool:
    """Accepts every word that decodes, without asking the verifier."""
    return protocol.arthur(z, lambda w: True, code, *run)


@mistake(builtin_arthur, caught_by="protocol.perfect-soundness")
def blames_the_learner(z: Bits, verifier: Verifier, code: Code, *run: Any) -> bool:
    """Gives Merlin the benefit of the doubt when the learner breaks."""
    word = _word(z, code, *run)
    return word is None or protocol.verdict(verifier, code, word)


@mistake(verdict, caught_by="protocol.perfect-soundness")
def only_looks_for_objections(verifier: Verifier, code: Code, word: Bits) -> bool:
    """Rejects only what the verifier rejects, so a word that does not decode gets through."""
    certificate = code.decode(word)
    return certificate is None or verifier(certificate)


@mistake(verdict, caught_by="protocol.perfect-soundness")
def zero_means_yes(verifier: Verifier, code: Code, word: Bits) -> bool:
    """Reads the verifier's answer like an exit status, where 0 means yes."""
    certificate: Any = code.decode(word)
    return certificate is not None and verifier(certificate) ^ True


@mistake(verdict, caught_by="protocol.perfect-soundness")
def no_word_is_no_objection(verifier: Verifier, code: Code, word: Bits | None) -> bool:
    """Accepts when the learner has left no word to object to."""
    return word is None or protocol.verdict(verifier, code, word)


@mistake(verdict, caught_by="protocol.completeness")
def gives_up_on_long_words(verifier: Verifier, code: Code, word: Bits | None) -> bool:
    """Does not try to decode a word of over 2^20 bits, which no listed case has."""
    return code.length <= 2**20 and protocol.verdict(verifier, code, word)


@mistake(tolerated_error, caught_by="protocol.completeness")
def one_bit_too_tolerant(code: Code) -> Fraction:
    """Takes ε = (t + 1)/N, where the error must stay below that."""
    return (code.radius + Fraction(1)) / code.length


@mistake(tolerated_error, caught_by="protocol.completeness")
def a_margin_that_does_not_shrink(code: Code) -> Fraction:
    """Adds 10^-6 to t/N, which is a whole bit once N is a million."""
    return Fraction(1, 10**6) + Fraction(1) * code.radius / code.length


@mistake(arthur, caught_by="protocol.completeness")
def demands_a_codeword(z: Bits, verifier: Verifier, code: Code, *run: Any) -> bool:
    """Encodes the certificate again, and rejects unless that gives back the word."""
    word = _word(z, code, *run)
    return protocol.verdict(
        lambda w: verifier(w) and np.array_equal(code.encode(w), np.asarray(word)), code, word
    )


@mistake(arthur, caught_by="protocol.completeness")
def zeros_mean_no_message(z: Bits, verifier: Verifier, *rest: Any) -> bool:
    """Tests the decoded word with `any`, and so takes the certificate 0…0 for none."""
    return protocol.arthur(z, lambda w: bool(w.any()) and verifier(w), *rest)


@wrong_arthur
def guesses_without_a_message(z: Bits, verifier: Verifier, code: Code, *run: Any) -> bool:
    """Asks the verifier about the word's first bit when the word does not decode."""
    word = _word(z, code, *run)
    return word is not None and verifier(
        word[:1] if (certificate := code.decode(word)) is None else certificate
    )


@wrong_arthur
def prefers_merlins_labels(
    z: Bits, verifier: Verifier, code: Code, learner: Learner, indices: Sequence[int], proof: Bits
) -> bool:
    """Writes Merlin's labels over the bits that the hypothesis gave."""
    if (word := _word(z, code, learner, indices, proof)) is not None:
        word[list(indices)] = proof
    return protocol.verdict(verifier, code, word)


@wrong_arthur
def drops_repeated_coins(
    z: Bits, verifier: Verifier, code: Code, learner: Learner, indices: Sequence[int], proof: Bits
) -> bool:
    """Keeps the sample in a dict, so an index that is drawn twice reaches the learner once."""
    sample = dict(zip(indices, proof, strict=True))
    return protocol.arthur(
        z, verifier, code, learner, list(sample), np.array(list(sample.values()), np.uint8)
    )


@wrong_arthur
def queries_least_bit_first(z: Bits, verifier: Verifier, code: Code, learner: Learner, *run: Any) -> bool:
    """Writes the index of a query with its least significant bit first."""
    backwards = _with_changed_queries(
        lambda points: np.hstack([points[:, : len(z)], points[:, : len(z) - 1 : -1]]), learner
    )
    return protocol.arthur(z, verifier, code, backwards, *run)


def _with_short_indices(
    width: int, z: Bits, verifier: Verifier, code: Code, learner: Learner, *run: Any
) -> bool:
    kept = np.r_[np.ones(len(z)), np.arange(index_bits(code))[::-1] < width].astype(np.uint8)
    return protocol.arthur(
        z, verifier, code, _with_changed_queries(lambda points: points & kept, learner), *run
    )


@wrong_arthur
def indices_in_a_byte(*arguments: Any) -> bool:
    """Counts the queries in a uint8, which wraps past 256."""
    return _with_short_indices(8, *arguments)


@wrong_arthur
def indices_in_two_bytes(*arguments: Any) -> bool:
    """Counts the queries in a uint16, which wraps past 65,536."""
    return _with_short_indices(16, *arguments)


@wrong_arthur
def z_in_a_machine_word(z: Bits, *rest: Any) -> bool:
    """Holds z in 64 bits, so a longer one loses its start."""
    return protocol.arthur(z * (np.arange(len(z))[::-1] < 64), *rest)


def _with_changed_answers(
    tidy: Callable[[Any], Any], z: Bits, verifier: Verifier, code: Code, learner: Learner, *run: Any
) -> bool:
    def lenient(points: Points, labels: Bits) -> Function:
        hypothesis = learner(points, labels)
        return lambda queries: tidy(hypothesis(queries))

    return protocol.arthur(z, verifier, code, lenient, *run)


@wrong_arthur
def any_number_is_a_bit(*arguments: Any) -> bool:
    """Reads whatever the hypothesis gives by its lowest bit."""
    return _with_changed_answers(lambda answers: answers & 1, *arguments)


@wrong_arthur
def casts_before_checking(*arguments: Any) -> bool:
    """Casts the answers to bytes first, which makes bits of 256 and of 1/2."""
    return _with_changed_answers(lambda answers: answers.astype(np.uint8), *arguments)


@wrong_arthur
def checks_only_the_maximum(*arguments: Any) -> bool:
    """Rejects an answer above 1, and reads −1 as 0."""
    return _with_changed_answers(lambda answers: np.maximum(answers, 0), *arguments)


@wrong_arthur
def checks_only_the_range(*arguments: Any) -> bool:
    """Rejects an answer outside [0, 1], and rounds one inside."""
    return _with_changed_answers(np.round, *arguments)


@wrong_arthur
def tries_again(*arguments: Any) -> bool:
    """Runs the learner a second time before he rejects."""
    return any(protocol.arthur(*arguments) for _ in range(2))


@wrong_arthur
def guards_only_the_queries(
    z: Bits, verifier: Verifier, code: Code, learner: Learner, indices: Sequence[int], proof: Bits
) -> bool:
    """Catches what the hypothesis raises, but not what the learner does."""
    hypothesis = learner(useful_points(z, indices, code), proof)
    return protocol.arthur(z, verifier, code, lambda points, labels: hypothesis, indices, proof)


@mistake(draw_indices, caught_by="protocol.completeness")
def never_the_last_index(samples: int, code: Code, rng: np.random.Generator) -> list[int]:
    """Takes the upper end of `integers` to be included."""
    return list(map(int, rng.integers(0, code.length - 1, samples)))


@mistake(builtin_arthur, caught_by="protocol.cost")
def learns_for_each_query(z: Bits, verifier: Verifier, code: Code, learner: Learner, *run: Any) -> bool:
    """Runs the learner afresh for each point that he queries."""

    def lazily(points: Points, labels: Bits) -> Function:
        return lambda queries: np.concatenate([learner(points, labels)(query[None]) for query in queries])

    return protocol.arthur(z, verifier, code, lazily, *run)


@mistake(clocked, caught_by="protocol.cost")
def clocks_only_the_learning(learner: Learner, steps: int) -> Learner:
    """Lets the hypothesis run for as long as it likes, so a learner can put its work off."""
    return partial(protocol._run_for, steps, learner)


@mistake(decide, caught_by="protocol.decider")
def stops_one_proof_short(
    z: Bits, verifier: Verifier, code: Code, learner: Learner, samples: int, rng: np.random.Generator
) -> decider.Draw[list[int]]:
    """Never tries the last proof, which is all ones."""

    def accepts(indices: list[int], proof: Bits) -> bool:
        return not proof.all() and protocol.arthur(z, verifier, code, learner, indices, proof)

    return decider.try_proofs(accepts, protocol.draw_indices(samples, code, rng), samples)


@mistake(decide, caught_by="protocol.decider")
def fresh_coins_for_each_proof(
    z: Bits, verifier: Verifier, code: Code, learner: Learner, samples: int, rng: np.random.Generator
) -> decider.Draw[list[int]]:
    """Draws the coins inside the loop, so that the true labels need never come up."""

    def accepts(indices: list[int], proof: Bits) -> bool:
        indices[:] = protocol.draw_indices(samples, code, rng)
        return protocol.arthur(z, verifier, code, learner, indices, proof)

    return decider.try_proofs(accepts, [], samples)


@mistake(draw_indices, caught_by="protocol.completeness")
def spreads_the_indices(samples: int, code: Code, rng: np.random.Generator) -> list[int]:
    """Draws without replacement where it can. Each index is uniform, but they are not independent."""
    return list(map(int, rng.choice(code.length, samples, replace=samples > code.length)))


@mistake(draw_indices, caught_by="protocol.completeness")
def reduces_a_larger_number(samples: int, code: Code, rng: np.random.Generator) -> list[int]:
    """Draws from 0 to N, both included, and reduces modulo N, which makes 0 twice as likely."""
    return list(map(int, rng.integers(code.length, size=samples, endpoint=True) % code.length))


@mistake(draw_indices, caught_by="protocol.completeness")
def reuses_a_buffer_of_coins(samples: int, code: Code, rng: np.random.Generator) -> list[int]:
    """Draws at most 99 indices, and then goes round them again."""
    return list(map(int, np.resize(protocol.draw_indices(min(samples, 99), code, rng), samples)))


@mistake(defined_arthur, caught_by="protocol.perfect-soundness")
def defined_without_the_verifier(z: String, verifier: Any, *run: Any) -> bool:
    """Leaves step 6 out of Lemma 7.2, so that every word that decodes convinces him."""
    return spec.arthur(z, lambda z, w: True, *run)


@mistake(defined_arthur, caught_by="protocol.completeness")
def defined_without_the_decoder(z: String, verifier: Any, decode: Any, *run: Any) -> bool:
    """Leaves step 5 out of Lemma 7.2, and hands the verifier the word itself."""
    return spec.arthur(z, verifier, lambda y: y, *run)
