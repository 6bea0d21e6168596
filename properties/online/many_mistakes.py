"""Cor 9.6: a fast online learner makes at most N mistakes on Cert_z."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from lemmacheck import Claim, by_profile, count, part, require
from lemmacheck.impl import online
from lemmacheck.impl.bits import Bits
from lemmacheck.impl.cert import index_bits
from lemmacheck.impl.metered import CountingLanguage
from lemmacheck.properties.generators.common_checks import OVERFLOW_SCOPE, OVERFLOW_WIDTHS
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.solved_instances import wide_member
from lemmacheck.properties.online.games import CertTarget, count_mistakes, drawn_games, reusing_one_array
from lemmacheck.spec import online as spec
from lemmacheck.spec.cert import sparsity

many_mistakes_learner = part(online.many_mistakes_learner)


claim = Claim(
    "online.many-mistakes",
    "At most N mistakes on Cert_z, with no verifier call and O((n + l) log N) steps a round",
    source="Cor 9.6",
    lemmas=[spec.within_sparsity, spec.steps_allowed],
    roles=[many_mistakes_learner],
)


@dataclass
class _Steps:
    """Counts a step for each bit of a point that is copied to a key, hashed or compared."""

    taken: int = 0

    def counting(self) -> type[Bits]:
        """An array type whose `tobytes()` gives keys that add their operations to `taken`."""

        def charged(operation: Any) -> Any:
            def run(bits: Any, *others: Any) -> Any:
                self.taken += len(bits)
                return operation(bits, *others)

            return run

        operations = "__hash__", "__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"
        key = type("Key", (bytes,), {name: charged(getattr(bytes, name)) for name in operations})
        return type("Point", (np.ndarray,), {"tobytes": charged(lambda point: key(point.data))})


def _long_codewords() -> Iterator[dict[str, Any]]:
    for p in by_profile(quick=[20], ci=[20, 100], deep=[20, 100, 1000]):
        accepted = [[1, 5]]  # early, since the definition tries the certificates in turn
        yield {"instance": {"kind": "table", "n": 2, "p": p, "accepted": accepted, "z": 1}, "opening": []}


@claim.search(
    drawn_games,
    draws=(10, 80, 1500),
    examples=_long_codewords,
    scope="drawn instances and sequences",
)
def many_mistakes_on_drawn_sequences(instance: Data, opening: list[tuple[int | None, int]]) -> None:
    target, steps = CertTarget(instance), _Steps()
    counting, counted, width = CountingLanguage(target.language), steps.counting(), index_bits(target.code)
    learner, mistakes, most_steps = many_mistakes_learner(counting, target.code), 0, 0
    for point, label in target.sequence(opening):
        steps.taken = 0
        mistakes += count_mistakes(learner, [(point.view(counted), label)])
        most_steps = max(most_steps, steps.taken)
    ones = sparsity(target.codeword)
    require(spec.within_sparsity(mistakes, ones), "more mistakes than ones", expected=ones, got=mistakes)
    count("mistakes", mistakes, at_most=target.code.length)
    count("verifier calls", counting.calls, exactly=0)
    require(most_steps, "the learner reads points in a way whose steps are not counted")
    count("steps a round", most_steps, at_most=spec.steps_allowed(len(target.z), width))
    observe_instance(instance)


@claim.search(
    [{"n": n} for n in OVERFLOW_WIDTHS], scope=f"n = {OVERFLOW_SCOPE}, with every point in the same array"
)
def many_mistakes_on_wide_points(n: int) -> None:
    target = CertTarget(wide_member(n))
    one = int(np.argmax(target.codeword or [0]))
    rounds = reusing_one_array(target.sequence([(place, one) for place in range(n)]))
    mistakes = count_mistakes(many_mistakes_learner(target.language, target.code), rounds)
    count("mistakes", mistakes, at_most=sparsity(target.codeword))
