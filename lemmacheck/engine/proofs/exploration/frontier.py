"""The paths that are yet to be followed, in an order that finds a fault before the limit is reached."""

import heapq
import itertools
from collections import OrderedDict

from lemmacheck.engine.proofs.symbolic.path import Decision, PendingPath

_DEEP = 24  # forks; deeper paths wait, so that a loop with no bound hides nothing


class Frontier:
    """The branching lines take turns, so that one with very many paths starves no other."""

    def __init__(self) -> None:
        self._by_line: OrderedDict[str, list[tuple[int, int, PendingPath]]] = OrderedDict()
        self._newest_first = itertools.count(0, -1)
        self.add(PendingPath([]))

    def __bool__(self) -> bool:
        return bool(self._by_line)

    def add(self, route: PendingPath) -> None:
        forks = sum(type(entry) is Decision and entry.is_fork for entry in route.trace)
        waiting = self._by_line.setdefault(route.branched_at, [])
        heapq.heappush(waiting, (forks // _DEEP, next(self._newest_first), route))

    def take(self) -> PendingPath:
        line, waiting = self._by_line.popitem(last=False)
        route = heapq.heappop(waiting)[-1]
        if waiting:
            self._by_line[line] = waiting
        return route
