"""Runs a function in the prover, on unknowns that are held to given values, and in Python on the values."""

import random
import sys
from contextlib import contextmanager

from lemmacheck.engine.proofs.exploration.runner import Runner
from lemmacheck.engine.proofs.exploration.symbolic_unknowns import SymbolicUnknowns
from lemmacheck.engine.proofs.interpreter import operations
from lemmacheck.engine.proofs.numeric import floats
from lemmacheck.engine.proofs.numeric.arithmetic import truth
from lemmacheck.engine.proofs.refusals import PathStop, Restart
from lemmacheck.engine.proofs.smt.solver import Solver
from lemmacheck.engine.proofs.symbolic.path import Path, PendingPath
from lemmacheck.engine.proofs.symbolic.proof_state import ProofState
from lemmacheck.engine.proofs.symbolic.values import is_symbolic
from lemmacheck.engine.proofs.text.rows import Row, Slot
from lemmacheck.engine.proofs.text.strings import make_string

REFUSED = "refused"


class Plain:
    """An argument that the prover gets as it is."""

    def __init__(self, value):
        self.value = value

    def __repr__(self):
        return f"Plain({self.value!r})"


def comparable(value):
    """With its type, and so that -0.0 is not 0.0 and a NaN is a NaN."""
    if type(value) in (list, tuple):
        return type(value), [comparable(it) for it in value]
    if type(value) is dict:
        return dict, comparable(list(value.items()))
    return type(value), repr(value) if type(value) is float else value


def outcome_of_error(error):
    return type(error), (error.start, error.end) if isinstance(error, UnicodeError) else None


def in_python(function, arguments):
    try:
        return comparable(function(*(it.value if type(it) is Plain else it for it in arguments)))
    except Exception as error:
        return outcome_of_error(error)


def pinned(unknown, name, value, rng):
    """An unknown that this path holds to the value. A string also gets slots that turn out to be absent."""
    if type(value) is Plain:
        return value.value
    if type(value) is bool:
        unknown.assume((flag := unknown.boolean(name)) == value)
        return flag
    if type(value) is int:
        size = 2 ** (value.bit_length() + 9)
        unknown.assume((whole := unknown.integer(name, -size, size)) == value)
        return whole
    if type(value) is float:
        unknown.boolean(name)
        number = floats.float_variable(name)
        unknown.path.assume(unknown.path.smt.make("eq", number.term, floats.term_of(value)))
        return number.within(value - 1, value + 2) if rng.random() < 0.5 else number
    slots, is_dense = [], rng.random() < 0.4
    for code in [*(map(ord, value) if type(value) is str else value), None]:
        if not is_dense and rng.random() < 0.3:
            slots.append((False, rng.choice(b"ab \n1")))
        slots += [] if code is None else [(True, code)]
    row, high = [], sys.maxunicode if type(value) is str else 255
    for place, (is_there, code) in enumerate(slots):
        is_sure = is_there and (is_dense or rng.random() < 0.5)
        guard = is_sure or truth(pinned(unknown, f"{name} has {place}", is_there, rng))
        unknown.assume((symbol := unknown.integer(f"{name} at {place}", 0, high)) == code)
        row.append(Slot(guard, symbol if rng.random() < 0.85 else code))
    return make_string(type(value), Row(row))


def evaluated(value, model):
    if type(value) in (list, tuple):
        return type(value)(evaluated(it, model) for it in value)
    if type(value) is dict:
        return {key: evaluated(it, model) for key, it in value.items()}
    if type(value) is floats.SymbolicFloat:  # by its term, and not by Python's arithmetic
        return floats.SymbolicFloat(lambda: value.term).value_in(model)
    return value.value_in(model) if is_symbolic(value) else value


def forced(value):
    """Deferred text is worked out, and each float's term is built."""
    if type(value) in (list, tuple):
        return type(value)(map(forced, value))
    if type(value) is floats.SymbolicFloat:
        assert value.term
    return make_string(value.kind, value.row) if is_symbolic(value) and hasattr(value, "row") else value


@contextmanager
def prover():
    """Gives `run(function, arguments)`, whose answer is like that of `in_python`, or else is REFUSED."""
    smt = Solver()

    def run(function, arguments):
        proof, answers = ProofState(smt, trusts_circuits=False), []

        def check(unknown):
            rng = random.Random(repr(arguments))
            unknown.boolean("begun")
            given = [pinned(unknown, f"x{place}", it, rng) for place, it in enumerate(arguments)]
            try:
                result = forced(operations.call(function, *given))
            except PathStop:
                raise
            except Exception as error:
                answers.append(outcome_of_error(error))
            else:
                answers.append(comparable(evaluated(result, unknown.path.model())))
            return True

        check.__globals__["__name__"] = "lemmacheck.engine.proofs.differential"  # so it is not interpreted
        while True:
            smt.reset_limits()
            path = Path(proof, PendingPath([]))
            ended = Runner(check).interpret(path, SymbolicUnknowns(path))
            if not isinstance(path.ended_by, Restart):
                break
        if ended.refusal:
            return REFUSED
        if ended.error:
            raise ended.error
        return answers[-1]

    try:
        yield run
    finally:
        smt.close()
