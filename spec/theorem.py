"""The finite content of Thms 2 to 4 and Cor 8.1 to 8.3: what a learner's decider does, and what it costs."""

from fractions import Fraction


def decides_with_one_sided_error(accepted: bool, member: bool, learner_succeeded: bool) -> bool:
    """Thm 2(ii): a non-member is never accepted, and a member is whenever the learner does its job."""
    return (learner_succeeded and member) <= accepted <= member


def logarithmic_samples(n: int) -> int:
    """Cor 8.1: ⌊log₂ n⌋ examples, so that there are at most n proofs."""
    return n.bit_length() - 1


def linear_samples(delta: Fraction, p: int) -> int:
    """Cor 8.2 and 8.3: ⌊δp⌋ examples, so that there are at most 2^(δp) proofs."""
    return int(delta * p)
