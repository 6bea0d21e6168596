"""Runs each input in turn, where there are few inputs and too many paths.

The values are plain, but the function still runs in the interpreter. That undoes its changes, and refuses
chance and the world outside.
"""

from typing import Any, NoReturn

from lemmacheck.engine.enumerator import ChoiceEnumerator, Diverged, Replay
from lemmacheck.engine.exceptions import PremiseUnmet
from lemmacheck.engine.proofs.exploration.endings import Exploration
from lemmacheck.engine.proofs.exploration.runner import InterpretedUnknowns, Runner, most_steps_of_a_search
from lemmacheck.engine.proofs.refusals import KEEPS_STATE, Restart, TooMuchWork
from lemmacheck.engine.proofs.symbolic.path import Path, PendingPath
from lemmacheck.engine.proofs.symbolic.proof_state import ProofState
from lemmacheck.engine.proofs.unknowns import Sort


def try_every_input(runner: Runner, proof: ProofState) -> Exploration:
    proof.merges = proof.trusts_circuits = False
    found, tree, steps = Exploration(), ChoiceEnumerator(), 0
    while tree and not found.refusal:
        path = Path(proof, PendingPath([]))
        run = runner.interpret(path, unknowns := _EnumeratedUnknowns(path, tree.take()))
        if isinstance(run.error, Restart):
            return try_every_input(runner, proof)
        if run.fails:
            found.counterexample = unknowns.values
            break
        found.add(run)
        found.left_to_reader, found.refusal = unknowns.left_to_reader, run.refusal
        steps += path.steps
        if tree and (steps > 2 * most_steps_of_a_search() or proof.smt.budget.left <= 0):
            found.refusal = TooMuchWork(f"paths are left after {steps:,} steps ({path.here()})")
    return found


class _EnumeratedUnknowns(InterpretedUnknowns):
    """Makes each bit, bool and bounded int a choice in the tree. Any other unknown is refused."""

    def __init__(self, path: Path, choices: Replay) -> None:
        super().__init__(path)
        self._choices = choices
        self.values: dict[str, Any] = {}
        self._declared: dict[str, object] = {}

    def again(self) -> "_EnumeratedUnknowns":
        return _EnumeratedUnknowns(Path(self.path.proof, PendingPath([])), Replay(self._choices.steps))

    def _entry(self, name: str, default: Any) -> Any:
        return self.values[name] if name in self.values else self._cannot_list(name)

    def _cannot_list(self, name: str) -> NoReturn:
        self.path.refuse(f"there are too many paths, and the values of {name} cannot be listed", TooMuchWork)

    def _is_new(self, name: str, what: object) -> bool:
        self.path.has_unknowns = True
        if self._declared.setdefault(name, what) != what:
            self._cannot_list(name)
        return name not in self.values

    def _pick(self, low: int, high: int) -> int:
        """The first option is the value nearest to zero."""
        if low > high:
            raise PremiseUnmet
        size, nearest_to_zero = high - low + 1, min(max(low, 0), high)
        try:
            return low + (nearest_to_zero - low + self._choices.choose(size)) % size
        except Diverged:
            self.path.refuse(f"{KEEPS_STATE}: it now asks for other unknowns")

    def _bits(self, name: str, count: int) -> list[Any]:
        if self._is_new(name, count):
            self.values[name] = "".join(str(self._pick(0, 1)) for _ in range(count))
        return super()._bits(name, count)

    def _integers(self, name: str, count: int | None, low: int | None, high: int | None) -> list[Any]:
        if low is None or high is None:
            self._cannot_list(name)
        if self._is_new(name, (count, low, high)):
            picked = [self._pick(low, high) for _ in range(1 if count is None else count)]
            self.values[name] = picked[0] if count is None else picked
        return super()._integers(name, count, low, high)

    def _value(self, name: str, sort: Sort) -> Any:
        if self._is_new(name, sort) and sort is bool:
            self.values[name] = bool(self._pick(0, 1))
        return super()._value(name, sort)
