"""Proof obligations, and the message that shows a state which may break one."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

from lemmacheck.engine.proofs.refusals import SolverGaveUp
from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Formula
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import is_symbolic
from lemmacheck.engine.proofs.unbounded.context import Unproved, current_logic, find_obstacle
from lemmacheck.engine.proofs.unbounded.layouts import NOTHING, Either, Encoded, Product, SequenceOf
from lemmacheck.engine.proofs.unbounded.sequences.any_length import CODE_BOUNDS, AnyLength, decode, encode

_SMALL = 3
_MOST_ITEMS_SHOWN = 8
_LONGEST_TEXT = 80

Values: TypeAlias = Callable[[], Mapping[str, Any]]  # to show, by name: plain, symbolic or `Encoded`


def require(goal: Formula, complaint: str, values: Values, given: Sequence[Formula] = ()) -> None:
    """Proves the goal, or else ends the proof with the complaint."""
    path = current.path

    def prove() -> None:
        for part in current_logic().conjuncts(goal):
            if obstacle := describe_obstacle([*given, path.smt.not_(part)], values):
                path.end(Unproved(complaint + obstacle))

    path.ask_once(prove)


def describe_obstacle(formulas: Sequence[Formula], values: Values) -> str | None:
    """None if no values meet the formulas. Otherwise the end of a message, with small values that may."""
    if (obstacle := find_obstacle(*formulas)) is None:
        return None
    if isinstance(obstacle, SolverGaveUp):
        return f", or z3 could not prove otherwise ({obstacle})"
    if isinstance(smaller := find_obstacle(*formulas, _has_small_ints(formulas)), Model):
        obstacle = smaller
    shown = [f"{name}={text}" for name, value in values().items() if (text := _show(value, obstacle))]
    return f", as far as z3 can tell, with {', '.join(shown)}" if shown else ", as far as z3 can tell"


def _has_small_ints(formulas: Sequence[Formula]) -> Formula:
    logic = current_logic()
    whole = logic.smt.term(logic.and_(*current.path.conditions, *formulas))
    ints = (
        it for it in logic.subterms(whole) if logic.variables(it) == {it} and logic.sort_of(it) is logic.int
    )
    return logic.and_(*(logic.within(logic.number(-_SMALL), it, logic.number(_SMALL + 1)) for it in ints))


def _show(value: Any, model: Model) -> str:
    """Nothing for a function, or another object whose text would be no help."""
    if isinstance(value, AnyLength | Encoded):
        return _show_encoded(value if isinstance(value, Encoded) else encode(value), model)
    if is_symbolic(value):
        try:
            value = value.value_in(model)
        except NotImplementedError:
            return ""
    if isinstance(value, list | tuple):
        inside = ", ".join(_show(it, model) or "..." for it in value[:_LONGEST_TEXT])
        text = f"[{inside}]" if isinstance(value, list) else f"({inside})"
    elif isinstance(value, Fraction):
        text = str(value)
    else:
        text = repr(value) if value is None or isinstance(value, int | float | str | bytes) else ""
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."


def _show_encoded(value: Encoded, model: Model) -> str:
    logic, (layout, terms) = current_logic(), value
    if isinstance(layout, Either):
        return _show(next(it for tag, it in layout.cases(terms) if logic.smt.is_true(model, tag)), model)
    if isinstance(layout, Product):
        return _show(tuple(layout.split(terms)), model)
    if not isinstance(layout, SequenceOf):
        return "" if layout is NOTHING else _show(decode(value), model)
    count = int(logic.smt.numeral(model, logic.linearise(layout.count(terms))))
    items = [layout.at(terms, logic.number(at)) for at in range(min(count, _MOST_ITEMS_SHOWN))]
    first: Any = tuple(items) if layout.kind is tuple else items
    if bounds := CODE_BOUNDS.get(layout.kind):
        codes = [min(max(int(logic.smt.numeral(model, it.terms[0])), 0), bounds[1]) for it in items]
        first = "".join(map(chr, codes)) if layout.kind is str else bytes(codes)
    return _show(first, model) + (f" and {count - len(items):,} more" if count > len(items) > 0 else "")
