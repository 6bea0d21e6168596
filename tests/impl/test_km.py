"""The Kushilevitz–Mansour learner, beyond what its claims establish."""

import itertools
import json
import os
import subprocess
import sys
import threading
from fractions import Fraction
from functools import partial

import numba
import numpy as np
import pytest

from lemmacheck import InputError
from lemmacheck.impl import km
from lemmacheck.impl.bits import to_rows
from lemmacheck.impl.kernels.km_lanes import LANES, spread, store
from lemmacheck.impl.kernels.km_threefry import threefry
from lemmacheck.impl.km import limits as km_limits
from lemmacheck.impl.km.diagrams import diagram_of
from lemmacheck.impl.km.estimates import Samples
from lemmacheck.impl.targets import Expansion, Tree
from lemmacheck.properties.km.generator import PUBLISHED_VECTORS
from lemmacheck.theory.readers.functions import read_function

CHOICE = [3, [0, 0, 1], [5, 1, 0]]
CHOICE_SPECTRUM = {(0,): 0.5, (0, 3): 0.5, (5,): -0.5, (3, 5): 0.5}


def rng():
    return np.random.default_rng(0)


def named(learned):
    return {tuple(sorted(s)): value for s, value in learned.hypothesis.coefficients.items()}


def in_a_fresh_process(script, **environment):
    prelude = (
        "import json, numpy as np\nfrom lemmacheck.impl import km, targets\nrng = np.random.default_rng(0)\n"
    )
    command = [sys.executable, "-c", prelude + script]
    return json.loads(subprocess.check_output(command, env=os.environ | environment))


def test_the_compiled_generator_gives_the_published_vectors():
    @numba.njit
    def generate(given, words):
        first, second = threefry((given[2], given[3]), spread(given[0]), spread(given[1]))
        store(words, 0, first)
        store(words, LANES, second)

    for vector in PUBLISHED_VECTORS:
        words = np.zeros((2, LANES), np.uint64)
        generate(np.array(vector, np.uint64), words)
        assert words.T.tolist() == [vector[4:]] * LANES


def test_the_full_m_of_a_tree_with_four_leaves_fits_in_300_mb():
    samples, queries, sets, kilobytes = in_a_fresh_process(
        f"learned = km.learn(targets.Tree.from_nested(16, {CHOICE}), 16, 4, 0.25, 0.01, rng, jobs=2)\n"
        "peak = int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])\n"
        "sets = sorted(map(sorted, learned.hypothesis.coefficients))\n"
        "print(json.dumps([learned.samples, learned.queries, sets, peak]))"
    )
    assert (samples, queries) == (646_897_372, 35 * 646_897_372)
    assert sets == sorted(map(list, CHOICE_SPECTRUM))
    assert kilobytes < 300_000


def test_a_cpu_without_wide_vectors_gives_the_same_result(tmp_path):
    script = (
        f"tree = targets.Tree.from_nested(6, {CHOICE})\n"
        "runs = [km.learn(f, 6, 2, 0.9, 0.1, rng) for f in (tree, tree.__call__)]\n"
        "print(json.dumps([list(run.hypothesis.coefficients.values()) for run in runs]))"
    )
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert in_a_fresh_process(script, **plain) == in_a_fresh_process(script)


def test_the_result_is_the_same_on_any_number_of_threads():
    tree = Tree.from_nested(8, CHOICE)
    first, *others = (named(km.learn(tree, 8, 2, 0.3, 0.01, rng(), jobs=jobs)) for jobs in (1, 2, 3, 7))
    assert first == pytest.approx(CHOICE_SPECTRUM, abs=0.01)
    assert others == [first] * 3


def test_it_learns_a_parity_of_a_tree_on_300_inputs():
    learned = km.learn(Tree.from_nested(300, [299, [64, 0, 1], [64, 1, 0]]), 300, 1, 0.5, 0.01, rng())
    assert named(learned) == {(64, 299): 1}
    assert learned.queries == learned.samples * 603


def test_a_python_function_is_called_from_one_thread_and_may_keep_or_change_its_points():
    threads, batches = set(), []

    def f(points):
        threads.add(threading.current_thread())
        batches.append(points)
        answers = (points[:, 1] == points[:, 2]).tolist()
        points[:] = 7
        return answers

    assert named(km.learn(f, 3, 1, 0.5, 0.01, rng(), jobs=4)) == {(1, 2): -1}
    assert threads == {threading.current_thread()}
    assert all((batch == 7).all() for batch in batches)


@pytest.mark.parametrize("answers", [None, "01", [[0], [0, 1]], [0, None], ["0", "1"]])
def test_rubbish_from_a_python_function_is_named(answers):
    with pytest.raises(InputError, match="the function gave"):
        km.run(lambda points: answers, Samples.drawn(1, 2, rng()), Fraction(1))


@pytest.mark.parametrize("epsilon", [0.015, 1e-80])
def test_work_of_days_is_refused_with_an_estimate(epsilon):
    with pytest.raises(InputError, match=r"queries\. That takes an estimated \S+ (hours|days|years)"):
        km.learn(Tree.from_nested(16, CHOICE), 16, 4, epsilon, 0.01, rng())


def test_a_slow_function_is_refused_once_its_pace_shows(monkeypatch):
    asked = []
    monkeypatch.setattr(
        km_limits, "PaceMonitor", partial(km_limits.PaceMonitor, clock=lambda: 0.01 * sum(asked))
    )

    def hundred_points_a_second(points):
        asked.append(len(points))
        return points[:, 0]

    with pytest.raises(InputError, match=r"an estimated 3 days"):
        km.learn(hundred_points_a_second, 8, 1, 0.25, 0.25, rng())
    assert sum(asked) <= 2 * km.sample_size(8, 1, 0.25, 0.25)


def test_progress_rises_to_one():
    shares = []
    km.learn(
        Tree.from_nested(6, CHOICE), 6, 2, 0.5, 0.1, rng(), progress=lambda share, _: shares.append(share)
    )
    assert all(a < b for a, b in itertools.pairwise(shares))
    assert len(shares) >= 8
    assert shares[-1] == 1


def test_a_tree_may_be_thousands_of_levels_deep():
    node = 1
    for column in range(5000):
        node = [column, 0, node]
    points = np.ones((3, 5000), np.uint8)
    points[1, 0] = points[2, 4999] = 0
    tree = Tree.from_nested(5000, node)
    assert (tree.leaves, tree(points).tolist()) == (5001, [1, 0, 0])


def test_an_expansion_is_exact_across_batches_and_on_no_points():
    cube = to_rows(range(2**17), 17)
    # Where the large terms cancel, the tiny one decides.
    h = Expansion({frozenset({0}): 1.0, frozenset({16}): 1e-30, frozenset({1}): 1.0})
    assert np.array_equal(h(cube), cube[:, [0, 1, 16]].sum(axis=1) >= 2)
    assert h(cube[:0]).shape == (0,)


def test_public_functions_compile_and_give_their_largest_coefficient(data):
    rows = [row for row in data.answers("functions") if float(Fraction(row["largest_coefficient"])) >= 0.25]
    assert len(rows) >= 10
    for row in rows:
        f, largest = (
            read_function(row["path"], int(row["output"])),
            float(Fraction(row["largest_coefficient"])),
        )
        assert diagram_of(f)
        learned = km.run(f, Samples.drawn(f.inputs, 200_000, rng()), Fraction(largest))
        assert max(map(abs, named(learned).values())) == pytest.approx(largest, abs=0.015)
