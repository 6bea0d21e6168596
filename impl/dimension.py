"""VC and Littlestone dimension of a 0/1 matrix with a row for each concept."""

from functools import cache

from lemmacheck.impl.bits import Points, to_number


def _columns(matrix: Points) -> set[int]:
    return {to_number(column) for column in matrix.T}


def vc_dimension(matrix: Points) -> int:
    def grow(cells: list[int], points: list[int]) -> int:
        points = [x for x in points if all(0 != cell & x != cell for cell in cells)]
        halves = ([half for cell in cells for half in (cell & x, cell & ~x)] for x in points)
        return max((1 + grow(split, points[:i]) for i, split in enumerate(halves)), default=0)

    return grow([(1 << len(matrix)) - 1], list(_columns(matrix)))


def littlestone_dimension(matrix: Points) -> int:
    points = _columns(matrix)

    @cache
    def reaches(concepts: int, depth: int) -> bool:
        return concepts.bit_count() >> depth > 0 and (
            depth == 0
            or any(reaches(concepts & x, depth - 1) and reaches(concepts & ~x, depth - 1) for x in points)
        )

    depth = 0
    while reaches((1 << len(matrix)) - 1, depth + 1):
        depth += 1
    return depth
