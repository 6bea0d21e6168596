import ast
import gc

import pytest

from lemmacheck.engine.instrument import (
    Patch,
    definition_of,
    definitions_of,
    embed,
    freeze_heap,
    functions_called,
    live_functions,
)
from lemmacheck.importing import import_file

SOURCE = """
from __future__ import annotations
import functools, math

class Base:
    def size(self): return 1

class Outer:
    class Box(Base):
        __secret = 10
        @property
        def size(self) -> Unknown:
            return super().size() + self.__secret + math.floor(1.5)

def adder(n):
    return lambda x: x + n + 1

add_two = adder(2)
if True:
    table = {"a": lambda: 1, "b": lambda: 1 + math.floor(1)}

@functools.singledispatch
def one(x): return 1

def everything():
    return Outer.Box().size, add_two(0), table["a"](), table["b"](), one(0)
"""


class OnesToTwos(ast.NodeTransformer):
    def visit_Constant(self, node):
        return ast.Call(embed(abs), [ast.Constant(-2)], []) if node.value == 1 else node


@pytest.fixture
def module(tmp_path):
    (tmp_path / f"{tmp_path.name}.py").write_text(SOURCE)
    return import_file(tmp_path / f"{tmp_path.name}.py")


def patch_of(call, file):
    patch = Patch()
    for definition in definitions_of(it for it in functions_called(call) if it.co_filename == file):
        patch.add(definition.rewrite(OnesToTwos().visit))
    return patch


@pytest.mark.parametrize("is_frozen", [False, True])
def test_methods_closures_and_lambdas_are_rewritten_and_restored(module, is_frozen):
    if is_frozen:
        gc.freeze()
    with patch_of(module.everything, module.__file__):
        assert module.everything() == (13, 4, 2, 4, 2)
        made_meanwhile = module.adder(0)
    gc.unfreeze()
    assert module.everything() == (12, 3, 1, 2, 1)
    assert made_meanwhile(0) == 1


def test_a_function_whose_file_has_changed_is_left_alone(module, tmp_path):
    (tmp_path / f"{tmp_path.name}.py").write_text(SOURCE.replace("x + n + 1", "x + n + 100"))
    assert definition_of(module.adder.__code__) is None
    assert definition_of(module.everything.__code__).name == "everything"


def asserts_one(x):
    assert x == 1


def test_asserts_that_pytest_has_rewritten_keep_their_explanation():
    with patch_of(lambda: asserts_one(1), __file__), pytest.raises(AssertionError, match="assert 5 == 2"):
        asserts_one(5)


def test_functions_are_found_after_each_further_freeze(module):
    kept = []
    for freezes in ([gc.freeze], [freeze_heap], [freeze_heap, freeze_heap], [gc.freeze, freeze_heap]):
        for freeze in freezes:
            kept.append(module.adder(len(kept)))
            freeze()
        assert live_functions([module.__file__]) >= {module.adder, *kept}
