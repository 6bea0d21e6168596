"""The theorems, as whole chains from a learner to a decision.

A lower bound cannot be tested, but its reduction can. So each verdict here is `conditional` at best.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck import Claim, Trials, expect, observe, require
from lemmacheck.impl.online import FirstSurvivor, OneMistakeLearner
from lemmacheck.impl.pac import Learner, few_sample_learner
from lemmacheck.impl.pac_equations import equation_learner
from lemmacheck.impl.protocol import tolerated_error
from lemmacheck.impl.universal import BLANK, Machine, padded_instance
from lemmacheck.properties.language import machines
from lemmacheck.properties.pac_cases import COPIER, SEEDS, Setting
from lemmacheck.properties.protocol_decider import (
    MISS,
    check_decision,
    decide,
    decision_trials,
    few_samples_for,
)
from lemmacheck.properties.uniform_protocol import (
    check_uniform_decision,
    exact_learner,
    uniform_decide,
)
from lemmacheck.spec import theorem as spec
from lemmacheck.spec.universal import accepts_within

_PROTOCOL = ["protocol.completeness", "protocol.perfect-soundness", "protocol.cost", "protocol.decider"]
_CLASS = ["cert.vc-dimension", "cert.enumerable", "cert.tree", "pac.few-samples", "pac.many-samples"]
_UNIVERSAL = ["verifier.universal", "universal.reduction"]
_HALF = Fraction(1, 2)

Learning = Callable[[Setting], tuple[Learner, int]]  # a learner for the setting, and its number of examples


def _reduced(rules: list[list[int]], x: list[int], steps: int) -> Setting:
    """The image in L* of the question whether the machine accepts x within so many steps."""
    setting = Setting({"kind": "universal", "rules": rules, "tape": [*x, *[BLANK] * (steps - len(x))]})
    expect("image in L*", got=padded_instance(Machine(rules), x, steps).z, expected=setting.z)
    expect("membership of the image", got=setting.member, expected=accepts_within(rules, x, steps))
    return setting


def _machine_cases(steps: int) -> dict[str, Any]:
    x = st.lists(st.integers(0, 1), min_size=1, max_size=min(steps, 3))
    return {"rules": st.just(COPIER) | machines(max_states=3), "x": x, "seed": SEEDS}


def _add_chain_on_universal(
    claim: Claim, steps: int, learning: Learning, draws: tuple[int, int, int]
) -> None:
    """From a machine and its input, through L*, the learner and Arthur, to the machine's answer."""
    scope = f"machines of ≤ 3 states with a clock of {steps} steps"
    run = check_decision if decide in claim.roles else check_uniform_decision
    # The copier accepts x if the clock leaves it a step to read the blank behind x.
    member, non_member = ({"rules": COPIER, "x": [1] * length} for length in (steps - 1, steps))

    @claim.search(
        _machine_cases(steps),
        scope=scope,
        draws=draws,
        examples=[it | {"seed": 0} for it in (member, non_member)],
    )
    def decides_like_the_machine(rules: list[list[int]], x: list[int], seed: int) -> None:
        setting = _reduced(rules, x, steps)
        learner, samples = learning(setting)
        observe(examples=samples)
        run(setting, learner, samples, np.random.default_rng(seed))

    @claim.statistical([member], scope=f"a machine that accepts on its last step of {steps}")
    def seldom_misses_a_member(rules: list[list[int]], x: list[int]) -> Trials:
        setting = _reduced(rules, x, steps)
        return decision_trials(setting, *learning(setting), run)


def _with_few_examples(setting: Setting) -> tuple[Learner, int]:
    return setting.few_sample_learner, few_samples_for(setting)


def _with_so_many(samples: int, setting: Setting, learner: Any) -> tuple[Learner, int]:
    require(samples >= few_samples_for(setting), "too few examples for the learner to owe anything")
    return partial(learner, setting.language, setting.code), samples


def _with_logarithmically_many(setting: Setting) -> tuple[Learner, int]:
    return _with_so_many(spec.logarithmic_samples(len(setting.z)), setting, few_sample_learner)


def _with_linearly_many(delta: Fraction, setting: Setting) -> tuple[Learner, int]:
    return _with_so_many(spec.linear_samples(delta, setting.p), setting, equation_learner)


def _from_online(setting: Setting) -> tuple[Learner, int]:
    fresh = partial(OneMistakeLearner, setting.language, setting.code)
    conversion = FirstSurvivor(fresh, 1, float(tolerated_error(setting.code)), float(MISS))
    return conversion, conversion.samples


pac = Claim(
    "theorem.pac",
    "The Cert_z of L* have VC dimension 1, and an m-sample learner for them decides every language of "
    "NTIME(p) with one-sided error, in 2^m runs",
    source="Thm 2, which is Thm 1 made formal",
    lemmas=[spec.decides_with_one_sided_error],
    roles=[decide],
    premise="a fast learner with few examples, at every n; the chain runs the slow one of Claim 6.2",
    rests_on=[*_CLASS, "cert.circuit", *_PROTOCOL, *_UNIVERSAL],
)
_add_chain_on_universal(pac, 3, _with_few_examples, (2, 25, 250))

rp_versus_np = Claim(
    "theorem.rp-versus-np",
    "A learner with log₂ n examples decides L* in at most n runs. So if RP ≠ NP, none takes polynomial time",
    source="Cor 8.1, which gives Cor 2.2",
    lemmas=[spec.logarithmic_samples, spec.decides_with_one_sided_error],
    roles=[decide],
    premise="RP ≠ NP",
    rests_on=["theorem.pac", "pac.erm-by-oracle"],
)
_add_chain_on_universal(rp_versus_np, 4, _with_logarithmically_many, (1, 15, 150))

eth = Claim(
    "theorem.eth",
    "A learner with δp examples decides 3-SAT on p variables in 2^(δp) runs. So under randomised ETH, for "
    "a small δ none takes time 2^(δp)",
    source="Cor 8.2, from Hypothesis 1",
    lemmas=[spec.linear_samples, spec.decides_with_one_sided_error],
    roles=[decide],
    premise="the randomised exponential time hypothesis",
    rests_on=["verifier.sat", *_CLASS, *_PROTOCOL, "pac.tradeoff"],
)


def _three_sat(clauses: int, planted: bool, seed: int) -> Setting:
    """A random formula on 12 variables. Past 70 clauses it has hardly a solution but the planted one."""
    rng = np.random.default_rng(seed)
    variables = rng.permuted(np.tile(np.arange(1, 13), (clauses, 1)), axis=1)[:, :3]
    literals = variables * rng.choice([-1, 1], (clauses, 3))
    if planted:
        literals[:, 0] = variables[:, 0] * rng.choice([-1, 1], 13)[variables[:, 0]]
    return Setting({"kind": "sat", "variables": 12, "clauses": literals.tolist()})


@eth.search(
    {"clauses": st.integers(20, 90), "planted": st.booleans(), "seed": SEEDS},
    scope="3-SAT with p = 12, δ = 1/2, the learner of `pac.tradeoff`",
    draws=(1, 15, 150),
    examples=[{"clauses": 90, "planted": planted, "seed": 0} for planted in (True, False)],
)
def decides_three_sat(clauses: int, planted: bool, seed: int) -> None:
    setting = _three_sat(clauses, planted, seed)
    check_decision(setting, *_with_linearly_many(_HALF, setting), np.random.default_rng(seed))


@eth.statistical(scope="a satisfiable formula with p = 12")
def seldom_misses_a_satisfiable_formula() -> Trials:
    setting = _three_sat(90, True, 0)
    return decision_trials(setting, *_with_linearly_many(_HALF, setting))


exponential = Claim(
    "theorem.exponential",
    "A learner with δp examples decides every language of NTIME(p) in 2^(δp) runs. So if one of those needs "
    "time 2^Ω(p), for a small δ no learner takes time 2^(δp)",
    source="Cor 8.3, as Remark 3.2 sketches",
    lemmas=[spec.linear_samples, spec.decides_with_one_sided_error],
    roles=[decide],
    premise="some language of NTIME(p) needs randomised time 2^Ω(p)",
    rests_on=["theorem.pac", "pac.tradeoff"],
)
_add_chain_on_universal(exponential, 10, partial(_with_linearly_many, Fraction(3, 5)), (1, 8, 80))

uniform = Claim(
    "theorem.uniform",
    "The UnifCert_z of L* have VC dimension ≤ n, and an m-sample learner for them, under the uniform "
    "distribution alone, decides every language of NTIME(p) with one-sided error, in 2^(m+1) runs",
    source="Thm 3",
    lemmas=[spec.decides_with_one_sided_error],
    roles=[uniform_decide],
    premise="a fast learner for the uniform distribution, at every n; the chain runs a slow one, ERM",
    rests_on=[
        *(
            f"uniform.{name}"
            for name in ("vc-dimension", "enumerable", "few-samples", "many-samples", "markov")
        ),
        *(f"uniform.{name}" for name in ("completeness", "perfect-soundness", "decider")),
        *_UNIVERSAL,
    ],
)
_add_chain_on_universal(uniform, 2, exact_learner, (1, 15, 150))

online = Claim(
    "theorem.online",
    "The Cert_z of L* have Littlestone dimension 1, and an online learner for them with M mistakes decides "
    "every language of NTIME(p) with one-sided error, through a PAC learner",
    source="Thm 4",
    lemmas=[spec.decides_with_one_sided_error],
    roles=[decide],
    premise="a fast learner with few mistakes, at every n; the chain runs the slow one of Claim 9.4",
    rests_on=[
        "cert.littlestone-dimension",
        "online.one-mistake",
        "online.many-mistakes",
        "online.to-pac",
        "theorem.pac",
    ],
)
_add_chain_on_universal(online, 2, _from_online, (1, 20, 200))
