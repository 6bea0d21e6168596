"""The finite content of Thms 2 to 4 and Cor 8.1 to 8.3: what a learner's decider does, and what it costs."""

from fractions import Fraction

from lemmacheck.spec.protocol import is_sound, simulation_runs


def decides_with_one_sided_error(accepted: bool, member: bool, learner_succeeded: bool) -> bool:
    """Thm 2(ii): a non-member is never accepted, and a member is whenever the learner does its job.

    >>> def answers_allowed(**given):
    ...     return [it for it in (False, True) if decides_with_one_sided_error(accepted=it, **given)]
    >>> answers_allowed(member=True, learner_succeeded=True)
    [True]
    >>> answers_allowed(member=True, learner_succeeded=False)
    [False, True]
    >>> answers_allowed(member=False, learner_succeeded=True)
    [False]
    >>> answers_allowed(member=False, learner_succeeded=False)
    [False]
    """
    sound = is_sound(accepted, member)
    complete = accepted or not (member and learner_succeeded)
    return sound and complete


def beats_brute_force(samples: int, p: int, draws: int = 1) -> bool:
    """§7: the reduction gains only if its 2^m proofs, on all draws, are fewer than the 2^p certificates.

    >>> [beats_brute_force(samples, p=9) for samples in (8, 9, 10)]
    [True, False, False]
    >>> [beats_brute_force(samples, p=9, draws=2) for samples in (7, 8)]
    [True, False]
    >>> beats_brute_force(0, p=0), beats_brute_force(0, p=1), beats_brute_force(1999, p=2000)
    (False, True, True)
    """
    return draws * simulation_runs(samples) < 1 << p


def logarithmic_samples(n: int) -> int:
    """Cor 8.1: ⌊log₂ n⌋ examples, so that there are at most n proofs.

    >>> logarithmic_samples(127), logarithmic_samples(128)
    (6, 7)
    >>> logarithmic_samples(1), logarithmic_samples(2**70 - 1), logarithmic_samples(2**70)
    (0, 69, 70)
    """
    return n.bit_length() - 1


def linear_samples(delta: Fraction, p: int) -> int:
    """Cor 8.2 and 8.3: ⌊δp⌋ examples, so that there are at most 2^(δp) proofs.

    >>> linear_samples(Fraction(3, 5), p=9), linear_samples(Fraction(3, 5), p=10)
    (5, 6)
    >>> [linear_samples(Fraction(3, 5), p) for p in (0, 1, 10**20 + 3)]
    [0, 0, 60000000000000000001]
    """
    return int(delta * p)
