"""The compiled search for a shattered set. `impl.dimension.vc` explains it."""

from typing import Any, TypeAlias

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from lemmacheck.impl.kernels import inlined, kernel

Array: TypeAlias = NDArray[Any]
Lists: TypeAlias = tuple[Array, Array]  # (starts, items): list i is items[starts[i] : starts[i + 1]]

# A candidate is one integer, so that one `min` and one comparison serve: from the top, the size of the
# smallest cell that it would make, which cell that is, and its point.
CELL_SHIFT, SIZE_SHIFT = 24, 48
FIELD, LARGE = (1 << 24) - 1, (1 << 15) - 1


@intrinsic  # type: ignore[untyped-decorator]
def popcount(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inlined
def _listed(lists: Lists, index: int) -> Array:
    starts, items = lists
    return items[starts[index] : starts[index + 1]]


@kernel
def partners(by_point: Lists, by_concept: Lists, root: int, least: int, shared: Array) -> Array:
    """The root, then the earlier points that with it get each of the four labellings `least` times.

    `shared` is scratch space, all zero before and after.
    """
    concepts, own = len(by_concept[0]) - 1, _listed(by_point, root)
    points = np.empty(root + 2, np.intp)
    points[0], met = root, 1
    for concept in own:
        for point in _listed(by_concept, concept):
            if point >= root:
                break
            points[met] = point
            met += shared[point] == 0
            shared[point] += 1
    kept = 1
    for point in points[1:met]:
        both, ones = shared[point], len(_listed(by_point, point))
        shared[point] = 0
        points[kept] = point
        kept += min(both, ones - both, len(own) - both, concepts - ones - len(own) + both) >= least
    return points[:kept]


@kernel
def merge_equal_concepts(by_point: Lists, points: Array, kinds: Array) -> tuple[Array, int]:
    """Numbers the concepts so that those equal on the points share a number.

    Gives the number for each 1 of each point in turn, and how many there are. `kinds` is zero scratch space.
    """
    ones = 0
    for point in points:
        ones += len(_listed(by_point, point))
    split_into = np.zeros(ones + 1, np.intp)
    latest, untouched = 0, len(kinds)
    for point in points:
        earlier = latest
        for concept in _listed(by_point, point):
            kind = kinds[concept]
            untouched -= kind == 0
            if split_into[kind] <= earlier:
                latest += 1
                split_into[kind] = latest
            kinds[concept] = split_into[kind]
    numbers, places = np.zeros(latest + 1, np.intp), np.zeros(ones, np.int32)
    distinct = one = 0
    for point in points:
        for concept in _listed(by_point, point):
            if not numbers[kinds[concept]]:
                distinct += 1
                numbers[kinds[concept]] = distinct
            places[one] = numbers[kinds[concept]] - 1
            one += 1
    for point in points:
        for concept in _listed(by_point, point):
            kinds[concept] = 0
    return places, distinct + (untouched > 0)


@kernel
def pack(by_point: Lists, points: Array, places: Array, concepts: int) -> Array:
    """The points as sets of concepts: entry [w, i] holds concepts 64w to 64w + 63 of point i."""
    sets = np.zeros(((concepts + 63) // 64, len(points)), np.int64)
    start = 0
    for i in range(len(points)):
        end = start + len(_listed(by_point, points[i]))
        for place in places[start:end]:
            sets[place >> 6, i] |= 1 << (place & 63)
        start = end
    return sets


@inlined
def _sort_descending(keys: Array, count: int) -> None:
    """Shell sort: numba's own sort takes as long to compile as all of this module."""
    gap = count
    while gap > 1:
        gap = gap // 4 + 1
        for i in range(gap, count):
            key, place = keys[i], i
            while place >= gap and keys[place - gap] < key:
                keys[place] = keys[place - gap]
                place -= gap
            keys[place] = key


@kernel
def extend(sets: Array, concepts: int, branches: int, path: Array, chosen: Array, steps: int) -> bool:
    """Looks for len(path) shattered points, and leaves them in `chosen`.

    `path` holds the branch taken at each level. After about `steps` steps the search pauses, and a call with
    the same path resumes it. It is over when path[0] reaches `branches`.

    At each level the candidates are sorted from the best. Branch 0 is greedy: the best, then any others.
    Branch b takes candidate b as the worst of those still to choose, which keeps its subtree small.
    """
    size, (words, points) = len(path), sets.shape
    candidates, counts = np.zeros((size, points), np.int64), np.zeros(size, np.intp)
    # A cell is a run of the nonzero words of its set. Cell c of level k has its run at spans[2^k + c].
    places, masks = np.empty((size, concepts + 1), np.intp), np.empty((size, concepts + 1), np.int64)
    spans = np.zeros((1 << size, 2), np.intp)
    for word in range(words):
        places[0, word], masks[0, word] = word, -1
    masks[0, words - 1] = ~(-2 << ((concepts - 1) & 63))
    for point in range(points):
        candidates[0, point] = point
    spans[1, 1], counts[0], level = words, points, 0
    while path[0] < branches:
        branch, below = path[level], level + 1
        if branch == counts[level]:
            path[level] = 0
            level -= 1
            path[level] += 1
            continue
        point = chosen[level] = candidates[level, branch] & FIELD
        if below == size:
            return True
        missing, least = size - below, 1 << (size - below - 1)
        count = (branch if branch else counts[level]) - 1
        for i in range(count):
            candidates[below, i] = LARGE << SIZE_SHIFT | candidates[level, i + 1] & FIELD
        # The smallest cell strikes out the most candidates, and the cells beside it tend to be small too.
        smallest, end = candidates[level, branch] >> CELL_SHIFT & FIELD, 0
        for turn in range(1 << below):
            if count < missing:
                break
            cell = smallest ^ turn
            parent, flip = (1 << level) + (cell >> 1), (cell & 1) - 1
            start, members = end, 0
            for entry in range(spans[parent, 0], spans[parent, 1]):
                word = places[level, entry]
                mask = masks[level, entry] & (sets[word, point] ^ flip)
                places[below, end], masks[below, end] = word, mask
                end += mask != 0
                members += popcount(mask)
            spans[(1 << below) + cell, 0], spans[(1 << below) + cell, 1] = start, end
            steps -= count * (end - start + 1)
            kept = 0
            for i in range(count):
                key, ones = candidates[below, i], 0
                for entry in range(start, end):
                    ones += popcount(masks[below, entry] & sets[places[below, entry], key & FIELD])
                rarer, half = min(ones, members - ones), 2 * cell + (2 * ones < members)
                made = min(rarer, LARGE) << SIZE_SHIFT | half << CELL_SHIFT | key & FIELD
                candidates[below, kept] = min(key, made)
                kept += rarer >= least
            count = kept
        if count >= missing:
            _sort_descending(candidates[below], count)
            counts[below], level = count, below
            continue
        path[level] += 1
        if steps < 0:
            break
    return False
