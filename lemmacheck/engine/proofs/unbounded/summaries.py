"""All the paths through a piece of code that changes nothing, as one value that is made of terms."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.smt.terms import Formula, Term
from lemmacheck.engine.proofs.symbolic import heap
from lemmacheck.engine.proofs.symbolic.exits import RegionExit
from lemmacheck.engine.proofs.symbolic.merging import Variables, exits_of
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.unbounded import items
from lemmacheck.engine.proofs.unbounded.context import (
    Unproved,
    error_text,
    mode,
    obstacle,
    reading,
    the_logic,
)
from lemmacheck.engine.proofs.unbounded.layouts import (
    Constant,
    Either,
    Layout,
    NoLayout,
    Record,
    chosen,
    join,
)


class Summary(NamedTuple):
    layout: Layout
    terms: list[Term]
    is_defined: Formula  # where the code does not raise


def summary(
    run: Callable[[], Any],
    given: Formula = True,
    frame: Variables | None = None,
    *,
    layout: Layout | None = None,
    is_specification: bool = False,
) -> Summary | None:
    """What `run` gives wherever `given` holds, or None if it gives nothing.

    Code must be proved not to raise there, and may change nothing. A specification is only a way to write a
    formula down, so it is held to neither.
    """
    path = current.path
    path.is_abstract = True

    def run_where_given() -> Any:
        path.add_condition(given)
        return run()

    def summarise() -> Summary | None:
        logged, names, regions = len(path.trace), path.fresh_names, path.regions_entered
        with reading(is_specification=is_specification):
            outcomes = exits_of(run_where_given, frame)
            if not mode().is_specification:
                _require_safe(outcomes, regions)
            found = _merged(outcomes, layout)
        if found and not is_closed([*found.terms, path.smt.term(found.is_defined)], names):
            path.refuse(
                "a function with a loop needs a contract, to be called for each item or in an invariant"
            )
        del path.trace[logged:]
        path.fresh_names, path.regions_entered = names, regions
        return found

    return None if given is False else path.ask_once(summarise)


def _require_safe(outcomes: list[RegionExit], regions: int) -> None:
    path = current.path
    for outcome in outcomes:
        if outcome.error and obstacle(*outcome.conditions) is not None:
            path.end(Unproved(f"for some item it may raise {error_text(outcome.error)} ({path.here()})"))
        if has_changes(outcome):
            path.refuse("an object is changed once for each item; write a loop, with an invariant")
        lists = items.lists_in(outcome.result)
        if any(heap.birth_of(it) <= regions and id(it) not in path.frozen for it in lists):
            path.refuse("a list of any length is made of lists that have other names")


def has_changes(outcome: RegionExit) -> bool:
    changes = outcome.changes.values()
    return any(
        old.shape != new.shape or not heap.are_identical(old.items, new.items) for _, old, new in changes
    )


def _merged(outcomes: list[RegionExit], layout: Layout | None) -> Summary | None:
    path = current.path
    results = [it for it in outcomes if not it.error]
    if not results:
        if outcomes and mode().is_specification and outcomes[0].error and layout is None:
            mode().last_error = error_text(outcomes[0].error)
        return None
    try:
        layout = layout or reduce(join, (items.layout_of(it.result) for it in results))
        if not outlives_the_run(layout):
            raise NoLayout
        cases = [
            (path.smt.all(it.conditions[1:]), items.flattened_result(layout, it.result)) for it in results
        ]
    except NoLayout:
        path.refuse("an item of a list of any length is a number, text, None, or a tuple or list of such")
    fails = path.smt.any(path.smt.all(it.conditions[1:]) for it in outcomes if it.error)
    return Summary(layout, by_cases(cases), path.smt.not_(fails))


def by_cases(cases: Sequence[tuple[Formula, list[Term]]]) -> list[Term]:
    """The terms of the case whose condition holds. The last needs none."""
    terms = cases[-1][1]
    for condition, own in reversed(cases[:-1]):
        terms = [chosen(condition, this, that) for this, that in zip(own, terms, strict=True)]
    return terms


def outlives_the_run(layout: Layout | None) -> bool:
    """Whether it holds no object, which the next run would make anew."""
    if isinstance(layout, Constant):
        # A list tells one NaN from another by identity.
        return layout.value is None or (type(layout.value) is float and not math.isnan(layout.value))
    if isinstance(layout, Record | Either):
        return all(
            map(outlives_the_run, layout.fields if isinstance(layout, Record) else layout.alternatives)
        )
    return not isinstance(layout, items.SequenceOf) or outlives_the_run(layout.item)


def is_closed(terms: Iterable[Term], names: int) -> bool:
    """Whether the terms use only the first so many fresh variables, and so none of a loop cut since."""
    logic = the_logic()
    return all(logic.fresh_number(it) <= names for term in terms for it in logic.variables(term))


def condition(run: Callable[[], Formula], given: Formula = True, frame: Variables | None = None) -> Formula:
    """What `run` gives wherever `given` holds."""
    found = summary(lambda: boolean(run()), given, frame)
    return the_logic().formula(found.terms[0]) if found else True
