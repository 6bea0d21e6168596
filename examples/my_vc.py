"""Two VC-dimension routines. The first has a mistake."""

from itertools import combinations


def shatters(matrix, columns):
    return len({tuple(row) for row in matrix[:, columns].tolist()}) == 2 ** len(columns)


def greedy(matrix):
    chosen = []
    for column in range(matrix.shape[1]):
        if shatters(matrix, [*chosen, column]):
            chosen.append(column)
    return len(chosen)


def by_subsets(matrix):
    if matrix.size > 1000:
        raise NotImplementedError
    size = 0
    while any(shatters(matrix, list(columns)) for columns in combinations(range(matrix.shape[1]), size + 1)):
        size += 1
    return size
