"""Enumerates the runs of a function that makes choices.

Method. A running function cannot be copied, so it runs again from the start for each path through its tree of
choices. A run replays the choices of an earlier one up to some point, takes the next option there, and takes
the first option of each new choice after that. The options that it passes over wait in a `Frontier`.

    tree = ChoiceEnumerator()
    while tree:
        path = tree.take()
        print(path.choose(2), path.choose(3))       # 0 0, 0 1, 0 2, 1 0, 1 1, 1 2

The exact computation of probabilities and the prover's run of every input are such trees. The prover's search
over symbolic paths uses the frontier only, since it asks z3 which options exist and merges paths.

Limits. The function must make the same choices whenever it gets the same options. `Diverged` says that it did
not.

Reference. Godefroid, "Model Checking for Programming Languages using VeriSoft", POPL 1997.
"""

import heapq
import itertools
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeAlias, TypeVar

T = TypeVar("T")

Choice: TypeAlias = int | tuple[Any, ...]  # a number of options, or a label for each, such as its probability
Step: TypeAlias = tuple[Choice, int]  # a choice, and the option that was taken


class Diverged(Exception):
    """The function made another choice than when it last came this way."""


class Frontier(Generic[T]):
    """What waits to be explored. The groups take turns, so that a very large one starves no other.

    In a group the cheapest comes first. Of equals the newest does, which is depth first and saves memory.
    """

    def __init__(self, first: T) -> None:
        self._groups: OrderedDict[Hashable, list[tuple[float, int, T]]] = OrderedDict()
        self._newest_first = itertools.count(0, -1)
        self.add(first, 0)

    def __bool__(self) -> bool:
        return bool(self._groups)

    def add(self, item: T, cost: float, group: Hashable = None) -> None:
        heapq.heappush(self._groups.setdefault(group, []), (cost, next(self._newest_first), item))

    def take(self) -> T:
        group, waiting = self._groups.popitem(last=False)
        item = heapq.heappop(waiting)[-1]
        if waiting:
            self._groups[group] = waiting
        return item


class Replay:
    """Gives a function the options of the recorded steps, and no others."""

    def __init__(self, steps: list[Step]) -> None:
        self.steps, self._depth = steps, 0

    @property
    def is_finished(self) -> bool:
        return self._depth == len(self.steps)

    def choose(self, choice: Choice) -> int:
        """The option to take, counted from 0."""
        if self._depth == len(self.steps):
            self._extend(choice)
        recorded, option = self.steps[self._depth]
        if recorded != choice:
            raise Diverged
        self._depth += 1
        return option

    def _extend(self, choice: Choice) -> None:
        raise Diverged


# The paths that follow some steps up to a depth, at some cost, and then take the option of one more step or a
# later option. The steps are shared with the path that they branch off, and so are not cut to length.
_Branch: TypeAlias = tuple[list[Step], int, float, Step | None]


class TreePath(Replay):
    """One run of the function. After its recorded steps it goes on with new choices."""

    def __init__(self, tree: "ChoiceEnumerator", branch: _Branch) -> None:
        steps, depth, self.cost, turn = branch
        super().__init__(steps[:depth])
        self._waiting, self._cost_of = tree.waiting, tree.cost_of
        if turn:
            self._extend(*turn)

    def _extend(self, choice: Choice, option: int = 0) -> None:
        if option + 1 < (choice if isinstance(choice, int) else len(choice)):
            later = self.steps, len(self.steps), self.cost, (choice, option + 1)
            self._waiting.add(later, self.cost + self._cost_of(choice, option + 1))
        self.steps.append((choice, option))
        self.cost += self._cost_of(choice, option)

    def postpone(self) -> None:
        """Puts the rest of this path back in the frontier. The caller then abandons the run."""
        self._waiting.add((self.steps, len(self.steps), self.cost, None), self.cost)


class ChoiceEnumerator:
    """Gives the cheapest path first. The options of a choice must be in order of their cost."""

    def __init__(self, cost_of: Callable[[Choice, int], float] = lambda choice, option: 0) -> None:
        self.cost_of = cost_of
        self.waiting = Frontier[_Branch](([], 0, 0, None))

    def __bool__(self) -> bool:
        """Whether any path is left."""
        return bool(self.waiting)

    def take(self) -> TreePath:
        return TreePath(self, self.waiting.take())
