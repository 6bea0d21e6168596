"""Edits that aim at one comparison.

Often an operand is a part of the input, so `copies_of_operands` puts the other operand in its place. Where it
is computed from the input, `descend` nudges one number, sees how the gap moves, and steps to where that line
meets zero, which is the secant method. It also guesses that the operand is a remainder or an exclusive or.

Limits: it moves one or two numbers at a time, so it solves no system of equations and inverts no hash.
"""

import math
from collections.abc import Callable, Generator, Iterator
from fractions import Fraction
from itertools import combinations, islice
from random import Random
from typing import Any, NamedTuple, TypeAlias

from lemmacheck.engine.search.feedback.distances import Operands, gap_between
from lemmacheck.engine.search.inputs.dictionary import BANDS, EDGES
from lemmacheck.engine.search.inputs.mutation import shift_character
from lemmacheck.engine.strategies.choices import Span
from lemmacheck.engine.strategies.trees import (
    FRESH_ITEM,
    ChoiceTree,
    Leaf,
    TreePath,
    items_of,
    with_items,
    with_part,
    with_value,
)

_PLACES_TRIED = 4  # where one operand stands in the input several times
_VARIABLES = 16
_SECANT_STEPS = 12
_MODULI = 3
_EDGES_OF_LENGTH = (256, 128, 64, 32, 100, 512, 1000, 1024, 2048)


def edges_of_length(tree: ChoiceTree, longest: int) -> Iterator[Span]:
    """Those at which counters wrap and buffers fill. No comparison shows them."""
    for length in (edge + step for edge in _EDGES_OF_LENGTH for step in (0, 1, -1)):
        for variable in islice(_lengths(tree, longest), 2):
            if root := variable.set(tree.root, length):
                yield root


def edges_of_numbers(tree: ChoiceTree) -> Iterator[Span]:
    for edge in (*EDGES, *BANDS):
        for kind in (int, float):
            for leaf in [it for it in tree.by_type.get(kind, [])[:8] if it.domain.permits(kind(edge))][:2]:
                yield with_value(tree.root, leaf, kind(edge))


def awkward_ends(tree: ChoiceTree) -> Iterator[Span]:
    """Parsers often forget what may come before or after the text that they accept."""
    for leaf in [it for it in tree.by_type.get(str, [])[:2] if it.value]:
        for end in "\n \0":
            yield from (with_value(tree.root, leaf, it) for it in (leaf.value + end, end + leaf.value))


def with_an_item_more(tree: ChoiceTree) -> Iterator[Span]:
    for path, collection in tree.collections[:3]:
        yield with_part(tree.root, path, with_items(collection, [*items_of(collection), FRESH_ITEM]))


def copies_of_operands(tree: ChoiceTree, seen: Any, wanted: Any, longest: int) -> Iterator[Span]:
    """Trees that have `wanted` where this one has `seen`. If that is None, `wanted` is a word to put in."""
    if type(wanted) in (str, bytes):
        yield from _with_word(tree, seen, wanted)
    elif type(seen) in (int, float) and type(wanted) in (int, float) and abs(wanted) < 1e308:
        yield from _with_number(tree, seen, wanted)
        if type(seen) is type(wanted) is int:
            for old, new in _spellings(seen, wanted):
                yield from _with_word(tree, old, new)
            if 0 <= wanted < longest:
                yield from _with_length(tree, seen, wanted)


def _with_number(tree: ChoiceTree, seen: float, wanted: float) -> Iterator[Span]:
    leaves = [
        leaf for kind in (int, float) for leaf in tree.by_type.get(kind, ()) if abs(leaf.value) == abs(seen)
    ]
    if not leaves and type(seen) is type(wanted) is int and len(tree.leaves) <= _PLACES_TRIED:
        # It may be a sum or a remainder of one of them.
        yield from (with_value(tree.root, it, it.value + wanted - seen) for it in tree.by_type.get(int, ()))
    for leaf in leaves[:_PLACES_TRIED]:
        target = wanted if leaf.value == seen else -wanted
        for value in _around(type(leaf.value), target):
            if leaf.domain.permits(value):
                yield with_value(tree.root, leaf, value)


def _around(kind: type, number: Any) -> list[Any]:
    if kind is int:
        return [round(number) + step for step in (0, 1, -1)]
    return [float(number), math.nextafter(number, math.inf), math.nextafter(number, -math.inf)]


def _spellings(seen: int, wanted: int) -> Iterator[tuple[Any, Any]]:
    """The ways in which a string may hold a number."""
    if max(abs(seen), abs(wanted)) < 10**40:
        yield str(seen), str(wanted)
    if 0 <= min(seen, wanted) <= (largest := max(seen, wanted)):
        if largest < 0x110000:
            yield chr(seen), chr(wanted)
        for width in [width for width in (1, 2, 4, 8) if largest < 256**width][:2]:
            yield seen.to_bytes(width, "big"), wanted.to_bytes(width, "big")
            yield seen.to_bytes(width, "little"), wanted.to_bytes(width, "little")


def _with_word(tree: ChoiceTree, seen: Any, wanted: Any) -> Iterator[Span]:
    if seen is not None and type(seen) is not type(wanted):
        return
    leaves = (it for it in tree.by_type.get(type(wanted), []) if not seen or seen.lower() in it.value.lower())
    for leaf in islice(leaves, _PLACES_TRIED):
        value = leaf.value
        if seen:
            first, last = value.lower().find(seen.lower()), value.lower().rfind(seen.lower())
            values = [value[:place] + wanted + value[place + len(seen) :] for place in (first, last)]
            if len(seen) == len(wanted) == 1:  # a loop may ask the same of every character
                values.append(value[:first] + wanted * (len(value) - first))
        else:
            values = [wanted, value + wanted, wanted + value]
        yield from (
            with_value(tree.root, leaf, it) for it in dict.fromkeys(values) if leaf.domain.permits(it)
        )


def _with_length(tree: ChoiceTree, seen: int, wanted: int) -> Iterator[Span]:
    for variable in islice((it for it in _lengths(tree) if it.value == seen), _PLACES_TRIED):
        for length in (wanted, wanted + 1):
            if root := variable.set(tree.root, length):
                yield root


class _Variable(NamedTuple):
    """A number on which the input depends. `set` gives None for a value that it cannot take."""

    value: Any
    set: Callable[[Span, Any], Span | None]


def _number(leaf: Leaf) -> _Variable:
    return _Variable(
        leaf.value, lambda root, it: with_value(root, leaf, it) if leaf.domain.permits(it) else None
    )


def _character(leaf: Leaf, place: int) -> _Variable:
    old = ord(leaf.value[place : place + 1])

    def set_code(root: Span, code: int) -> Span | None:
        value = shift_character(leaf.value, place, code - old)
        return with_value(root, leaf, value) if leaf.domain.permits(value) else None

    return _Variable(old, set_code)


def _lengths(tree: ChoiceTree, longest: float = math.inf) -> Iterator[_Variable]:
    def of_collection(path: TreePath, span: Span) -> _Variable:
        items = items_of(span)

        def set_length(root: Span, length: int) -> Span | None:
            if not 0 <= length <= longest:
                return None
            return with_part(root, path, with_items(span, (items + [FRESH_ITEM] * length)[:length]))

        return _Variable(len(items), set_length)

    def of_string(leaf: Leaf) -> _Variable:
        def set_length(root: Span, length: int) -> Span | None:
            if not leaf.domain.shortest <= length <= min(longest, leaf.domain.longest):
                return None
            filler = leaf.value[-1:] or ("0" if type(leaf.value) is str else b"\0")
            return with_value(root, leaf, (leaf.value + filler * length)[:length])

        return _Variable(len(leaf.value), set_length)

    yield from (of_collection(path, span) for path, span in tree.collections[::-1])
    yield from (of_string(leaf) for kind in (str, bytes) for leaf in tree.by_type.get(kind, ()))


def _variables(tree: ChoiceTree, random: Random, longest: int) -> list[_Variable]:
    """Some of the numbers, characters and lengths of a case."""
    numbers = [it for it in tree.leaves if type(it.value) in (int, float) and abs(it.value) < 1e300]
    strings = [it for it in tree.leaves if type(it.value) in (str, bytes) and it.value]
    variables = [*map(_number, random.sample(numbers, min(len(numbers), _VARIABLES)))]
    for leaf in strings[:_PLACES_TRIED]:
        places = {0, len(leaf.value) - 1, *random.choices(range(len(leaf.value)), k=4)}
        variables += [_character(leaf, place) for place in sorted(places)]
    variables += islice(_lengths(tree, longest), 2)
    if len(numbers) <= 4:  # an earlier condition may tie two of them together
        for pair in combinations([it for it in numbers if type(it.value) is int], 2):
            variables += [_together(*pair, 1), _together(*pair, -1)]
    return variables


def _together(first: Leaf, second: Leaf, sign: int) -> _Variable:
    def set_both(root: Span, value: int) -> Span | None:
        moved = _number(first).set(root, value)
        return moved and _number(second).set(moved, second.value + sign * (value - first.value))

    return _Variable(first.value, set_both)


# It yields trees to run, and is sent the operands that the comparison met in each.
Descent: TypeAlias = Generator[Span, list[Operands], None]


def descend(tree: ChoiceTree, random: Random, constants: list[int], longest: int) -> Descent:
    if not (start := _nearest((yield tree.root))):
        return
    for variable in _variables(tree, random, longest):
        yield from _descend_along(variable, tree.root, start, constants)


class _Gap(NamedTuple):
    gap: Fraction
    left: Any
    right: Any


def _nearest(operands: list[Operands]) -> _Gap | None:
    """Of the numbers that a comparison met, the closest pair that differs."""
    gaps = [(gap_between(*pair), pair) for pair in operands if type(pair[0]) not in (str, bytes)]
    readings = [_Gap(Fraction(gap), *pair) for gap, pair in gaps if gap and abs(gap) < math.inf]
    return min(readings, key=lambda reading: abs(reading.gap), default=None)


def _descend_along(variable: _Variable, root: Span, start: _Gap, constants: list[int]) -> Descent:
    """Find a step of the variable that moves the gap, then follow the secant through the last two points."""
    value, kind = variable.value, type(variable.value)
    for step in _trial_steps(value):
        if not (nudged := variable.set(root, value + step)):
            continue
        if not (reading := _nearest((yield nudged))):
            return
        if reading.gap != start.gap:
            break
    else:
        return
    if step == 1 and type(start.left) is type(start.right) is type(reading.gap.numerator) is int:
        for guess in _exact_guesses(value, start, int(reading.gap - start.gap), constants):
            if guessed := variable.set(root, guess):
                yield guessed
    earlier, later = (Fraction(value), start.gap), (Fraction(value + step), reading.gap)
    for _ in range(_SECANT_STEPS):
        if later[1] == earlier[1] or later[0] == earlier[0]:
            break
        zero = later[0] - later[1] * (later[0] - earlier[0]) / (later[1] - earlier[1])
        if abs(zero) > 1e300 or not (stepped := variable.set(root, value := _around(kind, zero)[0])):
            break
        if not (reading := _nearest((yield stepped))):
            break
        earlier, later = later, (Fraction(value), reading.gap)
    for neighbour in _around(kind, value)[1:]:
        if beside := variable.set(root, neighbour):
            yield beside


def _trial_steps(value: Any) -> tuple[Any, ...]:
    """A quotient or a rounding hides a small step, so larger ones follow."""
    if type(value) is int:
        return 1, -1, 1000, 1 + abs(value) // 64
    return abs(value) * 1e-6 or 1e-6, abs(value) / 4 or 1.0


def _exact_guesses(value: int, start: _Gap, slope: int, constants: list[int]) -> Iterator[int]:
    """If the operand is an exclusive or, or is linear modulo one of the code's constants."""
    yield value ^ start.left ^ start.right
    masks = [it + 1 for it in constants if it & (it + 1) == 0]
    moduli = sorted({it for it in [*constants, *masks, 2**32, 2**64] if it > max(start.left, start.right, 2)})
    for modulus in moduli[:_MODULI]:
        if math.gcd(slope, modulus) == 1:
            solved = value - int(start.gap) * pow(slope, -1, modulus) % modulus
            yield from (solved % modulus, solved, solved + modulus)
