"""Finding and replacing parts of a tree of choices. A tree is never changed, only copied along a path."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from lemmacheck.engine.strategies.choices import ITEM, Span, span_of

TreePath: TypeAlias = tuple[int, ...]  # the index of each child, from the root down


class Leaf(NamedTuple):
    """A choice that the strategy did not force."""

    path: TreePath
    value: Any
    domain: Any


class ChoiceTree:
    """A tree with an index of the parts that can be edited."""

    def __init__(self, root: Span) -> None:
        self.root = root
        self.leaves: list[Leaf] = []
        self.spans: list[tuple[TreePath, Span]] = []  # all but the root and the items
        self.collections: list[tuple[TreePath, Span]] = []  # those whose length can change
        self._index(root, ())

    def _index(self, span: Span, path: TreePath) -> None:
        is_collection = False
        for place, child in enumerate(span):
            if type(child) is not Span:
                if child[1] is not None and not (place == 0 and _starts_with_a_choice_to_go_on(span)):
                    self.leaves.append(Leaf((*path, place), *child))
            elif not child.is_discarded and child:
                if child.label == ITEM:
                    is_collection |= _starts_with_a_choice_to_go_on(child)
                else:
                    self.spans.append(((*path, place), child))
                self._index(child, (*path, place))
        if is_collection:
            self.collections.append((path, span))

    @cached_property
    def by_label(self) -> dict[int, list[Span]]:
        spans: dict[int, list[Span]] = {}
        for _, span in self.spans:
            spans.setdefault(span.label, []).append(span)
        return spans

    @cached_property
    def by_type(self) -> dict[type, list[Leaf]]:
        leaves: dict[type, list[Leaf]] = {}
        for leaf in self.leaves:
            leaves.setdefault(type(leaf.value), []).append(leaf)
        return leaves


def _starts_with_a_choice_to_go_on(span: Span) -> bool:
    return span.label == ITEM and type(span[0]) is tuple and type(span[0][0]) is bool


def items_of(collection: Span) -> list[Span]:
    spans = (child for child in collection if type(child) is Span and child.label == ITEM)
    return [span for span in spans if len(span) > 1 and not span.is_discarded]


FRESH_ITEM = span_of(ITEM, [(True, None), None])  # its value is chosen when the tree is drawn
_END = span_of(ITEM, [(False, None)])


def with_items(collection: Span, items: Iterable[Span]) -> Span:
    """Choices before and after its items stay, such as a machine's first steps."""
    places = [at for at, child in enumerate(collection) if type(child) is Span and child.label == ITEM]
    return span_of(collection.label, [*collection[: places[0]], *items, _END, *collection[places[-1] + 1 :]])


def part_at(root: Span, path: TreePath) -> Any:
    for place in path:
        root = root[place]
    return root


def with_part(root: Span, path: TreePath, new: Any) -> Span:
    if not path:
        return new  # type: ignore[no-any-return]
    copy = span_of(root.label, root)
    copy[path[0]] = with_part(root[path[0]], path[1:], new) if len(path) > 1 else new
    return copy


def with_value(root: Span, leaf: Leaf, value: Any) -> Span:
    """If the leaf's domain does not permit the value, it is chosen afresh when the tree is drawn."""
    return with_part(root, leaf.path, (value, None))
