"""The bounds on time of the two sources, each up to a constant factor.

Where a source says only "polynomial", the bound is the polynomial that the built-in code keeps. Parameters
that a bound does not take, such as ε or n, are held fixed.
"""


def log(x: int) -> int:
    """The number of bits of x, which is within one of log₂ x and is never 0 from x = 1 on.

    >>> log(0), log(1), log(7), log(8), log(10**20)
    (0, 1, 3, 4, 67)
    """
    return x.bit_length()


def encoding_time(p: int) -> int:
    """Def 5.8: Enc takes polynomial time. Ours is a fast Fourier transform.

    >>> encoding_time(0), encoding_time(7), encoding_time(8), encoding_time(10**20)
    (0, 21, 32, 6700000000000000000000)
    """
    return p * log(p)


def decoding_time(p: int) -> int:
    """Def 5.8: Dec takes polynomial time. Ours interpolates once.

    >>> decoding_time(0), decoding_time(7), decoding_time(10**10 + 1)
    (0, 49, 100000000020000000001)
    """
    return p * p


def tree_time(p: int) -> int:
    """Prop 6.4: from z and w*, with n ≤ p, the tree takes one encoding and a step for each node.

    >>> tree_time(0), tree_time(7), tree_time(8), tree_time(10**20)
    (0, 28, 40, 6800000000000000000000)
    """
    return encoding_time(p) + p


def enumeration_time(p: int) -> int:
    """Claim 6.3: p + 1 questions of p bits each to the oracle, and then the tree.

    >>> enumeration_time(0), enumeration_time(7), enumeration_time(10**10)
    (0, 84, 100000000360000000000)
    """
    return (p + 1) * p + tree_time(p)


def lex_verifier_time(p: int, verifier_time: int) -> int:
    """Prop 6.6: V_lex takes O(p) + t(n).

    >>> lex_verifier_time(0, 0), lex_verifier_time(7, 30), lex_verifier_time(10**20, 1)
    (0, 37, 100000000000000000001)
    """
    return p + verifier_time


def search_time(p: int, verifier_time: int) -> int:
    """Claim 6.2, Thm 2(i), Claim 9.4 and Thm 4(i): t(n) · 2^O(p), namely one run of V on each certificate.

    >>> search_time(0, 5), search_time(3, 0), search_time(3, 5), search_time(70, 1)
    (5, 0, 40, 1180591620717411303424)
    """
    return verifier_time * int(2**p)


def sparse_learning_time(p_over_epsilon: int) -> int:
    """Claim 6.7, Cor 6.8, Thm 2(iii) and Thm 3(iii): O(p/ε), with an example taken as one word.

    >>> sparse_learning_time(0), sparse_learning_time(7), sparse_learning_time(10**20 + 1)
    (0, 7, 100000000000000000001)
    """
    return p_over_epsilon


def arthurs_time(p: int, learning_time: int, verifier_time: int) -> int:
    """Lemma 7.2, and so Lemma 7.1 and Claim 9.2: p T log T + poly(p) + t, where the polynomial is Dec's.

    >>> arthurs_time(0, 0, 0), arthurs_time(2, 7, 1), arthurs_time(2, 8, 1), arthurs_time(10**10, 1, 1)
    (0, 47, 69, 100000000010000000001)
    """
    return p * learning_time * log(learning_time) + decoding_time(p) + verifier_time


def decider_time(proof_bits: int, protocol_time: int) -> int:
    """Prop 7.4 and Cor 7.3: Arthur runs once on each proof.

    >>> decider_time(0, 5), decider_time(3, 0), decider_time(3, 5), decider_time(70, 1)
    (5, 0, 40, 1180591620717411303424)
    """
    return protocol_time * int(2**proof_bits)


def round_time(n: int, ones: int) -> int:
    """Claim 9.5, and Cor 9.6 on points of n + log N bits: O(n log p) a round.

    >>> round_time(0, 5), round_time(3, 7), round_time(3, 8), round_time(10**20, 1)
    (0, 9, 12, 100000000000000000000)
    """
    return n * log(ones)


def conversion_time(mistake_bound: int) -> int:
    """Fact 9.7: O(t M log M) for M examples, which at a fixed ε, δ and t are O(m) for m mistakes.

    >>> conversion_time(0), conversion_time(7), conversion_time(8), conversion_time(10**20)
    (0, 21, 32, 6700000000000000000000)
    """
    return mistake_bound * log(mistake_bound)


def km_time(n: int, inverse_theta_squared: int, samples: int) -> int:
    """The note "Cost" of `kmLearner`: 8/θ² estimates at each of n + 1 levels, and 4/θ² coefficients.

    Each is a mean over the m samples, which have n bits.

    >>> km_time(0, 4, 10), km_time(1, 1, 1), km_time(3, 4, 10), km_time(10**10, 1, 1)
    (0, 20, 4320, 800000000120000000000)
    """
    return (8 * (n + 1) + 4) * inverse_theta_squared * samples * n
