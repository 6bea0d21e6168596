"""Any decision tree, and the induction that bounds its spectral norm, written as in `inductions.py`.

A node on column i is (f₀ + f₁)/2 + χ_i (f₀ − f₁)/2. So on S and S ∪ {i} together, its coefficients are no
larger than those of its two children.
"""

from fractions import Fraction

from lemmacheck import Unknowns
from lemmacheck.properties.fourier import inductions
from lemmacheck.spec import fourier_numbered as spec
from lemmacheck.spec.fourier import sign_value


def _flipped(s: int, place: int) -> int:
    """The set with the column at this place put in, or taken out."""
    return s + 1 - 2 * (s % 2) if place == 0 else 2 * _flipped(s // 2, place - 1) + s % 2


class AnyTree:
    """A symbolic decision tree on any number of inputs. Its public lemma is `norm_is_at_most_the_leaves`."""

    def __init__(self, unknown: Unknowns) -> None:
        n: int = unknown.integer("n", 1)
        self.n = n
        column, if_zero, if_one = (unknown.mapping(name, int) for name in ("column", "if 0", "if 1"))
        self.tree = spec.Tree(
            lambda node: _below(n, column(node)),
            lambda node: _below(node, if_zero(node)),
            lambda node: _below(node, if_one(node)),
        )
        inductions.state_contracts(unknown)
        self._state_the_lemmas(unknown)

    def _coefficient_and_norm(self, node: int, level: int, s: int, prefix: int) -> tuple[Fraction, Fraction]:
        """Both come from one closure, since the prover takes two closures for two different functions."""
        tree, n = self.tree, self.n
        signs = spec.as_signs(lambda x: spec.tree_value(tree, n, node, x))
        return spec.coefficient(signs, level, s, prefix), spec.spectral_norm(signs, n, level, s)

    def _coefficient(self, node: int, level: int, s: int, prefix: int) -> Fraction:
        return self._coefficient_and_norm(node, level, s, prefix)[0]

    def norm(self, node: int, level: int = 0, s: int = 0) -> Fraction:
        return self._coefficient_and_norm(node, level, s, 0)[1]

    def _place(self, node: int, level: int) -> int:
        """The bit of a bucket's number that stands for the node's column. Negative if the level lacks it."""
        return self.tree.column(node) - (self.n - level)

    def _from_the_children(self, node: int, level: int, s: int, prefix: int) -> Fraction:
        """A node's coefficient, in terms of those of its children."""
        if node < 2:
            return Fraction(sign_value(node) if s == 0 else 0)
        zero, one, place = self.tree.if_zero(node), self.tree.if_one(node), self._place(node, level)
        if place < 0:
            return self._coefficient(one if spec.bit_of(prefix, -1 - place) else zero, level, s, prefix)
        other = _flipped(s, place)
        return (
            self._coefficient(zero, level, s, prefix) + self._coefficient(one, level, s, prefix)
            + self._coefficient(zero, level, other, prefix) - self._coefficient(one, level, other, prefix)
        ) / 2  # fmt: skip

    def _adds_no_norm(self, node: int, level: int, s: int) -> bool:
        """On the buckets S and S ⊕ {i} together, a node on column i has no more norm than its children."""
        if node < 2:
            return self.norm(node, level, s) == (1 if s == 0 else 0)

        def added(s: int) -> Fraction:
            children = self.norm(self.tree.if_zero(node), level, s) + self.norm(
                self.tree.if_one(node), level, s
            )
            return self.norm(node, level, s) - children

        place = self._place(node, level)
        return added(s) <= 0 if place < 0 else added(s) + added(_flipped(s, place)) <= 0

    def _coefficient_lemma(self, node: int, level: int, s: int, prefix: int) -> None:
        if level > 0:
            self._coefficient_lemma(node, level - 1, s // 2, 2 * prefix)
            self._coefficient_lemma(node, level - 1, s // 2, 2 * prefix + 1)

    def _norm_lemma(self, node: int, level: int, s: int) -> None:
        if level < self.n:
            self._norm_lemma(node, level + 1, 2 * s)
            self._norm_lemma(node, level + 1, 2 * s + 1)
            return
        self._coefficient_lemma(node, level, s, 0)
        if node >= 2:
            _flips_back(s, self.tree.column(node))
            self._coefficient_lemma(node, level, _flipped(s, self.tree.column(node)), 0)

    def norm_is_at_most_the_leaves(self, node: int) -> None:
        self._norm_lemma(node, 0, 0)
        if node >= 2:
            self.norm_is_at_most_the_leaves(self.tree.if_zero(node))
            self.norm_is_at_most_the_leaves(self.tree.if_one(node))

    def _state_the_lemmas(self, unknown: Unknowns) -> None:
        for by_places in spec.bit_of, _flipped:
            unknown.contract(by_places, requires=lambda place: place >= 0, decreases=lambda place: place)
        unknown.contract(spec.tree_value, requires=lambda n: n == self.n, decreases=lambda node: node)
        unknown.contract(spec.leaf_count, decreases=lambda node: node)
        unknown.contract(AnyTree._coefficient_and_norm, requires=lambda level: 0 <= level <= self.n)
        unknown.contract(
            _flips_back,
            requires=lambda s, place: place >= 0,
            ensures=lambda s, place: _flipped(_flipped(s, place), place) == s,
            decreases=lambda place: place,
        )

        def is_a_bucket(node: int, level: int, s: int) -> bool:
            return node >= 0 and 0 <= level <= self.n and (node >= 2 or 0 <= s < 2**level)

        unknown.contract(
            AnyTree._coefficient_lemma,
            requires=is_a_bucket,
            ensures=lambda node, level, s, prefix: (
                self._coefficient(node, level, s, prefix) == self._from_the_children(node, level, s, prefix)
            ),
            decreases=lambda level: level,
        )
        unknown.contract(
            AnyTree._norm_lemma,
            requires=is_a_bucket,
            ensures=lambda node, level, s: self._adds_no_norm(node, level, s),
            decreases=lambda level: self.n - level,
        )
        unknown.contract(
            AnyTree.norm_is_at_most_the_leaves,
            requires=lambda node: node >= 0,
            ensures=lambda node: self.norm(node) <= spec.leaf_count(self.tree, node),
            decreases=lambda node: node,
        )


def _flips_back(s: int, place: int) -> None:
    if place > 0:
        _flips_back(s // 2, place - 1)


def _below(bound: int, number: int) -> int:
    """The number if it is in `range(bound)`, and else 0. So any mapping gives a well-formed tree."""
    return number if 0 <= number < bound else 0
