"""Summaries: all the paths through a piece of code that changes nothing, as one encoded value.

The body of a quantifier, a sum or a comprehension is summarised at a symbolic index. Such code must be proved
not to raise at any index. An invariant or a contract is summarised too, but it is only a way to write down a
formula, so it may raise, and is then false.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import RegionExit
from lemmacheck.engine.proofs.symbolic.merging import Variables, exits_of
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.unbounded.context import (
    Unproved,
    current_logic,
    error_text,
    find_obstacle,
    path_context,
)
from lemmacheck.engine.proofs.unbounded.layouts import (
    NOTHING,
    Encoded,
    by_cases,
    encode_formula,
    refusing_without_layout,
)
from lemmacheck.engine.proofs.unbounded.logic.quantifiers import for_all


class Summary(NamedTuple):
    value: Encoded  # its layout is `NOTHING` if no path gives a value
    is_defined: Formula  # where the code does not raise
    first_error: str


def summarise(
    run: Callable[[], Encoded],
    given: Formula = True,
    frame: Variables | None = None,
    *,
    is_specification: bool = False,
) -> Summary:
    """What `run` gives wherever `given` holds."""
    path, context = current.path, path_context()
    path.is_abstract = True

    def run_where_given() -> Encoded:
        path.add_condition(given)
        return run()

    def summarise_once() -> Summary:
        """It leaves the path as it was, since it is not run again when the path is replayed."""
        trace_length, fresh_names, regions = len(path.trace), path.fresh_names, path.regions_entered
        frozen, frozen_lists = dict(path.frozen), len(context.frozen_lists)
        flags = context.in_summary, context.in_specification
        context.in_summary, context.in_specification = True, is_specification or context.in_specification
        try:
            exits = exits_of(run_where_given, frame)
            if not context.in_specification:
                _require_harmless(exits)
        finally:
            context.in_summary, context.in_specification = flags
        summary = _merge(exits)
        if not is_closed([*summary.value.terms, path.smt.term(summary.is_defined)], fresh_names):
            path.refuse(
                "a function with a loop needs a contract, to be called for each item or in an invariant"
            )
        copied = [it for it in context.frozen_lists[frozen_lists:] if id(it) not in frozen]
        if summary.value.layout.holds_lists() and any(heap.birth_of(it) <= regions for it in copied):
            path.refuse("a list of any length is made of lists that have other names")
        del path.trace[trace_length:]
        path.fresh_names, path.regions_entered = fresh_names, regions
        path.frozen.clear()
        path.frozen.update(frozen)
        return summary

    return _merge([]) if given is False else path.ask_once(summarise_once)


def _require_harmless(exits: list[RegionExit]) -> None:
    path = current.path
    for each in exits:
        if each.error and find_obstacle(*each.conditions) is not None:
            path.end(Unproved(f"for some item it may raise {error_text(each.error)} ({path.here()})"))
        if has_changes(each):
            path.refuse("an object is changed once for each item; write a loop, with an invariant")


def has_changes(ending: RegionExit) -> bool:
    changes = ending.changes.values()
    return any(
        old.shape != new.shape or not heap.are_identical(old.items, new.items) for _, old, new in changes
    )


def _merge(exits: list[RegionExit]) -> Summary:
    smt = current.path.smt
    conditions = [smt.all(it.conditions[1:]) for it in exits]  # the first of each is `given`
    results = [
        (condition, it.result) for condition, it in zip(conditions, exits, strict=True) if not it.error
    ]
    errors = [(condition, it.error) for condition, it in zip(conditions, exits, strict=True) if it.error]
    is_defined = smt.not_(smt.any(condition for condition, _ in errors))
    with refusing_without_layout("the items of a list of any length are of too many types"):
        return Summary(by_cases(results), is_defined, error_text(errors[0][1]) if errors else "")


def is_closed(terms: Iterable[Term], fresh_names: int) -> bool:
    """Whether the terms use only the first so many fresh variables, and so none of a loop cut since."""
    logic = current_logic()
    return all(logic.fresh_number(it) <= fresh_names for term in terms for it in logic.variables(term))


def summarise_condition(run: Callable[[], Formula], given: Formula = True) -> Formula:
    value = summarise(lambda: encode_formula(run()), given).value
    return value.layout is NOTHING or current_logic().formula(value.terms[0])


def at_every_index(count: Term, test: Callable[[Term], Formula]) -> Formula:
    """Whether the test, which may run code, holds at every index below the count."""
    logic = current_logic()
    index = current.path.fresh(logic.int)
    body = summarise_condition(lambda: test(index), logic.in_range(index, count))
    return for_all(logic, index, logic.zero, count, body)


def at_some_index(count: Term, test: Callable[[Term], Formula]) -> Formula:
    not_ = current.path.smt.not_
    return not_(at_every_index(count, lambda index: not_(test(index))))
