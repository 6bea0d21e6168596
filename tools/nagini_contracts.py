"""Restates a program's Nagini contracts as a lemmacheck claim. The code itself stays as it is.

Permissions, triggers and `Assert` hints are dropped. `Forall(int, ...)` gets a range that its own guard
implies. `decreases`, which these programs lack, is read off each loop's test and each recursive call. A part
of an invariant that cannot be restated is dropped; a part of a contract that cannot be makes the program
`Untranslated`.
"""

import ast
import copy
from contextlib import suppress
from itertools import pairwise, product

SPECIFICATIONS = ("Requires", "Ensures", "Invariant", "Assert")
UNKNOWNS = {
    "int": "unknown.integer({0!r})",
    "str": "unknown.text({0!r})",
    "List[int]": "unknown.integers({0!r})",
    "List[bool]": "[bit == 1 for bit in unknown.bits({0!r})]",
    "Optional[int]": "(unknown.integer({0!r}) if unknown.boolean({0!r} + ' is given') else None)",
    "List[List[int]]": "[[unknown.mapping({0!r}, int)(row, at) for at in range(size)]"
    " for row, size in enumerate(unknown.integers({0!r} + ' sizes', low=0))]",
}


class Untranslated(Exception):
    pass


def expression(text):
    return ast.parse(text, mode="eval").body


def called(node):
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None


def names_in(node):
    return {it.id for it in ast.walk(node) if isinstance(it, ast.Name)}


def without_triggers(body):
    return body.elts[0] if isinstance(body, ast.Tuple) else body


def cases_of(node, truth):
    """Lists of facts `(a, b, gap)`, for `a + gap <= b`. If the node has that truth, one list holds."""
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return cases_of(node.operand, not truth)
    if called(node) == "Implies":
        return cases_of(ast.BoolOp(ast.Or(), [ast.UnaryOp(ast.Not(), node.args[0]), node.args[1]]), truth)
    if called(node) == ("Exists" if truth else "Forall") and ast.unparse(node.args[0]) == "int":
        inner = node.args[1]
        marks = [(f"inner {it.arg}", "", 0) for it in inner.args.args]
        return [marks + case for case in cases_of(without_triggers(inner.body), truth)]
    if isinstance(node, ast.BoolOp):
        parts = [cases_of(it, truth) for it in node.values]
        if isinstance(node.op, ast.And) is not truth:
            return [case for part in parts for case in part]
        return [
            [fact for case in cases for fact in case] for cases in product(*(it for it in parts if all(it)))
        ]
    if not isinstance(node, ast.Compare) or not (truth or len(node.ops) == 1):
        return [[]]
    facts = []
    for (a, b), sign in zip(
        pairwise(map(ast.unparse, [node.left, *node.comparators])), node.ops, strict=True
    ):
        less = {ast.Lt: (a, b, 1), ast.LtE: (a, b, 0), ast.Gt: (b, a, 1), ast.GtE: (b, a, 0)}.get(type(sign))
        if less:
            facts.append(less if truth else (less[1], less[0], 1 - less[2]))
        elif isinstance(sign, ast.Eq if truth else ast.NotEq):
            facts += [(a, b, 0), (b, a, 0)]
    return [facts]


def bound(facts, name, side):
    """A lower bound (side 0) or an upper one (side 1), as a term and a gap, that names no bound variable."""
    banned = {name, *(a.removeprefix("inner ") for a, b, _ in facts if not b)}
    pending, seen = [(name, 0)], {name}
    for term, gap in pending:
        if not names_in(expression(term)) & banned:
            return term, gap
        for fact in facts:
            if fact[1] and fact[1 - side] == term and fact[side] not in seen:
                seen.add(fact[side])
                pending.append((fact[side], gap + fact[2]))
    raise Untranslated(f"nothing bounds {name} in a quantifier")


def plus(term, number):
    return f"({term}) + {number}" if number > 0 else f"({term}) - {-number}" if number else term


def range_of(name, cases):
    lows = {plus(*bound(facts, name, 0)): 0 for facts in cases}
    highs = {plus(term, 1 - gap): 0 for term, gap in (bound(facts, name, 1) for facts in cases)}
    low, high = (
        f"{pick}({', '.join(it)})" if len(it) > 1 else next(iter(it))
        for pick, it in (("min", lows), ("max", highs))
    )
    return expression(f"range({low}, {high})")


class Restated(ast.NodeTransformer):
    def __init__(self, old=None):
        self.old = old  # what `Old(x)` is

    def visit_Call(self, node):
        match called(node):
            case "Acc" | "list_pred":
                return ast.Constant(True)
            case "Result" | "ResultT":
                return ast.Name("result")
            case "Old" if self.old:
                return self.old(self.visit(node.args[0]))
            case "Old":
                raise Untranslated("Old")
            case "Implies":
                premise, conclusion = map(self.visit, node.args)
                return ast.BoolOp(ast.Or(), [ast.UnaryOp(ast.Not(), premise), conclusion])
            case "Forall" | "Exists":
                return self.quantifier(node)
        return self.generic_visit(node)

    def quantifier(self, node):
        (domain, function), is_all = node.args, called(node) == "Forall"
        (first, *others), body = function.args.args, without_triggers(function.body)
        if others:
            inner = ast.Lambda(ast.arguments([], others, None, [], [], None, []), body)
            body = ast.Call(node.func, [domain, inner], [])
        if ast.unparse(domain) == "int":
            domain = range_of(first.arg, cases_of(body, not is_all))
        clause = ast.comprehension(ast.Name(first.arg), self.visit(domain), [], 0)
        if isinstance(element := self.visit(body), ast.Constant) and is_all and element.value:
            return element
        return ast.Call(ast.Name("all" if is_all else "any"), [ast.GeneratorExp(element, [clause])], [])


def taken_out(node, kind):
    """Removes the statements `kind(...)` from the node's body, and gives what they say."""
    found = [it for it in node.body if isinstance(it, ast.Expr) and called(it.value) == kind]
    node.body = [it for it in node.body if it not in found] or [ast.Pass()]
    return [it.value.args[0] for it in found]


def conjunction(parts):
    parts = [it for it in parts if not (isinstance(it, ast.Constant) and it.value is True)]
    return " and ".join(f"({ast.unparse(it)})" for it in parts) or "True"


def as_lambda(text, variables):
    tree = expression(text)
    return f"lambda {', '.join(sorted(free_names(tree) & variables))}: {text}"


def free_names(node):
    if isinstance(node, ast.GeneratorExp):
        (clause,) = node.generators
        return free_names(node.elt) - names_in(clause.target) | free_names(clause.iter)
    return (
        {node.id} if isinstance(node, ast.Name) else set().union(*map(free_names, ast.iter_child_nodes(node)))
    )


def loop_measure(test):
    match test.values[0] if isinstance(test, ast.BoolOp) else test:
        case ast.Compare(low, [ast.Lt() | ast.LtE()], [high]) | ast.Compare(
            high, [ast.Gt() | ast.GtE()], [low]
        ):
            return f"({ast.unparse(high)}) - ({ast.unparse(low)})"
        case ast.Compare(ast.Name(name) | ast.BinOp(ast.Name(name)), [ast.NotEq() | ast.Eq()]):
            return f"abs({name})"
    return None


class Function:
    def __init__(self, node):
        self.node, self.name = node, node.name
        self.is_pure, node.decorator_list = bool(node.decorator_list), []
        self.types = {it.arg: ast.unparse(it.annotation) for it in node.args.args}
        stored = {
            it.id for it in ast.walk(node) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)
        }
        self.variables = {*self.types, *stored}
        requires, ensures = taken_out(node, "Requires"), taken_out(node, "Ensures")
        self.facts = cases_of(ast.BoolOp(ast.And(), copy.deepcopy(requires)), True)[0]
        self.requires = conjunction([Restated().visit(it) for it in requires])
        self.ensures = conjunction([Restated(lambda it: it).visit(it) for it in copy.deepcopy(ensures)])
        self.conclusion = conjunction([Restated(self.on_entry).visit(it) for it in ensures])
        loops = sorted((it for it in ast.walk(node) if isinstance(it, ast.While)), key=lambda it: it.lineno)
        self.invariants = [(self.invariant(it), loop_measure(it.test)) for it in loops]
        for block in ast.walk(node):
            for part in ("body", "orelse"):
                if isinstance(statements := getattr(block, part, None), list) and statements:
                    setattr(
                        block,
                        part,
                        [it for it in statements if called(getattr(it, "value", None)) != "Assert"]
                        or [ast.Pass()],
                    )
        Restated().visit(node)
        self.calls = [it for it in ast.walk(node) if called(it)]

    def on_entry(self, node):
        for name in ast.walk(node):
            if isinstance(name, ast.Name) and self.types.get(name.id) == "List[int]":
                name.id += "_on_entry"
        return node

    def invariant(self, loop):
        parts = []
        for part in taken_out(loop, "Invariant"):
            with suppress(Untranslated):
                parts.append(Restated().visit(part))
        return conjunction(parts)

    def measure(self):
        """From the first argument that a recursive call moves."""
        for call in (it for it in self.calls if called(it) == self.name):
            for name, given in zip(self.types, call.args, strict=True):
                if isinstance(given, ast.BinOp) and name in names_in(given.left):
                    rises = isinstance(given.op, ast.Add)
                    with suppress(Untranslated):
                        end = bound(self.facts, name, int(rises))[0]
                        return f"({end}) - {name}" if rises else f"{name} - ({end}) + 1"
                    if not rises:
                        return f"{name} + 1"
        return None

    def changes_an_argument(self):
        owners = [
            it.value
            for it in ast.walk(self.node)
            if isinstance(it, ast.Subscript) and isinstance(it.ctx, ast.Store)
        ]
        owners += [it.value for it in ast.walk(self.node) if isinstance(it, ast.Attribute)]
        return any(ast.unparse(it) in self.types for it in owners)

    def declarations(self, *, is_checked):
        lines, measure, names = [], self.measure(), {*self.types, "result"}
        is_called_by_contract = (
            not (self.is_pure or is_checked or self.changes_an_argument()) and self.invariants
        )
        if measure or is_called_by_contract:
            parts = {"requires": self.requires, "ensures": self.ensures, "decreases": measure}
            given = [
                f"{part}={as_lambda(text, names)}"
                for part, text in parts.items()
                if text not in (None, "True")
            ]
            lines.append(f"unknown.contract({', '.join([self.name, *given])})")
        for number, (holds, measure) in enumerate(self.invariants):
            decreases = measure and as_lambda(measure, self.variables)
            lines.append(
                f"unknown.invariant({self.name}, {as_lambda(holds, self.variables)}, {decreases}, {number})"
            )
        return lines


class Program:
    def __init__(self, source):
        self.functions = [Function(it) for it in ast.parse(source).body if isinstance(it, ast.FunctionDef)]
        self.checked = [it for it in self.functions if it.ensures != "True" or not it.is_pure]

    def reached_from(self, function):
        """By its code or by its contracts."""
        reached = [function]
        for caller in reached:
            texts = [caller.requires, caller.ensures, *(holds for holds, _ in caller.invariants)]
            names = names_in(caller.node).union(*(names_in(expression(it)) for it in texts))
            reached += [it for it in self.functions if it.name in names and it not in reached]
        return reached

    def code(self):
        definitions = "\n\n\n".join(ast.unparse(it.node) for it in self.functions)
        return f"from typing import List, Optional, Tuple, cast\n\n\n{definitions}\n"

    def check_of(self, function):
        """It has the function's contract as its premise and its conclusion."""
        lines = [f"{name} = {UNKNOWNS[kind].format(name)}" for name, kind in function.types.items()]
        for other in self.reached_from(function):
            lines += other.declarations(is_checked=other is function)
        lines += self.statement_of(function, "unknown.assume({})")
        return f"@claim.proof()\ndef check_{function.name}(unknown):\n    " + "\n    ".join(lines)

    def statement_of(self, function, assume):
        lists = [name for name in function.types if f"{name}_on_entry" in function.conclusion]
        return [
            assume.format(function.requires),
            *(f"{name}_on_entry = {name}[:]" for name in lists),
            f"result = {function.name}({', '.join(function.types)})",
            f"return {function.conclusion}",
        ]

    def claim_file(self, name):
        heading = f"from lemmacheck import Claim\n\nclaim = Claim('humaneval.p{name[:3]}', 'It is right')"
        return "\n\n\n".join([self.code(), heading, *map(self.check_of, self.checked)]) + "\n"
