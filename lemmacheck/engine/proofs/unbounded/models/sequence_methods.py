"""Models of the methods of sequences of any length, and of plain sequences that meet an int of any size.

To add a method, write its model under `@any_length_method`. It gets an `AnyLength` and the call's arguments.
"""

import copy
import inspect
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric.arithmetic import boolean, truth
from lemmacheck.engine.proofs.symbolic.path import current
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import is_symbolic, kind_of
from lemmacheck.engine.proofs.text.strings import unmodelled_message
from lemmacheck.engine.proofs.unbounded.context import (
    current_logic,
    is_for_all_sizes,
    is_impossible,
    path_context,
)
from lemmacheck.engine.proofs.unbounded.induction.loop_state import restart_with_any_length
from lemmacheck.engine.proofs.unbounded.ints import int_term, int_value, require_machine_word, stays_symbolic
from lemmacheck.engine.proofs.unbounded.layouts import NOTHING, SequenceOf, holds, scalar
from lemmacheck.engine.proofs.unbounded.logic.quantifiers import for_all
from lemmacheck.engine.proofs.unbounded.logic.sums import count_where
from lemmacheck.engine.proofs.unbounded.models.reductions import collect_items
from lemmacheck.engine.proofs.unbounded.sequences import itemwise
from lemmacheck.engine.proofs.unbounded.sequences.any_length import (
    CODE_BOUNDS,
    SEQUENCES,
    AnyLength,
    AnyList,
    as_any_length,
    new_sequence,
)
from lemmacheck.engine.proofs.unbounded.sequences.items import Items
from lemmacheck.engine.proofs.unbounded.sequences.itemwise import Indexed
from lemmacheck.engine.proofs.unbounded.sequences.iterables import is_unbounded
from lemmacheck.engine.proofs.unbounded.summaries import at_every_index, summarise_condition


def any_length_method(*methods: Any) -> Callable[[Callable[..., Any]], None]:
    """Registers a model for an `AnyLength`. A call with arguments that the model does not take is refused."""

    def register(model: Callable[..., Any]) -> None:
        @models_each(*methods, first=True)
        def if_of_any_length(method: Any, sequence: Any, /, *arguments: Any, **keywords: Any) -> Any:
            if not isinstance(sequence, AnyLength) or sequence.kind is not method.__objclass__:
                return NO_MODEL
            try:
                inspect.signature(model).bind(sequence, *arguments, **keywords)
            except TypeError:
                sequence.refuse(f"{method.__name__} with these arguments")
            return model(sequence, *arguments, **keywords)

    return register


@any_length_method(list.extend)
def _extend(values: AnyList, more: Any, /) -> None:
    values += more


@any_length_method(list.insert)
def _insert(values: AnyList, index: Any, value: Any, /) -> None:
    place = values.bound_term(index)
    require_machine_word(int_term(index))
    values.splice(place, place, [value])


@any_length_method(list.pop)
def _pop(values: AnyList, index: Any = -1, /) -> Any:
    try:
        value = values.at(values.index_term(index))
    except IndexError:
        require_machine_word(int_term(index))
        raise
    del values[index]
    return value


@any_length_method(list.clear)
def _clear(values: AnyList, /) -> None:
    del values[:]


@any_length_method(list.copy)
def _copy(values: AnyList, /) -> Any:
    return values[:]


@any_length_method(list.reverse)
def _reverse(values: AnyList, /) -> None:
    values.become(values[::-1].items)


@any_length_method(list.sort)
def _sort(values: AnyList, /) -> None:
    values.become(operations.call(sorted, values).items)


@any_length_method(list.count, tuple.count, str.count, bytes.count)
def _count(sequence: AnyLength, item: Any, /) -> Any:
    logic, (length, at) = current_logic(), sequence.indexed()
    if sequence.kind in CODE_BOUNDS:
        if (part := sequence.part_to_find(item)).length is not logic.one:
            sequence.refuse("count, but of one item,")
        item = part.at(logic.zero)
    index = current.path.fresh(logic.int)
    is_it = summarise_condition(
        lambda: operations.is_same_or_equal(at(index), item), logic.in_range(index, length)
    )
    return int_value(count_where(logic, index, length, is_it))


@any_length_method(list.index, tuple.index)
def _index(sequence: AnyLength, item: Any, /) -> Any:
    logic, path, items = current_logic(), current.path, sequence.indexed()
    if not path.decide(itemwise.has_item(items, item)):
        raise ValueError(unmodelled_message(f"{sequence.kind.__name__}.index"))
    first = path.fresh(logic.int)
    path.assume(logic.in_range(first, items.length))
    path.assume(operations.is_same_or_equal(items.at(first), item))
    path.assume(logic.not_(itemwise.has_item(Indexed(first, items.at), item)))
    return int_value(first)


@any_length_method(str.startswith, bytes.startswith)
def _startswith(text: AnyLength, prefix: Any, /) -> Any:
    return boolean(itemwise.has_part_at(text.indexed(), text.part_to_find(prefix), current_logic().zero))


@any_length_method(str.endswith, bytes.endswith)
def _endswith(text: AnyLength, suffix: Any, /) -> Any:
    whole, part = text.indexed(), text.part_to_find(suffix)
    return boolean(itemwise.has_part_at(whole, part, current_logic().sub(whole.length, part.length)))


def _every_character_passes(test: Callable[[str], bool], text: AnyLength, /) -> Any:
    passes = at_every_index(text.items.count, lambda at: truth(operations.call(test, text.at(at))))
    return boolean(current_logic().and_(passes, test("") or text.truth()))


for _test in (str.isalnum, str.isalpha, str.isascii, str.isdecimal, str.isdigit, str.isnumeric, str.isspace):
    any_length_method(_test)(partial(_every_character_passes, _test))


@models(copy.deepcopy, first=True)
def _deep_copy(value: Any, memo: Any = None) -> Any:
    """A shallow copy does as well, since the lists among the items are frozen. Other objects are not."""
    if isinstance(value, AnyLength) and not value.items.layout.outlives_the_run():
        value.refuse("a deep copy of objects")
    return NO_MODEL


@models(str, arguments=1, first=True)
def _str(value: Any) -> Any:
    return value if isinstance(value, AnyLength) and value.kind is str else NO_MODEL


@models(ord, arguments=1, first=True)
def _ord(text: Any) -> Any:
    if not isinstance(text, AnyLength) or text.kind is not str:
        return NO_MODEL
    if text.length() != 1:
        raise TypeError(unmodelled_message("ord"))
    return operations.call(ord, text[0])


@models(str.join, arguments=2, first=True)
def _join(separator: Any, values: Any) -> Any:
    if type(separator) is not str or separator or not (items := collect_items(values)):
        return NO_MODEL
    logic, layout = current_logic(), items.layout
    if layout is NOTHING:
        return ""
    if isinstance(layout, SequenceOf) and layout.kind is str:
        length = items.at(logic.index).terms[0]
        are_characters = for_all(logic, logic.index, logic.zero, items.count, logic.equal(length, logic.one))
        if path_context().in_specification or is_impossible(logic.not_(are_characters)):
            return new_sequence(
                str, Items.tabulate(items.count, lambda at: layout.at(items.at(at).terms, logic.zero))
            )
    return current.path.refuse("any number of strings are joined, and each must be known to be one character")


@models(bytes, arguments=1, first=True)
def _bytes(values: Any) -> Any:
    if kind_of(values) is str or not (items := collect_items(values)):
        return NO_MODEL
    if not holds(scalar(int), items.layout):
        current.path.refuse("bytes of any number of items takes ints")
    logic = current_logic()
    is_byte = logic.and_(*(logic.in_range(it, logic.number(256)) for it in items.at(logic.index).terms))
    if not current.path.decide(for_all(logic, logic.index, logic.zero, items.count, is_byte)):
        raise ValueError("bytes must be in range(0, 256)")
    return new_sequence(bytes, items)


@models(*(kind.__getitem__ for kind in SEQUENCES), arguments=2, first=True)
def _slice_of_plain(values: Any, cut: Any) -> Any:
    if type(values) not in SEQUENCES or type(cut) is not slice or not is_for_all_sizes():
        return NO_MODEL
    return as_any_length(values)[cut] if is_symbolic(cut.start) or is_symbolic(cut.stop) else NO_MODEL


@models(operator.mul, arguments=2, first=True)
def _repeat_plain(a: Any, b: Any) -> Any:
    values, times = (a, b) if type(a) in SEQUENCES else (b, a)
    return as_any_length(values) * times if type(values) in SEQUENCES and stays_symbolic(times) else NO_MODEL


@models(str.__contains__, arguments=2, first=True)
def _plain_contains(text: Any, part: Any) -> Any:
    return as_any_length(text).contains(part) if isinstance(part, AnyLength) else NO_MODEL


@models(list.extend, list.__iadd__, arguments=2, first=True)
def _extend_plain(values: Any, more: Any) -> Any:
    return restart_with_any_length(values) if type(values) is list and is_unbounded(more) else NO_MODEL
