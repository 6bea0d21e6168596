"""The functions of `operator`, and the objects of `operator` and `functools` that call something else."""

import functools
import operator
from types import GenericAlias
from typing import Any

from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.interpreter.native.reach import expose
from lemmacheck.engine.proofs.interpreter.operations import apply, call
from lemmacheck.engine.proofs.numeric.arithmetic import boolean
from lemmacheck.engine.proofs.symbolic.classes import MISSING, is_written_in_python
from lemmacheck.engine.proofs.symbolic.registry import NO_MODEL, models, models_each
from lemmacheck.engine.proofs.symbolic.values import BINARY_OPERATORS, concretise

_PLACEHOLDER = getattr(functools, "Placeholder", MISSING)  # from Python 3.14
_IN_PLACE = {getattr(operator, f"i{name.rstrip('_')}"): name for name in BINARY_OPERATORS}

# `calls.apply` itself knows the binary operators and the comparisons.
models_each(*_IN_PLACE, arguments=2)(lambda function, a, b: operations.in_place(_IN_PLACE[function], a, b))
models_each(operator.neg, operator.pos, operator.invert, arguments=1)(
    lambda function, value: operations.unary(function.__name__, value)
)
models(pow, arguments=2)(lambda a, b: operations.binary("pow", a, b))
models(operator.abs, arguments=1)(lambda value: call(abs, value))
models(bool, operator.truth, arguments=1)(lambda value: boolean(operations.truth_of(value)))
models(operator.not_, arguments=1)(operations.negate)
models(operator.is_, arguments=2)(operations.is_identical)
models(operator.is_not, arguments=2)(lambda a, b: operations.negate(operations.is_identical(a, b)))
models(operator.call)(call)
models(operator.contains, arguments=2)(operations.contains)
models(operator.getitem, arguments=2)(operations.get_item)
models(operator.setitem, arguments=3)(operations.set_item)
models(operator.delitem, arguments=2)(operations.delete_item)
models(functools.partial)(functools.partial)  # it only stores its arguments


@models(functools.partial.__call__)
def _call_partial(partial: Any, /, *arguments: Any, **keywords: Any) -> Any:
    rest = list(arguments)
    if sum(it is _PLACEHOLDER for it in partial.args) > len(rest):
        raise TypeError("missing positional arguments in 'partial' call")
    first = [rest.pop(0) if it is _PLACEHOLDER else it for it in partial.args]
    return apply(partial.func, (*first, *rest), partial.keywords | keywords)


@models(staticmethod.__call__)
def _call_static(method: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return apply(method.__func__, arguments, keywords)


@models(GenericAlias.__call__)
def _call_alias(alias: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """As in `list[int]()`."""
    kind = alias.__origin__
    return NO_MODEL if is_written_in_python(kind) else apply(kind, arguments, keywords)


@models(operator.itemgetter.__call__, operator.attrgetter.__call__, arguments=2)
def _call_getter(getter: Any, value: Any) -> Any:
    kind, parts = getter.__reduce__()  # which shows what it was made from
    if kind is operator.itemgetter:
        found = [operations.get_item(value, it) for it in parts]
    else:
        found = [functools.reduce(operations.get_attribute, it.split("."), value) for it in parts]
    return tuple(found) if len(found) > 1 else found[0]


@models(operator.methodcaller.__call__, arguments=2)
def _call_method(caller: Any, value: Any) -> Any:
    make, given = caller.__reduce__()
    name, *arguments = make.args + given if type(make) is functools.partial else given
    method = operations.get_attribute(value, concretise(name, "methodcaller()"))
    return apply(method, tuple(arguments), getattr(make, "keywords", {}))


@models(functools.cmp_to_key, arguments=1)
def _cmp_to_key(compare: Any) -> Any:
    key = functools.cmp_to_key(lambda a, b: expose(call(compare, a, b)))
    return lambda value: key(value)  # a function of the prover's gets symbolic values as they are
