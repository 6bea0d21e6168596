"""Claim 9.4: a slow online learner makes at most one mistake on Cert_z."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from lemmacheck import Claim, by_profile, count, part, require, tally
from lemmacheck.impl import online
from lemmacheck.impl.bits import Bits
from lemmacheck.impl.cert import index_bits
from lemmacheck.impl.metered import CountingLanguage
from lemmacheck.properties.generators.bitstrings import all_points
from lemmacheck.properties.generators.common_checks import OVERFLOW_SCOPE, OVERFLOW_WIDTHS
from lemmacheck.properties.generators.languages import Data, all_tables, observe_instance
from lemmacheck.properties.generators.solved_instances import wide_member
from lemmacheck.properties.online.games import CertTarget, count_mistakes, drawn_games, reusing_one_array
from lemmacheck.spec import online as spec
from lemmacheck.spec.pac import verifier_calls_allowed

one_mistake_learner = part(online.OneMistakeLearner)


claim = Claim(
    "online.one-mistake",
    "At most one mistake on any sequence labelled by a Cert_z, with at most 2^p verifier calls in all",
    source="Claim 9.4, Thm 4",
    lemmas=[spec.within_one_mistake, verifier_calls_allowed],
    roles=[one_mistake_learner],
)


def _require_one_mistake(target: CertTarget, rounds: Iterable[tuple[Bits, int]]) -> None:
    counting, p = CountingLanguage(target.language), target.code.message_bits
    mistakes = count_mistakes(one_mistake_learner(counting, target.code), rounds)
    spent = {"mistakes": mistakes, "verifier calls": counting.calls}
    require(spec.within_one_mistake(mistakes, counting.calls, p), "too many mistakes or calls", got=spent)
    count("mistakes", mistakes, at_most=spec.MISTAKE_BOUND)
    count("verifier calls", counting.calls, at_most=verifier_calls_allowed(p))


@claim.exhaustive(
    lambda: [{"instance": table | {"z": z}} for table in all_tables(1, 1) for z in (0, 1)],
    scope=lambda: (
        f"n = p = 1: every relation, z and sequence of length {by_profile(1, 1, 3)}, then every point"
    ),
)
def every_opening(instance: Data) -> None:
    target = CertTarget(instance)
    width = len(target.z) + index_bits(target.code)
    domain = target.labelled(all_points(width))
    for opening in product(domain, repeat=by_profile(1, 1, 3)):
        _require_one_mistake(target, [*opening, *domain])
        tally(sequences=1)


@claim.search(drawn_games, draws=(10, 80, 1500), scope="drawn instances and sequences")
def one_mistake_on_drawn_sequences(instance: Data, opening: list[tuple[int | None, int]]) -> None:
    target = CertTarget(instance)
    _require_one_mistake(target, target.sequence(opening))
    observe_instance(instance)


@claim.search(
    [{"n": n, "p": p} for n, p in zip(OVERFLOW_WIDTHS, (17, 9, 3, 3, 3), strict=True)],
    scope=f"n = {OVERFLOW_SCOPE}, with every point in the same array",
)
def one_mistake_on_wide_points(n: int, p: int) -> None:
    target = CertTarget(wide_member(n, p))
    one = int(np.argmax(target.codeword or [0]))
    near_misses: list[tuple[int | None, int]] = [(place, one) for place in range(n)]
    _require_one_mistake(target, reusing_one_array(target.sequence(near_misses)))
