"""The concepts Cert_z and what §6 says of them. `codeword` is Enc(w*), or None if z is not a member."""

from collections.abc import Callable, Iterable
from fractions import Fraction

from lemmacheck.spec.language import String, rank


def cert(z: String, codeword: String | None, x: String) -> int:
    """Def 6.1: Cert_z(x) is Enc(w*)_i if z is a member and x = (z, i), and 0 otherwise.

    >>> z, codeword = (1, 0), (0, 1, 1, 0)
    >>> [cert(z, codeword, z + i) for i in [(0, 0), (0, 1), (1, 0), (1, 1)]]
    [0, 1, 1, 0]
    >>> [cert(z, codeword, (*prefix, 0, 1)) for prefix in [(0, 0), (0, 1), (1, 0), (1, 1)]]
    [0, 0, 1, 0]
    >>> cert(z, None, (1, 0, 0, 1))
    0
    """
    return cert_at(z, codeword, *as_pair(x, len(z)))


def as_pair(x: String, n: int) -> tuple[String, int]:
    """Def 6.1: a point is a pair (z′, i) of n bits and an index.

    >>> as_pair((1, 0, 1, 1, 0), n=2)
    ((1, 0), 6)
    """
    return x[:n], rank(x[n:])


def cert_at(z: String, codeword: String | None, prefix: String, i: int) -> int:
    """Def 6.1 at the point (z′, i).

    >>> z, codeword = (1, 0), (0, 1, 1, 0)
    >>> [cert_at(z, codeword, z, i) for i in range(4)]
    [0, 1, 1, 0]
    >>> cert_at(z, codeword, (1, 1), 1), cert_at(z, codeword, (0, 1), 1), cert_at(z, None, z, 1)
    (0, 0, 0)
    """
    return codeword[i] if codeword is not None and prefix == z else 0


def class_dimension(codewords: Iterable[String | None]) -> int:
    """Claims 6.2 and 9.4: VCdim and Ldim are 1 if some member has a nonzero codeword, and else 0.

    >>> class_dimension([None, (0, 0), (0, 1)]), class_dimension([None, (0, 0)])
    (1, 0)
    >>> class_dimension([]), class_dimension([None] * 300 + [(0,) * 300 + (1,)])
    (0, 1)
    """
    return int(any(codeword is not None and any(codeword) for codeword in codewords))


def ones(f: Callable[[String], int], length: int, prefix: String = ()) -> int:
    """§5: the number of 1-inputs of f, among the strings that go on from the prefix for so many bits.

    >>> ones(any, 0), ones(any, 3), ones(all, 9), ones(all, 2, prefix=(0,))
    (0, 7, 1, 0)
    """
    if length == 0:
        return int(f(prefix))
    return sum(ones(f, length - 1, prefix + bit) for bit in [(0,), (1,)])


def sparsity(codeword: String | None) -> int:
    """Cor 6.8: Cert_z has as many ones as its codeword.

    >>> sparsity((0, 1, 1, 1)), sparsity(None)
    (3, 0)
    >>> sparsity(()), sparsity((0, 0)), sparsity((1,) * 70_000)
    (0, 0, 70000)
    """
    return 0 if codeword is None else sum(codeword)


def tree_size(z: String, codeword: String | None) -> int:
    """Prop 6.4: the tree of Cert_z has n + N leaves, or one for a non-member.

    >>> tree_size((1, 0, 1, 1, 0), (0, 1, 1, 0)), tree_size((1, 0, 1, 1, 0), None)
    (9, 1)
    >>> tree_size((), (0,)), tree_size((1,) * 70_001, (0,) * 512)
    (1, 70513)
    """
    return 1 if codeword is None else len(z) + len(codeword)


def gates_allowed(n: int, code_length: int) -> int:
    """Thm 2: O(p) gates suffice for Cert_z, namely 3(n + N).

    >>> gates_allowed(n=12, code_length=8)
    60
    >>> gates_allowed(0, 0), gates_allowed(1, 2), gates_allowed(10**20 + 1, 2**20)
    (0, 9, 300000000000003145731)
    """
    return 3 * (n + code_length)


def circuit_is_small(gates: int, n: int, code_length: int) -> bool:
    """Thm 2: the circuit keeps to that.

    >>> [circuit_is_small(gates, n=12, code_length=8) for gates in (59, 60, 61)]
    [True, True, False]
    >>> [circuit_is_small(gates, 0, 0) for gates in (0, 1)]
    [True, False]
    >>> [circuit_is_small(3 * (10**20 + 1) + more, 10**20, 1) for more in (0, 1)]
    [True, False]
    """
    return gates <= gates_allowed(n, code_length)


def zero_hypothesis_is_close(uniform_error: Fraction, n: int) -> bool:
    """§9.1: under the uniform distribution, the constant 0 errs on Cert_z with probability at most 2^-n.

    >>> [zero_hypothesis_is_close(Fraction(ones, 256), n=3) for ones in (31, 32, 33)]
    [True, True, False]
    >>> [zero_hypothesis_is_close(Fraction(error), n=0) for error in (0, 1, "1.001")]
    [True, True, False]
    >>> [zero_hypothesis_is_close(Fraction(1, 2**2000 - less), n=2000) for less in (0, 1)]
    [True, False]
    """
    return uniform_error <= Fraction(1, 2**n)
