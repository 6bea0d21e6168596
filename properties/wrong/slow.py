"""Code that gives the right answers, and takes too long over them."""

import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from lemmacheck import mistake
from lemmacheck.impl import km, online, pac, protocol, uniform
from lemmacheck.impl.bits import Bits, Code, Function, Points, to_bits, to_number
from lemmacheck.impl.cert import cert_concept, index_bits, tree
from lemmacheck.impl.code import ConcatenatedCode, code_for
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.impl.language import Language
from lemmacheck.impl.lex import LexLanguage, Oracle
from lemmacheck.impl.protocol.decider import Draw
from lemmacheck.impl.targets import Expansion, Tree
from lemmacheck.impl.wires import Wire, Wires, any_of, equal
from lemmacheck.properties.cert import time as cert_time
from lemmacheck.properties.code.builtin import builtin_code
from lemmacheck.properties.generators.bitstrings import all_points
from lemmacheck.properties.km import time as km_time
from lemmacheck.properties.lex import time as lex_time
from lemmacheck.properties.online import time as online_time
from lemmacheck.properties.pac import time as pac_time
from lemmacheck.properties.protocol import time as protocol_time
from lemmacheck.properties.uniform import time as uniform_time


def _strings(bits: int) -> Iterable[Bits]:
    return (np.array(string, np.uint8) for string in product((0, 1), repeat=bits))


def _batches_of_strings(bits: int) -> Iterator[Points]:
    """`_strings` in arrays. Their steps are counted in bulk, so a growth check stops the work sooner."""
    low = all_points(min(bits, 12))
    for high in _strings(bits - low.shape[1]):
        yield np.hstack([np.tile(high, (len(low), 1)), low])


def _string_of_rank(rank: int, bits: int) -> Bits:
    """By counting up to it."""
    return np.array(next(islice(product((0, 1), repeat=bits), rank, None)), np.uint8)


def _search_by_counting(language: Language, z: Bits) -> Bits | None:
    p = language.certificate_bits
    return next((w for rank in range(2**p) if language.accepts(z, w := _string_of_rank(rank, p))), None)


class _TabulatedCode(ConcatenatedCode):
    def encode(self, message: Bits) -> Bits:
        codebook = np.vstack(list(map(self.encode_many, _batches_of_strings(self.message_bits))))
        codeword: Bits = codebook[to_number(message)]
        return codeword


class _NearestCodeword(ConcatenatedCode):
    def decode(self, word: Bits) -> Bits | None:
        for messages in _batches_of_strings(self.message_bits):
            for message in messages[(self.encode_many(messages) != word).sum(axis=1) <= self.radius]:
                return np.asarray(message)
        return None


@mistake(builtin_code, caught_by="code.time")
def tabulates_every_codeword(p: int) -> ConcatenatedCode:
    """Encodes by looking the message up in a table of all 2^p codewords."""
    return _TabulatedCode(p, code_for(p).length, code_for(p).symbol_bits)


@mistake(builtin_code, caught_by="code.time")
def decodes_by_trying_every_message(p: int) -> ConcatenatedCode:
    """Decodes by comparing the word with each of the 2^p codewords."""
    return _NearestCodeword(p, code_for(p).length, code_for(p).symbol_bits)


@mistake(cert_time.cert_tree, caught_by="cert.time")
def visits_every_prefix(z: Bits, certificate: Bits | None, code: Code) -> Tree:
    """Goes through all 2^n prefixes, to find the one below which the tree is not all zeros."""
    (prefix,) = (it for batch in _batches_of_strings(len(z)) for it in batch[(batch == z).all(axis=1)])
    return tree.cert_tree(prefix, certificate, code)


@mistake(cert_time.binary_search, caught_by="cert.time")
def asks_about_every_rank(oracle: Oracle, p: int) -> Bits | None:
    """Asks the oracle about each rank in turn."""
    return next((to_bits(k, p) for k in range(2**p) if oracle(k)), None)


@mistake(lex_time.lex_verifier, caught_by="lex.time")
def compares_every_prefix_afresh(language: LexLanguage, z: Wires, w: Wires) -> Wire:
    """Tests for each place that the bits before it agree, which is quadratic."""
    k = z[-len(w) :]
    is_larger = any_of(equal(w[:place], k[:place]) & w[place] & ~k[place] for place in range(len(w)))
    return ~is_larger & language.base.verifier(z[: -len(w)], w)


@mistake(pac_time.sparse_learner, caught_by="pac.time")
def keeps_the_ones_in_a_list(points: Points, labels: Bits) -> Function:
    """Searches a list for each example, so as not to store it twice."""
    ones: list[bytes] = []
    for point in points[labels == 1]:
        if point.tobytes() not in ones:
            ones.append(point.tobytes())
    return lambda queries: np.array([it.tobytes() in ones for it in queries], np.uint8)


@mistake(pac_time.many_sample_learner, caught_by="pac.time")
def fits_every_codeword(language: Language, code: Code, points: Points, labels: Bits) -> Function:
    """Minimises the error over all 2^p codewords, which needs no verifier but is exponential all the same."""
    if (z := pac.revealed_instance(code, points, labels)) is None:
        return pac.zero
    return pac.erm((cert_concept(z, w, code) for w in _strings(language.certificate_bits)), points, labels)


@mistake(pac_time.few_sample_learner, caught_by="pac.time")
def counts_up_to_each_certificate(language: Language, code: Code, points: Points, labels: Bits) -> Function:
    """Finds the certificate of each rank by listing all those before it, which takes 4^p steps."""
    return pac.searching_learner(partial(_search_by_counting, language), code, points, labels)


def _decoding_by_search(code: Code) -> Code:
    assert isinstance(code, ConcatenatedCode)
    return decodes_by_trying_every_message(code.message_bits)


@mistake(protocol_time.arthur, caught_by="protocol.time")
def searches_for_the_nearest_certificate(z: Bits, verifier: protocol.Verifier, code: Code, *run: Any) -> bool:
    """Compares the word with the codeword of every certificate, and never calls the decoder."""
    return protocol.arthur(z, verifier, _decoding_by_search(code), *run)


@mistake(protocol_time.learnt_word, caught_by="protocol.time")
def has_no_clock(
    learner: pac.Learner, examples: Points, proof: Bits, queries: Iterable[Points], steps: int = 0
) -> Bits | None:
    """Waits for the learner, however long Merlin's labels make it take."""
    hypothesis = learner(examples, proof)
    return np.concatenate([hypothesis(points) for points in queries])


@mistake(protocol_time.try_proofs, caught_by="protocol.time")
def counts_up_to_each_proof(accepts: Callable[[Any, Bits], bool], coins: Any, samples: int) -> Draw[Any]:
    """Finds the proof of each rank by listing all those before it, which takes 4^m steps."""
    for rank in range(2**samples):
        if accepts(coins, proof := _string_of_rank(rank, samples)):
            return Draw(coins, rank + 1, proof)
    return Draw(coins, 2**samples, None)


@mistake(uniform_time.junta_learner, caught_by="uniform.time")
def scans_the_sample_for_each_index(code: Code, points: Points, labels: Bits) -> Function:
    """Fills a table of the N indices, and goes through all the examples for each."""
    weights = 1 << np.arange(index_bits(code))
    seen = points[labels == 1, : len(weights)] @ weights
    table = np.array([index in seen for index in range(code.length)], np.uint8)
    return lambda queries: table[queries[:, : len(weights)] @ weights]


@mistake(uniform_time.uniform_arthur, caught_by="uniform.time")
def searches_for_the_nearest_junta(verifier: protocol.Verifier, code: Code, *run: Any) -> bool:
    """Compares the word with the codeword of every certificate, and never calls the decoder."""
    return uniform.uniform_arthur(verifier, _decoding_by_search(code), *run)


class _SortedArray:
    def __init__(self) -> None:
        self.ones: list[bytes] = []

    def predict(self, point: Bits) -> int:
        place = bisect.bisect_left(self.ones, key := point.tobytes())
        return int(self.ones[place : place + 1] == [key])

    def update(self, point: Bits, label: int) -> None:
        if label and not self.predict(point):
            bisect.insort(self.ones, point.tobytes())


@mistake(online_time.sparse_learner, caught_by="online.time")
def inserts_into_a_sorted_array(inputs: int) -> online.OnlineLearner:
    """Takes the paper's sorted list for an array, in which an insertion moves up to p items."""
    return _SortedArray()


@mistake(online_time.many_mistakes_learner, caught_by="online.time")
def inserts_the_useful_points_into_an_array(language: Language, code: Code) -> online.OnlineLearner:
    """Keeps the ones of Cert_z in a sorted array, in which an insertion moves up to N items."""
    return _SortedArray()


class _KeysByConcatenation(online.SparseOnlineLearner):
    def update(self, point: Bits, label: int) -> None:
        key = b""
        for bit in point.tolist():
            key = key + bytes([bit])
        if label:
            self.ones.add(key)


@mistake(online_time.sparse_learner, caught_by="online.time")
def builds_keys_by_concatenation(inputs: int) -> online.OnlineLearner:
    """Copies the key so far for each bit of a point, which is quadratic in n."""
    return _KeysByConcatenation(inputs)


class _CountingLearner(online.OneMistakeLearner):
    def update(self, point: Bits, label: int) -> None:
        if label and self.concept is None:
            z = point[: self.language.instance_bits]
            self.concept = cert_concept(z, _search_by_counting(self.language, z), self.code)


@mistake(online_time.one_mistake_learner, caught_by="online.time")
def counts_up_after_its_mistake(language: Language, code: Code) -> online.OnlineLearner:
    """Finds the certificate of each rank by listing all those before it, which takes 4^p steps."""
    return _CountingLearner(language, code)


@dataclass
class _Replaying:
    fresh_learner: Callable[[], online.OnlineLearner]
    updates: tuple[tuple[Bits, int], ...] = ()

    def predict(self, point: Bits) -> int:
        learner = self.fresh_learner()
        for update in self.updates:
            learner.update(*update)
        return learner.predict(point)

    def update(self, point: Bits, label: int) -> None:
        self.updates += ((point, label),)


@mistake(online_time.best_hypothesis, caught_by="online.time")
def replays_the_mistakes_for_each_prediction(
    fresh_learner: Callable[[], online.OnlineLearner], *parameters: Any
) -> online.BestHypothesis:
    """Keeps a hypothesis as the list of mistakes that led to it, and replays those for every example."""
    return online.BestHypothesis(partial(_Replaying, fresh_learner), *parameters)


@dataclass
class _Wrapped:
    """The same estimates, asked for in another way."""

    estimates: km.Estimates
    weigh: Callable[[km.Columns, Sequence[km.Columns]], list[Fraction]]

    def __post_init__(self) -> None:
        self.inputs = self.estimates.inputs

    def bucket_weights(self, level: km.Columns, buckets: Sequence[km.Columns]) -> list[Fraction]:
        return self.weigh(level, buckets)

    def coefficients(self, sets: Sequence[km.Columns]) -> list[Fraction]:
        return self.estimates.coefficients(sets)


def _subsets(level: km.Columns) -> list[km.Columns]:
    subsets: list[km.Columns] = [frozenset()]
    for column in level:
        subsets += [it | {column} for it in subsets]
    return subsets


def _weigh_all(estimates: km.Estimates, level: km.Columns, buckets: Sequence[km.Columns]) -> list[Fraction]:
    every = _subsets(level)
    weights = dict(zip(every, estimates.bucket_weights(level, every), strict=True))
    return [weights[bucket] for bucket in buckets]


@mistake(km_time.hypothesis, caught_by="km.time")
def weighs_every_bucket(estimates: km.Estimates, theta: Fraction) -> Expansion:
    """Estimates all the buckets of a level, also those whose parents were dropped."""
    return km.hypothesis(_Wrapped(estimates, partial(_weigh_all, estimates)), theta)


@mistake(km_time.hypothesis, caught_by="km.time")
def looks_each_bucket_up_in_a_list(estimates: km.Estimates, theta: Fraction) -> Expansion:
    """Finds each bucket's estimate by its place in the list of buckets, which is quadratic in 1/θ²."""

    def weigh(level: km.Columns, buckets: Sequence[km.Columns]) -> list[Fraction]:
        weights = estimates.bucket_weights(level, buckets)
        return [weights[buckets.index(bucket)] for bucket in buckets]

    return km.hypothesis(_Wrapped(estimates, weigh), theta)


@mistake(km_time.bucket_estimate, caught_by="km.time")
def recounts_the_running_mean(f: Function, samples: Points, level: km.Columns, bucket: km.Columns) -> float:
    """Takes the mean afresh after each sample."""
    terms = 1 - 2.0 * km.odd_terms(f, samples, level, bucket)
    running_means = [float(terms[:count].mean()) for count in range(1, len(terms) + 1)]
    return running_means[-1]


@mistake(km_time.run, caught_by="km.time")
def tabulates_the_target_first(f: Function, samples: Samples, theta: Fraction) -> km.Learned:
    """Checks the target on all 2^n points before it starts."""
    for points in _batches_of_strings(samples.inputs):
        if f(points).max() > 1:
            raise ValueError("the target is not Boolean")
    return km.run(f, samples, theta)
