import numpy as np
import pytest

from lemmacheck.errors import InputError
from lemmacheck.impl.lex import first_certificate
from lemmacheck.impl.pac.tradeoff import Experiment
from lemmacheck.impl.verifier.sat import Formula, sat_instance
from lemmacheck.theory.plots.saving import save
from lemmacheck.theory.plots.tradeoff import tradeoff_figure
from lemmacheck.theory.readers.dimacs import read_instance


def measured(instance, trials=5, limit=60):
    experiment = Experiment(instance, trials)
    experiment.require_within(limit)
    certificate = first_certificate(instance.language, instance.z)
    return experiment, experiment.measure(certificate, np.random.default_rng(0), limit, lambda *_: None)


def test_the_curve_falls_from_a_full_search_to_none(lemmacheck, root, tmp_path):
    answer = lemmacheck("tradeoff", root / "examples" / "rota.cnf", "--json", "--plot", "curve.png")
    calls = {point["samples"]: point["verifier_calls"] for point in answer["points"]}
    first, *_, last = answer["points"]
    assert answer["paper"]["few_samples"]["most_verifier_calls"] == int("100010001010001", 2) + 1
    assert 2**15 > calls[2] > 8 * calls[8] > 64 * calls[14] > 0
    assert (last["verifier_calls"], last["success_rate"]) == (0, 1)
    assert 0.25 < first["success_rate"] < 0.75
    assert answer["paper"]["many_samples"]["success_rate"] == 1
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_large_formula_gives_the_tail_of_its_curve(data):
    _, curve = measured(read_instance(data / "cnf" / "uf50-01.cnf", None), limit=1)
    assert curve.left_out[0] == 1
    assert curve.left_out[-1] < curve.points[0].samples < 50
    assert curve.points[0].verifier_calls > 1000
    assert list(curve.paper) == ["many_samples"]


@pytest.mark.parametrize("formula", [Formula(0, []), Formula(1, [[1], [-1]]), Formula(3, [[-2]])])
def test_a_constant_concept_has_a_flat_curve_that_can_be_drawn(formula, tmp_path):
    experiment, curve = measured(sat_instance(formula))
    assert {(point.verifier_calls, point.success_rate) for point in curve.points} == {(0, 1)}
    save(tradeoff_figure("$odd$ name.cnf", experiment, curve), tmp_path / "flat.svg")
    assert "<svg" in (tmp_path / "flat.svg").read_text()


def test_the_table_says_when_there_is_nothing_to_trade(lemmacheck, root):
    shown = lemmacheck("tradeoff", root / "examples" / "petersen.col", "--colours", 2, "--trials", 2).stdout
    assert "Cor 6.8" in shown
    assert "is not a member" in shown


@pytest.mark.parametrize(
    ("formula", "trials", "cause"),
    [
        (Formula(257, []), 1, "257 bits; the limit is 256"),
        (Formula(20, [[1, 2, 3]] * 40_000), 1, "a sample would hold"),
        (Formula(100, [[1, 2, 3]] * 430), 10_000, "10,000 trials read .* minutes"),
    ],
)
def test_too_much_work_is_refused(formula, trials, cause):
    with pytest.raises(InputError, match=cause):
        measured(sat_instance(formula), trials)


def test_a_bad_plot_name_is_refused_before_the_work(lemmacheck):
    assert ".png" in lemmacheck("tradeoff", "missing.cnf", "--plot", "curve.txt", status=2).stderr
