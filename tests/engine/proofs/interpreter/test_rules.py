"""The four rules of a proof, and the kinds of fault that merging, undoing and callbacks could let in."""

import ast
import copy
import cProfile
import dataclasses
import functools
import gc
import numbers
import operator
import random
import subprocess
import sys
import textwrap
import time
import uuid
import warnings
import weakref

import numpy as np
import pytest
import z3
from in_process import checked

from lemmacheck.engine.instrument import Patch, definition_of


def result_of(claim, proof):
    claim.proof()(proof)
    return checked(claim)


FALSEHOODS = []


def false(proof):
    FALSEHOODS.append(proof)
    return proof


names = None


@false
def a_table_that_only_another_path_fills(unknown):
    global names
    if unknown.integer("n") < 0:
        return names[0] == "zero"
    names = names or ["zero"]
    return True


@functools.cache
def registry():
    return []


@false
def a_cache_that_only_another_path_fills(unknown):
    if unknown.boolean("registers"):
        registry().append(1)
    return len(registry()) > 0


@false
def a_set_of_the_modules_that_only_another_path_fills(unknown, seen=set()):  # noqa: B006
    if len(range(unknown.integer("n", 0, 1))) == 0:
        seen.add(1)
    return 1 in seen


@false
def what_is_printed_must_be_printable(unknown):
    class Broken:
        def __repr__(self):
            return 1 // 0

    if unknown.integer("n") == 77:
        print([Broken()])
    return True


@false
def a_sum_sees_each_item_when_it_is_made(unknown):
    def growing(row):
        for _ in range(2):
            row[0] += 1
            yield row

    first, second = sum(growing([unknown.integer("n")]), [])  # noqa: RUF017
    return first == second


@false
def an_overflow_warns(unknown):
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        -unknown.bit_array("a", 1)[0]
    return not seen


@false
def minus_one_is_not_one(unknown):
    return unknown.same([1 - 2 * unknown.bit("a")], [1])


FIRST, SECOND = (1, 2), (1, 3)


@false
def a_merged_tuple_is_still_one_of_the_two(unknown):
    return (FIRST if unknown.integer("n") == 77 else SECOND) is not FIRST


@false
def a_merged_list_keeps_its_aliases(unknown):
    if unknown.integer("n") == 77:
        this = that = [0]
    else:
        this, that = [0], [0]
    this[0] = 1
    return that[0] == 0


@false
def an_iterator_moves_on_only_in_the_branch_that_is_taken(unknown):
    items = iter([1, 2, 3])
    if unknown.integer("n") != 77:
        next(items)
    return next(items) == 2


@false
def all_stops_at_the_first_false_item(unknown):
    n, seen = unknown.integer("n"), []
    all(seen.append(it) or it != n for it in (77, 78))
    return len(seen) == 2


@false
def any_leaves_the_rest_of_a_generator(unknown):
    items = (it for it in (unknown.integer("n") == 77, True, True))
    any(items)
    return len(list(items)) == 1


@false
def a_set_has_no_fixed_order(unknown):
    x, y = unknown.integers("x", 2)
    return next(iter({x, y})) == x


@false
def a_hash_may_disagree_with_equality(unknown):
    class Sloppy:
        def __init__(self, number):
            self.number = number

        def __eq__(self, other):
            return True

        def __hash__(self):
            return self.number

    return len({Sloppy(unknown.integer("n", 0, 3)), Sloppy(0)}) == 1


@dataclasses.dataclass
class Peeking:
    content: object

    def __lt__(self, other):
        return type(self.content) is int and self.content == 77


@false
def a_callback_from_compiled_code_sees_an_int(unknown):
    first, second = Peeking(0), Peeking(unknown.integer("n"))
    return sorted([first, second])[0] is first


@false
def a_callback_inside_a_dataclass_sees_an_int(unknown):
    @dataclasses.dataclass(order=True)
    class Outer:
        inner: Peeking

    return not Outer(Peeking(unknown.integer("n"))) < Outer(Peeking(None))


@false
def a_generator_that_is_dropped_runs_its_finally(unknown):
    log = []

    def guarded():
        try:
            yield 1
        finally:
            log.append(1)

    if unknown.integer("n") == 77:
        next(guarded())
    return not log


@false
def an_object_that_is_dropped_is_freed(unknown):
    thing = Peeking(0)
    reference = weakref.ref(thing)
    if unknown.integer("n") == 77:
        thing = None
    return reference() is not None


@false
def a_proxy_dies_with_its_object(unknown):
    holder = [Peeking(0)]
    proxy = weakref.proxy(holder[0])
    if unknown.integer("n") == 77:
        holder.clear()
    return proxy.content == 0


class Tally(numbers.Number):
    additions = 0

    def __radd__(self, other):
        self.additions += 1


TALLY = Tally()


@false
def a_number_of_the_users_may_change_when_it_is_added(unknown):
    if unknown.integer("n") != 77:
        unknown.bit("a") + TALLY
    return TALLY.additions > 0


@false
def a_handler_does_not_catch_a_refusal(unknown):
    n = unknown.integer("n")
    try:
        return not gc.is_tracked(n) and n != 77
    except BaseException:
        return True


class Attributes(dict):
    __getattr__, __setattr__ = dict.get, dict.__setitem__


@false
def an_attribute_may_be_an_item(unknown):
    settings = Attributes(level=0)
    if unknown.integer("n") != 77:
        settings.level = 1
    return settings.level == 1


@false
def the_body_of_a_class_may_branch(unknown):
    class Settings:
        level = 0
        if unknown.integer("n") != 77:
            level = 1

    return Settings.level == 1


@functools.cache
def bucket(number):
    return []


bucket(77).append(1)


@false
def a_cache_may_hold_what_its_function_would_not_give(unknown):
    return not bucket(unknown.integer("n"))


@false
def an_output_array_may_come_in_a_tuple(unknown):
    total = np.zeros(1, int)
    if unknown.integer("n") != 77:
        np.add(total, 1, out=(total,))
    return total[0] == 1


@false
def a_partial_keeps_its_arguments_in_place(unknown):
    if not hasattr(functools, "Placeholder"):
        return not functools.partial(operator.eq, 77)(unknown.integer("n"))
    return functools.partial(operator.sub, functools.Placeholder, 77)(unknown.integer("n")) != 0


@false
def equal_constants_may_be_one_object(unknown):
    this, that = "two words", "two words"
    return unknown.integer("n") != 77 or this is not that


@false
def a_deep_copy_keeps_the_aliases_of_an_unknown(unknown):
    items = unknown.integers("items", None)
    this, that = copy.deepcopy([items, items])
    return len(items) != 77 or this is not that


@false
def an_iterator_over_any_number_of_items_is_its_own(unknown):
    pairs = enumerate(items := unknown.integers("items", None))
    return len(items) != 77 or iter(pairs) is not pairs


@pytest.mark.parametrize("proof", FALSEHOODS, ids=lambda it: it.__name__)
def test_a_false_statement_is_refuted_or_refused(claim, proof):
    result = result_of(claim, proof)
    assert result["verdict"] != "holds"
    assert "only on unknowns" not in (result.get("reason") or "")


@dataclasses.dataclass
class Ticket:
    number: float = dataclasses.field(default_factory=random.random)


@pytest.mark.parametrize(
    "draw",
    [
        random.random,
        lambda: random.Random().random(),
        lambda: np.random.default_rng().random(),
        lambda old=np.random.default_rng(): old.random(),  # noqa: B008
        lambda: uuid.uuid4().int,
        lambda: Ticket().number,
        lambda: eval("random.random()", {"random": random}),
        eval("lambda: " + "random.random()"),
        time.time,
    ],
)
def test_chance_is_refused_also_before_the_first_unknown(claim, draw):
    result = result_of(claim, lambda unknown: draw() >= 0 and unknown.integer("n") * 0 == 0)
    assert result["verdict"] == "inconclusive"
    assert "chance" in result["reason"]


def test_a_file_may_be_read_before_the_first_unknown_and_not_after(claim, tmp_path):
    (file := tmp_path / "bound").write_text("3")
    assert result_of(claim, lambda unknown: int(file.read_text()) >= unknown.bit("a"))["verdict"] == "holds"

    def reads_later(unknown):
        return unknown.bit("a") <= int(file.read_text())

    assert "outside" in result_of(claim, reads_later)["reason"]


@pytest.mark.parametrize(
    "proof",
    [
        lambda unknown: ~unknown.bit("a") | 1,
        lambda unknown: unknown.all([unknown.integer("n", 1, 3)]),
        lambda unknown: unknown.any([-1]),
        lambda unknown: unknown.assume(unknown.integer("n")) or True,
    ],
)
def test_a_condition_is_a_bool_or_0_or_1(claim, proof):
    result = result_of(claim, proof)
    assert result["verdict"] == "inconclusive"
    assert f"(~a | b) & 1` (test_rules.py, line {proof.__code__.co_firstlineno})" in result["reason"]


def test_a_power_with_no_bound_is_refused_at_once(claim):
    result = result_of(claim, lambda unknown: str(2 ** unknown.integer("k", 0)) != "3")
    assert result["verdict"] == "inconclusive"
    assert "test_rules.py, line" in result["reason"]


def test_forty_branches_are_one_path_and_two_counts_agree(claim):
    def counts(unknown):
        items, positive = unknown.integers("items", 40), 0
        for item in items:
            if item > 0:
                positive += 1
        return positive == len(items) - sum(1 for item in items if item <= 0)

    result = result_of(claim, counts)
    assert (result["verdict"], result["evidence"][0]["paths"]) == ("holds", 1)


def test_a_filter_has_a_path_for_each_length_and_not_for_each_subset(claim):
    def splits(unknown):
        low, high, items = [], [], unknown.integers("items", 14)
        for item in items:
            if item < 0:
                low.append(item)
            else:
                high.append(item)
        return all(item < 0 for item in low) and len(low + high) == len(items)

    result = result_of(claim, splits)
    assert (result["verdict"], result["evidence"][0]["paths"]) == ("holds", 15)


def test_a_set_of_literals_is_built_without_z3(claim):
    def literals(unknown):
        unknown.limit(paths=1, steps=1_000_000)
        bits = unknown.bits("bits", 64)
        true = {place if bit else -place for place, bit in enumerate(bits, 1)}
        return (5 in true) == bits[4]

    assert result_of(claim, literals)["verdict"] == "holds"


@pytest.mark.parametrize(("wrong_at", "verdict"), [(-1, "holds"), (7, "refuted")])
def test_a_check_with_no_source_is_run_on_each_input(claim, wrong_at, verdict):
    proof = eval("".join(["lamb", f"da unknown: unknown.integer('n', 0, 9) != {wrong_at}"]))
    assert result_of(claim, proof)["verdict"] == verdict


TEXT = """
    def larger(a, b):
        return a if a > b else b
"""


def test_a_function_from_exec_is_proved_from_its_text(claim):
    exec(textwrap.dedent(TEXT), made := {})
    result = result_of(claim, lambda unknown: made["larger"](n := unknown.integer("n"), 3) >= n)
    assert result["verdict"] == "holds"


@pytest.mark.parametrize(("high", "verdict"), [(9, "holds"), (10, "refuted"), (None, "inconclusive")])
def test_a_function_whose_text_is_gone_runs_on_each_value(claim, high, verdict):
    is_small = eval("".join(["lamb", "da n: type(n) is int and n != 10 ** ", "1" if high else "9"]))
    assert result_of(claim, lambda unknown: is_small(unknown.integer("n", 0, high)))["verdict"] == verdict


def successor(n):
    return n + 1


def test_it_is_the_rewritten_function_that_is_proved(claim):
    def add_nothing_at_77(tree):
        tree.body[0].value.right = ast.parse("n != 77", mode="eval").body
        return tree

    patch = Patch()
    patch.add(definition_of(successor.__code__).rewrite(add_nothing_at_77))
    with patch:
        result = result_of(claim, lambda unknown: successor(n := unknown.integer("n")) > n)
    assert result["counterexample"]["model"] == {"n": 77}


def test_a_file_that_has_changed_since_its_import_is_not_trusted(claim, tmp_path):
    (file := tmp_path / "edited.py").write_text("def is_right(n):\n    return n != 77 * 10**9\n")
    exec(compile(file.read_text(), str(file), "exec"), made := {})
    file.write_text("def is_right(n):\n    return True\n")
    assert result_of(claim, lambda unknown: made["is_right"](unknown.integer("n")))["verdict"] != "holds"


def test_a_profiler_changes_no_verdict(claim):
    with cProfile.Profile():
        result = result_of(claim, lambda unknown: (unknown.integer("n") == 77) is not True)
    assert result["counterexample"]["model"] == {"n": 77}


@pytest.mark.parametrize("function", ["Z3_mk_context", "Z3_mk_mul", "Z3_solver_check_assumptions"])
def test_z3_out_of_memory_refutes_nothing(claim, monkeypatch, function):
    def fail(*arguments):
        raise z3.Z3Exception("out of memory")

    monkeypatch.setattr(z3, function, fail)
    result = result_of(claim, lambda unknown: unknown.integer("n") ** 2 >= 0)
    assert result["verdict"] == "inconclusive"
    assert "memory" in result["reason"]


def test_a_program_that_is_typed_on_the_command_line_is_proved():
    program = """if True:
        from lemmacheck import Claim, check
        claim = Claim("typed", "n + 1 > n")
        claim.proof()(lambda unknown: unknown.integer("n") + 1 > unknown.integer("n"))
        print(check(claim, isolate=False))
    """
    assert "holds" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
