"""Lets rewritten code reach an object of ours without a name in the user's module.

The object is a constant of the code. The compiler takes only literals, so a string holds its place.
"""

import ast
from collections.abc import Hashable
from types import CodeType

_objects: dict[str, Hashable] = {}  # by placeholder, until the tree is compiled


def embed(value: Hashable) -> ast.expr:
    """An expression for `value`.

    Call it, take an attribute of it, pass it, or assign to an item of it. Do not read an item of it or put it
    under an operator: the compiler would work that out on the placeholder.
    """
    placeholder = f"lemmacheck object {id(value)}"
    _objects[placeholder] = value
    return ast.Constant(placeholder)


def fill_placeholders(code: CodeType) -> CodeType:
    """The compiled code with each placeholder replaced by its object."""

    def fill(constant: object) -> object:
        if isinstance(constant, CodeType):
            return constant.replace(co_consts=tuple(map(fill, constant.co_consts)))
        return _objects.get(constant, constant) if type(constant) is str else constant

    complete = code.replace(co_consts=tuple(map(fill, code.co_consts)))
    _objects.clear()
    return complete
