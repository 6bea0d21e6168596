"""Known-wrong links in the chains from a learner to a decision."""

from typing import Any

import numpy as np

from lemmacheck import mistake
from lemmacheck.impl import protocol, uniform
from lemmacheck.impl.bits import Bits, Code
from lemmacheck.impl.pac import Learner
from lemmacheck.impl.protocol import Verifier, decider
from lemmacheck.impl.protocol.decider import Draw
from lemmacheck.properties.generators.bitstrings import random_bits
from lemmacheck.properties.generators.deciders import decide, uniform_decide


@mistake(decide, caught_by="theorem.pac")
def trusts_the_learner(z: Bits, verifier: Verifier, *rest: Any) -> Draw[list[int]]:
    """Takes a hypothesis that decodes as evidence of membership."""
    return decider.decide(z, lambda w: True, *rest)


@mistake(decide, caught_by="theorem.rp-versus-np")
def one_example_too_many(
    z: Bits, verifier: Verifier, code: Code, learner: Learner, samples: int, rng: np.random.Generator
) -> Draw[list[int]]:
    """Draws an example more than the learner needs, which doubles the proofs."""
    return decider.decide(z, verifier, code, learner, samples + 1, rng)


def _on_one_proof(
    proof: Bits, z: Bits, verifier: Verifier, code: Code, learner: Learner, rng: np.random.Generator
) -> Draw[list[int]]:
    indices = protocol.draw_indices(len(proof), code, rng)
    return Draw(indices, 1, proof if protocol.arthur(z, verifier, code, learner, indices, proof) else None)


@mistake(decide, caught_by="theorem.eth")
def guesses_the_proof(
    z: Bits, verifier: Verifier, code: Code, learner: Learner, samples: int, rng: np.random.Generator
) -> Draw[list[int]]:
    """Tosses coins for Merlin's labels too, and so is right one time in 2^m."""
    return _on_one_proof(random_bits(rng, samples), z, verifier, code, learner, rng)


@mistake(decide, caught_by="theorem.exponential")
def labels_everything_one(
    z: Bits, verifier: Verifier, code: Code, learner: Learner, samples: int, rng: np.random.Generator
) -> Draw[list[int]]:
    """Tries only the proof 1…1. That would do for the learner of Claim 6.2, but not for every learner."""
    return _on_one_proof(np.ones(samples, np.uint8), z, verifier, code, learner, rng)


@mistake(decide, caught_by="theorem.online")
def labels_everything_zero(
    z: Bits, verifier: Verifier, code: Code, learner: Learner, samples: int, rng: np.random.Generator
) -> Draw[list[int]]:
    """Takes the online learner's own predictions, all 0, for the labels, so it never makes its mistake."""
    return _on_one_proof(np.zeros(samples, np.uint8), z, verifier, code, learner, rng)


@mistake(uniform_decide, caught_by="theorem.uniform")
def trusts_erm(instance_bits: int, verifier: Verifier, *rest: Any) -> Draw[uniform.Coins]:
    """Accepts any concept but the constant 0, although it may be that of another instance."""
    return uniform.uniform_decide(instance_bits, lambda w: bool(w.any()), *rest)


@mistake(decide, caught_by="theorem.eth")
def one_index_for_all_examples(
    z: Bits, verifier: Verifier, code: Code, learner: Learner, samples: int, rng: np.random.Generator
) -> Draw[list[int]]:
    """Repeats one index and its label. No single run shows that, but completeness falls to 1/2."""
    indices = protocol.draw_indices(1, code, rng) * samples

    def accepts(indices: list[int], label: Bits) -> bool:
        return protocol.arthur(z, verifier, code, learner, indices, label.repeat(samples))

    return decider.try_proofs(accepts, indices, 1)
