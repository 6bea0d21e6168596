"""The paths that are yet to be followed, in an order that finds a fault before the limit is reached."""

import heapq
import itertools
from collections import OrderedDict

from lemmacheck.engine.traced.path import Route

_DEEP = 24  # forks; deeper paths wait, so that a loop with no bound hides nothing


class Frontier:
    """The branching instructions take turns, so that one with very many paths starves no other."""

    def __init__(self) -> None:
        self._by_instruction: OrderedDict[tuple[str, int], list[tuple[int, int, Route]]] = OrderedDict()
        self._newest_first = itertools.count(0, -1)
        self.add(Route([]))

    def __bool__(self) -> bool:
        return bool(self._by_instruction)

    def add(self, route: Route) -> None:
        forks = sum(decision.is_fork for decision in route.decisions)
        waiting = self._by_instruction.setdefault((route.branched_at, route.instruction), [])
        heapq.heappush(waiting, (forks // _DEEP, next(self._newest_first), route))

    def take(self) -> Route:
        instruction, waiting = self._by_instruction.popitem(last=False)
        route = heapq.heappop(waiting)[-1]
        if waiting:
            self._by_instruction[instruction] = waiting
        return route
