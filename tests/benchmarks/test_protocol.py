import numpy as np
import pytest


def write_formula(path, variables, clauses_a_variable, seed):
    """Random 3-SAT: satisfiable at 3.5 clauses a variable, and not at 7."""
    rng = np.random.default_rng(seed)
    count = round(clauses_a_variable * variables)
    clauses = ((rng.choice(variables, 3, replace=False) + 1) * rng.choice([-1, 1], 3) for _ in range(count))
    path.write_text(f"p cnf {variables} {count}\n" + "".join(f"{a} {b} {c} 0\n" for a, b, c in clauses))
    return path


@pytest.mark.parametrize(("variables", "density"), [(20, 3.5), (20, 7), (28, 7)])
def test_decide(timed, lemmacheck, tmp_path, variables, density):
    path = write_formula(tmp_path / "fresh.cnf", variables, density, 7001)
    answer = timed(
        f"`decide`, a {'member' if density < 4 else 'non-member'} on {variables} variables",
        lambda: lemmacheck("decide", path, "--json"),
        rounds=1,
        warm_up=variables == 20,
        remark=lambda it: f"{it['proofs_tried']} proofs, {it['learner_verifier_calls']:,} verifier calls",
    )
    assert answer["accepted"] == (density < 4)


@pytest.mark.parametrize("variables", [20, 100])
def test_tradeoff(timed, lemmacheck, tmp_path, variables):
    path = write_formula(tmp_path / "fresh.cnf", variables, 3.5, 7002)
    answer = timed(
        f"`tradeoff`, {variables} variables",
        lambda: lemmacheck("tradeoff", path, "--json"),
        rounds=1,
        warm_up=False,
        remark=lambda it: (
            f"{len(it['points'])} sizes of {it['trials']} trials, {len(it['left_out'])} left out"
        ),
    )
    assert answer["points"][0]["verifier_calls"] > answer["points"][-1]["verifier_calls"] == 0
