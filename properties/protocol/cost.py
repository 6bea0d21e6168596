"""Lemma 7.2: what the protocol uses, as counted from outside. `protocol.time` has its running time."""

from functools import partial

from hypothesis import strategies as st

from lemmacheck import Claim, count, expect, observe, part
from lemmacheck.impl import protocol as impl
from lemmacheck.impl.bits import Bits, Function, Points, from_text
from lemmacheck.impl.metered import RecordingCode
from lemmacheck.properties.generators.fakes import Spy
from lemmacheck.properties.generators.instance_files import FILE_SCOPE, InstanceFile, file_cases, solve_case
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.solved_instances import (
    SolvedInstance,
    members,
    non_members,
    table_instance,
)
from lemmacheck.properties.protocol.roles import builtin_arthur
from lemmacheck.spec import protocol as spec

clocked = part(impl.clocked)


claim = Claim(
    "protocol.cost",
    "The protocol takes m proof bits and one run of the learner, under a step budget. Arthur adds at most N "
    "hypothesis queries, one decoding and one verifier call",
    source="Lemma 7.2",
    lemmas=[spec.arthurs_cost],
    roles=[builtin_arthur],
)


@claim.search(
    {"instance": members() | non_members(), "proof": st.text("01", max_size=8)},
    scope="drawn instances and proofs",
    draws=(6, 80, 800),
    examples=[
        {"instance": it, "proof": "011"}
        for it in (table_instance(2), table_instance(2, 1), table_instance(5, 7, n=20_000))
    ],
)
@claim.search(partial(file_cases, proof="011010"), instance=InstanceFile, scope=FILE_SCOPE)
def does_each_step_once(instance: Data, proof: str, subject: str = "") -> None:
    solved = solve_case(instance, subject)
    spy, code, indices = Spy(), RecordingCode(solved.code), list(range(len(proof)))
    learner = spy.learner(solved.few_sample_learner)
    builtin_arthur(solved.z, spy.verifier(solved.verifier), code, learner, indices, from_text(proof))
    spy.used["decodings"] = len(code.decodings)
    for resource, limit in spec.arthurs_cost(len(proof), solved.code.length)._asdict().items():
        count(resource.replace("_", " "), spy.used[resource], at_most=limit)
    observe_instance(instance)
    observe(largest_m=len(proof))


@claim.search(
    [{"slow": slow, "rounds": rounds} for slow in ("learner", "hypothesis") for rounds in (400, 600, 10**5)],
    scope="a budget of 1,000 lines",
    roles=[clocked],
)
def stops_a_learner_that_overruns(slow: str, rounds: int) -> None:
    """A round of the loop takes two lines, so 400 fit in the budget and 600 do not."""
    solved, done = SolvedInstance(table_instance(2, 1)), []

    def waste_time(who: str) -> None:
        for step in range(rounds if who == slow else 0):
            done.append(step)

    def hypothesis(points: Points) -> Bits:
        waste_time("hypothesis")
        return solved.codeword

    def learner(points: Points, labels: Bits) -> Function:
        waste_time("learner")
        return hypothesis

    accepted = impl.arthur(
        solved.z, solved.verifier, solved.code, clocked(learner, 1000), [0], from_text("1")
    )
    count("lines run by the learner", 2 * len(done), at_most=1000)
    expect("answer", got=accepted, expected=rounds < 500)
