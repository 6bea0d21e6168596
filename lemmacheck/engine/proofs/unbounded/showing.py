"""Values in one of z3's models, for the message of a proof that failed."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from lemmacheck.engine.proofs.smt.solver import Model
from lemmacheck.engine.proofs.smt.terms import Term
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.values import is_symbolic
from lemmacheck.engine.proofs.unbounded.context import the_logic
from lemmacheck.engine.proofs.unbounded.items import Items, SequenceOf
from lemmacheck.engine.proofs.unbounded.layouts import Either, Layout, Record, split
from lemmacheck.engine.proofs.unbounded.sequences import CODES, AnyLength

_MOST_ITEMS = 8
_LONGEST_TEXT = 80


class _Text(str):
    """Shown as it is, without quotes."""

    __slots__ = ()
    __repr__ = str.__str__


def in_model(layout: Layout, terms: Sequence[Term], model: Model, most: int = _MOST_ITEMS) -> Any:
    """The plain value. Of a sequence with more than `most` items, only a text that begins to show it."""
    logic, smt = the_logic(), current.path.smt
    if isinstance(layout, Either):
        tag, parts = int(smt.numeral(model, terms[0])), list(split(layout.alternatives, terms[1:]))
        tag = tag if 0 <= tag < len(parts) else -1
        return in_model(layout.alternatives[tag], parts[tag], model)
    if isinstance(layout, Record):
        fields = zip(layout.fields, split(layout.fields, terms), strict=True)
        return tuple(in_model(field, own, model) for field, own in fields)
    if not isinstance(layout, SequenceOf):
        value = layout.rebuild(terms)
        return value.value_in(model) if is_symbolic(value) else value
    count, values = int(smt.numeral(model, terms[0])) if layout.item else 0, []
    for place in range(min(count, most)):
        assert layout.item
        values.append(in_model(layout.item, [logic.item(it, logic.number(place)) for it in terms[1:]], model))
    if bounds := CODES.get(layout.kind):
        values = [it if bounds[0] <= it <= bounds[1] else 0 for it in values]
    value = (
        "".join(map(chr, values))
        if layout.kind is str
        else values
        if layout.kind is Items
        else layout.kind(values)
    )
    return value if count <= most else _Text(f"{value!r} and {count - most:,} more")


def shown(value: Any, model: Model) -> str:
    """Nothing for a function, or another object whose text would be no help."""
    if isinstance(value, AnyLength):
        items = value.items
        value = in_model(SequenceOf(value.kind, items.layout), [items.count, *items.arrays], model)
    elif is_symbolic(value):
        try:
            value = value.value_in(model)
        except NotImplementedError:
            return ""
    if isinstance(value, list | tuple):
        inside = ", ".join(shown(it, model) or "..." for it in value[:_LONGEST_TEXT])
        text = f"[{inside}]" if isinstance(value, list) else f"({inside})"
    elif isinstance(value, Fraction):
        text = str(value)
    else:
        text = repr(value) if value is None or isinstance(value, int | float | str | bytes) else ""
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
