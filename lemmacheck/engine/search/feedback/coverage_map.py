"""Which blocks the cases of a search have run, and how often.

As in AFL, the count of a block falls in a bucket, and a case is new if it fills a bucket that was empty.
"""

from collections.abc import Mapping

from lemmacheck.engine.instrument import Definition
from lemmacheck.engine.results import FunctionCoverage
from lemmacheck.engine.search.feedback.probes import Probes

_COUNTED_EXACTLY = 8  # each count up to this is a bucket; above it, each power of two is
_MAXIMA_UP_TO = 32  # and up to this, a count that is higher than any before is new too
_PATHS_KEPT = 64  # in small code, so is a new set of blocks, though each has run before
_EXACT_COUNTS_KEPT = 200_000


class CoverageMap:
    def __init__(self) -> None:
        self.probes: dict[Definition, Probes] = {}
        self.blocks_missed: set[int] = set()  # in the functions that have been called
        self._not_yet_called: dict[int, list[int]] = {}  # as in `Probes.functions`
        self._buckets: set[tuple[int, int]] = set()  # each a block and a bucket
        self._exact_counts: set[tuple[int, int]] = set()  # each a block and a count; only to save time
        self._most_hits: dict[int, int] = {}
        self._paths: set[frozenset[int]] = set()

    @property
    def blocks_reached(self) -> int:
        return len(self._most_hits)

    def add_definition(self, definition: Definition, probes: Probes) -> None:
        self.probes[definition] = probes
        self._not_yet_called |= probes.functions

    def add_case(self, hits: Mapping[int, int]) -> bool:
        """Takes how often a case ran each block. Gives whether that is new."""
        is_new = len(self._paths) < _PATHS_KEPT and frozenset(hits) not in self._paths
        if is_new:
            self._paths.add(frozenset(hits))
        if not (unseen := hits.items() - self._exact_counts):
            return is_new
        if len(self._exact_counts) < _EXACT_COUNTS_KEPT:
            self._exact_counts |= unseen
        buckets_before = len(self._buckets)
        for block, _ in unseen:
            self.blocks_missed.update(self._not_yet_called.pop(block, ()))
        for block, count in unseen:
            self._buckets.add((block, count if count <= _COUNTED_EXACTLY else -count.bit_length()))
            self.blocks_missed.discard(block)
            if count > self._most_hits.get(block, 0):
                self._most_hits[block] = count
                is_new |= count <= _MAXIMA_UP_TO
        return is_new or len(self._buckets) > buckets_before

    def was_called(self, definition: Definition) -> bool:
        return not self.probes[definition].functions.keys() <= self._not_yet_called.keys()

    def summary(self, definition: Definition) -> FunctionCoverage:
        probes, missed = self.probes[definition], self.blocks_missed
        lines_missed = {line for block in probes.lines.keys() & missed for line in probes.lines[block]}
        lines_run = {line for block in probes.lines.keys() - missed for line in probes.lines[block]}
        return FunctionCoverage(
            file=definition.file,
            function=definition.name,
            line=definition.node.lineno,
            lines_missed=sorted(lines_missed - lines_run),
            branches_missed=sorted(
                (line, if_true in missed)
                for line, if_true, if_false in probes.branches
                if (if_true in missed) != (if_false in missed)
            ),
        )
