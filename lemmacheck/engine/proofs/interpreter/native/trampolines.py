"""Trampolines: code objects that have a given signature, and only hand their arguments to a target."""

import inspect
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

FILE = "<generated trampoline>"
SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
TAKES_MORE = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS
_PLACEHOLDER = "the target"


class Signature(NamedTuple):
    names: tuple[str, ...]  # in the order of `co_varnames`
    positional_only: int
    positional: int
    keyword_only: int
    flags: int  # those of `SUSPENDS` and `TAKES_MORE`

    @staticmethod
    def of(code: CodeType) -> "Signature":
        flags = code.co_flags & (SUSPENDS | TAKES_MORE)
        count = code.co_argcount + code.co_kwonlyargcount + (flags & TAKES_MORE).bit_count()
        return Signature(
            code.co_varnames[:count], code.co_posonlyargcount, code.co_argcount, code.co_kwonlyargcount, flags
        )

    def call_for(self, values: tuple[Any, ...]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The arguments and the keywords that give the parameters these values."""
        keywords = dict(zip(self.names[self.positional :], values[self.positional :], strict=True))
        more_keywords = keywords.popitem()[1] if self.flags & inspect.CO_VARKEYWORDS else {}
        more = keywords.popitem()[1] if self.flags & inspect.CO_VARARGS else ()
        return (*values[: self.positional], *more), keywords | more_keywords


def trampoline(
    signature: Signature, free: tuple[str, ...], name: str, qualified: str, target: Any
) -> CodeType:
    """Code that calls `target.enter` with the value of each parameter. `free` names its closure's cells."""
    names, positional_only, positional, keyword_only, flags = signature
    code = _template(positional_only, positional, keyword_only, flags, len(free))
    return code.replace(
        co_consts=(*(target if it == _PLACEHOLDER else it for it in code.co_consts), target),
        co_varnames=(*names, *(f".{it}" for it in code.co_varnames[len(names) :])),
        co_freevars=free,
        co_name=name,
        co_qualname=qualified,
    )


def target_of(code: CodeType) -> Any:
    """None if the code is no trampoline."""
    return code.co_consts[-1] if code.co_filename == FILE else None


@cache
def _template(positional_only: int, positional: int, keyword_only: int, flags: int, cells: int) -> CodeType:
    names = [f"p{place}" for place in range(positional + keyword_only)]
    parameters = names.copy()
    if flags & inspect.CO_VARARGS:
        parameters.insert(positional, "*more")
        names.append("more")
    elif keyword_only:
        parameters.insert(positional, "*")
    if positional_only:
        parameters.insert(positional_only, "/")
    if flags & inspect.CO_VARKEYWORDS:
        parameters.append("**keywords")
        names.append("keywords")
    result = f"{_PLACEHOLDER!r}.enter({', '.join(names)})"
    head, body = {
        0: ("def", f"return {result}"),
        inspect.CO_GENERATOR: ("def", f"return (yield from {result})"),
        inspect.CO_COROUTINE: ("async def", f"return await {result}"),
        inspect.CO_ASYNC_GENERATOR: ("async def", f"async for item in {result}: yield item"),
    }[flags & SUSPENDS]
    free = "".join(f"c{place}, " for place in range(cells))
    source = f"def outer({free}):\n {head} inner({', '.join(parameters)}):\n  {body}\n  ({free})"
    return _first_code_in(_first_code_in(compile(source, FILE, "exec", dont_inherit=True)))


def _first_code_in(code: CodeType) -> CodeType:
    return next(it for it in code.co_consts if isinstance(it, CodeType))
