"""Goes on with the import of a file of claims, past a claim that is written wrongly.

Method. A mistake in one claim, such as a bad argument of its decorator, stops Python from importing the whole
file. So the statements after the one that failed are run one by one, as an interactive session would. Each
that fails is blamed on the claim that it makes, or adds a check to.

Limits. If a failing statement names no claim, the whole file is at fault, and its error stands.
"""

import __future__

import ast
import functools
import linecache
import operator
import os
import traceback
from types import FrameType, ModuleType

from lemmacheck.catalogue.unrunnable import NoVerdict, UnrunnableClaim, mark_as_miswritten
from lemmacheck.engine.claims import Claim
from lemmacheck.engine.results import ClaimError

_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
_FUTURE_FLAGS = functools.reduce(
    operator.or_, (getattr(__future__, name).compiler_flag for name in __future__.all_feature_names)
)


def resume_import(error: BaseException) -> tuple[ModuleType, list[UnrunnableClaim]] | None:
    """Finishes the import that raised `error`. Returns the module, and the claims that are wrong."""
    places = [it for it in traceback.walk_tb(error.__traceback__) if it[0].f_code.co_name == "<module>"]
    if not places:
        return None
    frame, line = places[0]
    file, names = frame.f_code.co_filename, frame.f_globals
    linecache.checkcache(file)
    statements = ast.parse("".join(linecache.getlines(file))).body
    rest = [statement for statement in statements if (statement.end_lineno or 0) >= line]
    wrong = _claims_to_blame(rest[0], frame, error) if rest else []
    if not wrong:
        return None
    for statement in rest[1:]:
        flags = frame.f_code.co_flags & _FUTURE_FLAGS
        try:
            exec(compile(ast.Module([statement], []), file, "exec", flags, dont_inherit=True), names)
        except Exception as later:
            if not (blamed := _claims_to_blame(statement, frame, later)):
                return None
            wrong += blamed
    module = ModuleType(names["__name__"])
    vars(module).update(names)
    return module, wrong


def _claims_to_blame(statement: ast.stmt, frame: FrameType, error: BaseException) -> list[UnrunnableClaim]:
    """The claim that the statement was making, or else those to which it was adding a check."""
    file, names = frame.f_code.co_filename, frame.f_globals
    lines = [line for it, line in traceback.walk_tb(error.__traceback__) if it.f_code.co_filename == file]
    described: ClaimError = {
        "message": f"{type(error).__name__}: {error}",
        "file": os.path.relpath(file),
        "line": lines[-1] if lines else statement.lineno,
    }
    match statement:
        case ast.Assign([ast.Name(variable)], ast.Call(ast.Name("Claim") | ast.Attribute(_, "Claim"), given)):
            is_literal = given and isinstance(given[0], ast.Constant)
            claim_id = str(ast.literal_eval(given[0])) if is_literal else f"{described['file']}:{variable}"
            names[variable] = UnrunnableClaim(claim_id, claim_id, NoVerdict(described))
            return [names[variable]]
    parts = statement.decorator_list if isinstance(statement, _FUNCTIONS) else [statement]
    used = (names.get(node.id) for part in parts for node in ast.walk(part) if isinstance(node, ast.Name))
    return [mark_as_miswritten(claim, described) for claim in used if isinstance(claim, Claim)]
