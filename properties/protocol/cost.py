"""Lemma 7.2: what the protocol uses, as counted from outside. `protocol.time` has its running time."""

from functools import partial

from hypothesis import strategies as st

from lemmacheck import Claim, count, expect, observe, part
from lemmacheck.impl import protocol as impl
from lemmacheck.impl.bits import Bits, Function, Points, from_text
from lemmacheck.impl.metered import WatchedCode
from lemmacheck.properties.generators.instance_files import FILE, FILE_SCOPE, file_cases, setting_of
from lemmacheck.properties.generators.languages import Data, observe_instance
from lemmacheck.properties.generators.players import Spy, builtin_arthur
from lemmacheck.properties.generators.settings import Setting, members, non_members, table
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
    examples=[{"instance": it, "proof": "011"} for it in (table(2), table(2, 1), table(5, 7, n=20_000))],
)
@claim.search(partial(file_cases, proof="011010"), instance=FILE, scope=FILE_SCOPE)
def does_each_step_once(instance: Data, proof: str, subject: str = "") -> None:
    setting = setting_of(instance, subject)
    spy, code, indices = Spy(), WatchedCode(setting.code), list(range(len(proof)))
    learner = spy.learner(setting.few_sample_learner)
    builtin_arthur(setting.z, spy.verifier(setting.verifier), code, learner, indices, from_text(proof))
    spy.used["decodings"] = len(code.decodings)
    for resource, limit in spec.arthurs_cost(len(proof), setting.code.length)._asdict().items():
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
    setting, done = Setting(table(2, 1)), []

    def dawdle(who: str) -> None:
        for step in range(rounds if who == slow else 0):
            done.append(step)

    def hypothesis(points: Points) -> Bits:
        dawdle("hypothesis")
        return setting.codeword

    def learner(points: Points, labels: Bits) -> Function:
        dawdle("learner")
        return hypothesis

    accepted = impl.arthur(
        setting.z, setting.verifier, setting.code, clocked(learner, 1000), [0], from_text("1")
    )
    count("lines run by the learner", 2 * len(done), at_most=1000)
    expect("answer", got=accepted, expected=rounds < 500)
