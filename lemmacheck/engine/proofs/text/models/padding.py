"""Models of the methods that pad a string to a width."""

from functools import partial
from typing import Any

from lemmacheck.engine.proofs.numeric.arithmetic import merge_numbers, truth
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL
from lemmacheck.engine.proofs.symbolic.values import concretise, is_symbolic
from lemmacheck.engine.proofs.text.codes import Code, choose_code, clamp, is_one_of
from lemmacheck.engine.proofs.text.formulas import all_of, any_of, decide, not_
from lemmacheck.engine.proofs.text.methods import method
from lemmacheck.engine.proofs.text.rows import Row, Slot
from lemmacheck.engine.proofs.text.strings import as_size, row_of

_WIDEST = 1000


def padding_for(row: Row, width: int, fill: Code) -> list[Slot]:
    """As many fill characters as the row is shorter than the width."""
    return [Slot(not_(row.is_longer_than(length)), fill) for length in reversed(range(width))]


def pad(row: Row, width: int, fill: Code, align: str) -> Row:
    """`align` is as in a format: "<", ">", "^", or "=", which pads after a sign."""
    padding = padding_for(row, width, fill)
    if align == "=":
        has_sign = all_of(row.at(0).guard, is_one_of(row.at(0).code, "+-"))
        rest = row.where(any_of(not_(has_sign), it) for it in row.from_index(1))
        return Row([Slot(has_sign, row.at(0).code), *padding, *rest])
    before, after = {"<": ([], padding), ">": (padding, []), "^": (padding[1::2], padding[::2])}[align]
    return Row([*before, *row, *after])


def _justify(align: str, text: Any, width: Any, fill: Any = " ") -> Any:
    fills = row_of(fill).codes()
    if len(fills) != 1 or (width := concretise(clamp(as_size(width), 0, _WIDEST + 1), "a width")) > _WIDEST:
        return NO_MODEL
    if align == "^" and width % 2:  # unlike `format`, `center` then puts an odd one in front
        return pad(row_of(text).reverse, width, fills[0], align).reverse
    return pad(row_of(text), width, fills[0], align)


method(partial(_justify, "<"), "ljust")
method(partial(_justify, ">"), "rjust")
method(partial(_justify, "^"), "center")
method(partial(_justify, "=", fill="0"), "zfill")


@method
def expandtabs(text: Any, tabsize: Any = 8) -> Any:
    row = row_of(text)
    if is_symbolic(tabsize) or not 0 < tabsize <= _WIDEST:
        return NO_MODEL
    if not decide(row.some(lambda code: is_one_of(code, "\t"))):
        return row
    slots: list[Slot] = []
    column: Any = 0  # since the last tab stop
    for guard, code in row:
        is_tab = is_one_of(code, "\t")
        slots.append(Slot(guard, choose_code(is_tab, ord(" "), code)))
        slots += [Slot(all_of(guard, is_tab, truth(column < at)), ord(" ")) for at in range(1, tabsize)]
        is_at_a_stop = any_of(is_one_of(code, "\t\n\r"), truth(column == tabsize - 1))
        column = merge_numbers(guard, merge_numbers(is_at_a_stop, 0, column + 1), column)
    return Row(slots)
