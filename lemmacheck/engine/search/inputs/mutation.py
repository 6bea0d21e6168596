"""Random edits of a tree of choices: of one value, of the items of a collection, or of a whole branch."""

import math
from collections.abc import Sequence
from random import Random
from typing import Any, TypeVar

from lemmacheck.engine.search.inputs.dictionary import Dictionary, near_float
from lemmacheck.engine.search.inputs.generation import RandomChooser, Style
from lemmacheck.engine.strategies.choices import Span
from lemmacheck.engine.strategies.trees import (
    FRESH_ITEM,
    ChoiceTree,
    Leaf,
    items_of,
    part_at,
    with_items,
    with_part,
    with_value,
)

T = TypeVar("T")

_ALTERNATIVES = 16  # a range this small lists alternatives, where nearness means nothing


class Mutator:
    def __init__(self, random: Random, dictionary: Dictionary) -> None:
        self._random, self._uniform, self._dictionary = random, random.random, dictionary
        self._chooser = RandomChooser(random, Style(), dictionary)
        self.longest = 100  # no edit repeats items past this length

    def mutate(self, tree: ChoiceTree, other: ChoiceTree) -> Span:
        """`other` lends its parts. Values change first, since the paths hold only until the shape changes."""
        root, way = tree.root, self._uniform()
        changes_shape = (way < 0.4 and bool(tree.collections)) or (way > 0.88 and bool(tree.spans))
        many = 1 + len(tree.leaves) // 8
        values = self._pick((0, 0, 0, 1) if changes_shape else (1, 1, 1, 1, 2, 2, 3, many))
        for _ in range(values if tree.leaves else 0):
            root = self._with_other_value(root, tree)
        if changes_shape and way < 0.4:
            path = self._pick(tree.collections)[0]
            collection = part_at(root, path)
            root = with_part(root, path, with_items(collection, self._mutate_items(collection, other)))
        elif changes_shape:
            path, span = self._pick(tree.spans)
            alike = self._pick((tree, other)).by_label.get(span.label)
            root = with_part(root, path, self._pick(alike) if alike and self._uniform() < 0.6 else None)
        return root

    def _with_other_value(self, root: Span, tree: ChoiceTree) -> Span:
        leaf, way = self._pick(tree.leaves), self._uniform()
        alike = tree.by_type[type(leaf.value)]
        if way < 0.15:
            return with_value(root, leaf, self._pick(alike).value)
        value = self._mutate_value(leaf)
        root = with_value(root, leaf, value)
        if way < 0.25:  # values that are equal often have to stay so
            twins = [it for it in alike[:200] if it.value == leaf.value and it.domain is leaf.domain]
            for twin in twins[:20]:
                root = with_value(root, twin, value)
        elif way < 0.32 and type(value) is int and (partner := self._pick(alike)) is not leaf:
            # Their sum or their difference stays.
            root = with_value(root, partner, partner.value + self._pick((1, -1)) * (value - leaf.value))
        return root

    def _mutate_value(self, leaf: Leaf) -> Any:
        """None asks for a fresh value."""
        value, kind = leaf.value, type(leaf.value)
        if kind is bool:
            return not value
        if kind is int:
            return None if leaf.domain.size <= _ALTERNATIVES else self._mutate_integer(value)
        return self._mutate_float(value) if kind is float else self._mutate_string(leaf)

    def _mutate_integer(self, value: int) -> int | None:
        random, way = self._random, self._uniform()
        if way < 0.25 or value.bit_length() > 256:
            return None
        if way < 0.45:
            return value + self._pick((-1, 1, -1, 1, -2, 2, random.randint(-35, 35)))
        if way < 0.65:
            step = random.getrandbits(random.randint(1, value.bit_length() + 2))
            return value + step if way < 0.55 else value - step
        if way < 0.73:
            return value ^ 1 << random.randrange(value.bit_length() + 2)
        if way < 0.83:
            return self._pick((-value, 2 * value, value // 2, 10 * value, value // 10))
        return self._dictionary.integer(random)

    def _mutate_float(self, value: float) -> float | None:
        way = self._uniform()
        if way < 0.25 or not math.isfinite(value):
            return None
        if way < 0.65:
            return near_float(value, self._random)
        if way < 0.85:
            rounded = round(value, self._pick((0, 0, 1, 2)))
            return self._pick(
                (-value, 2 * value, value / 2, 10 * value, value / 10, value + 1, value - 1, rounded)
            )
        return self._dictionary.floating(self._random)

    def _mutate_string(self, leaf: Leaf) -> Any:
        value, way = leaf.value, self._uniform()
        start, end = self._random_slice(len(value))
        if way < 0.08:
            return None
        if way < 0.2:
            return value[:start] + value[end:]
        if way < 0.28:
            return (value[:end] + value[start:end] * self._pick((1, 1, 2, 8)) + value[end:])[: self.longest]
        if way < 0.42 and start < len(value):
            return shift_character(value, start, self._pick((-1, 1, -2, 2, 32, -32)))
        new = self._dictionary.word(self._random, type(value)) if way < 0.65 else None
        if new is None and type(value) is str:
            new = self._chooser.character(leaf.domain.alphabet)
        elif new is None:
            new = self._random.randbytes(1)
        start = self._pick((start, start, 0, len(value)))
        overwrites = len(value) + len(new) > leaf.domain.longest or self._uniform() < 0.4
        return (value[:start] + new + value[start + overwrites * len(new) :])[: leaf.domain.longest]

    def _mutate_items(self, collection: Span, other: ChoiceTree) -> list[Span]:
        items, way = items_of(collection), self._uniform()
        start, end = self._random_slice(len(items))
        run = items[start:end]
        if way < 0.28 or not items:  # insert fresh items
            place = self._pick((start, len(items)))
            items[place:place] = [FRESH_ITEM] * self._pick((1, 1, 1, 2, 3, 8))
        elif way < 0.36:  # replace one
            items[start] = self._pick((*items, FRESH_ITEM))
        elif way < 0.5:
            del items[start:end]
        elif way < 0.68:  # repeat a slice
            place = self._pick((end, end, len(items), int(self._uniform() * len(items))))
            items[place:place] = run * self._pick((1, 1, 1, 2, 4))
        elif way < 0.71:  # repeat all
            items = (items * self._pick((2, 2, 3, 10)))[: self.longest]
        elif way < 0.8:  # move a slice
            del items[start:end]
            place = self._random.randint(0, len(items))
            items[place:place] = run[:: self._pick((1, 1, -1))]
        elif way < 0.88:  # a fresh tail
            items[start:] = [FRESH_ITEM] * (len(items) - start + 1)
        elif lenders := [span for _, span in other.collections if span.label == collection.label]:  # splice
            lent = items_of(self._pick(lenders))
            items[start : self._pick((start, len(items)))] = lent[self._random_slice(len(lent))[0] :]
        return items

    def _random_slice(self, length: int) -> tuple[int, int]:
        """Most often a short one."""
        start = int(self._uniform() * length)
        return start, start + 1 + int(self._uniform() ** 3 * (length - start))

    def _pick(self, among: Sequence[T]) -> T:
        return among[int(self._uniform() * len(among))]


def shift_character(text: Any, place: int, distance: int) -> Any:
    """The string or bytes with one character moved by so many code points."""
    code = ord(text[place : place + 1]) + distance
    character = chr(code % 0x110000) if type(text) is str else bytes([code % 256])
    return text[:place] + character + text[place + 1 :]
