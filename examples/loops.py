"""Five functions, proved as they are written, for inputs of every size."""

from lemmacheck import Claim, role


def binary_search(items, target):
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle
    return low


def skips_an_item(items, target):
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle - 1
    return low


@role(builtin=binary_search)
def search(implementation, items, target):
    """`(items, target) -> the first place whose item is at least the target`."""
    return implementation(items, target)


finds = Claim("loops.search", "The result splits the list at the target", roles=[search])


@finds.proof()
def splits_the_list(unknown):
    items, target = unknown.integers("items"), unknown.integer("target")
    unknown.assume(all(items[i] <= items[j] for j in range(len(items)) for i in range(j)))
    unknown.invariant(
        search,
        lambda items, target, low, high: (
            0 <= low <= high <= len(items)
            and all(x < target for x in items[:low])
            and all(x >= target for x in items[high:])
        ),
        decreases=lambda low, high: high - low,
    )
    place = search(items, target)
    return all(x < target for x in items[:place]) and all(x >= target for x in items[place:])


def insertion_sort(items):
    for end in range(len(items)):
        hole = end
        while hole > 0 and items[hole - 1] > items[hole]:
            items[hole - 1], items[hole] = items[hole], items[hole - 1]
            hole -= 1


def is_sorted(items, but_for=None):
    return all(items[i] <= items[j] for j in range(len(items)) if j != but_for for i in range(j))


sorts = Claim("loops.sort", "Insertion sort puts the same items in order")


@sorts.proof()
def sorts_in_place(unknown):
    items, value = unknown.integers("items"), unknown.integer("value")
    copies = items.count(value)  # of any value, so no item is lost or made
    unknown.invariant(
        insertion_sort,
        lambda items, rounds: is_sorted(items[:rounds]) and items.count(value) == copies,
    )
    unknown.invariant(
        insertion_sort,
        lambda items, end, hole: is_sorted(items[: end + 1], but_for=hole) and items.count(value) == copies,
        decreases=lambda hole: hole,
        loop=1,
    )
    insertion_sort(items)
    return is_sorted(items) and items.count(value) == copies


def euclid(a, b):
    while b:
        a, b = b, a % b
    return a


divides = Claim("loops.euclid", "The divisors of the result are the common divisors")


@divides.proof()
def has_the_common_divisors(unknown):
    x, y, d = unknown.integer("x", 0), unknown.integer("y", 0), unknown.integer("d", 1)
    is_common = x % d == 0 and y % d == 0
    unknown.invariant(
        euclid,
        lambda a, b: b >= 0 and (a % d == 0 and b % d == 0) == is_common,
        decreases=lambda b: b,
    )
    return (euclid(x, y) % d == 0) == is_common


def power(base, exponent):
    if exponent == 0:
        return 1
    half = power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


squares = Claim("loops.power", "Repeated squaring gives the power")


@squares.proof()
def is_the_power(unknown):
    base, exponent = unknown.integer("base"), unknown.integer("exponent", 0)
    unknown.contract(
        power,
        requires=lambda exponent: exponent >= 0,
        ensures=lambda base, exponent, result: result == base**exponent,
        decreases=lambda exponent: exponent,
    )
    return power(base, exponent) == base**exponent


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def quickly(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


rabbits = Claim("loops.fibonacci", "The loop gives the Fibonacci number, which is below 2^n")


@rabbits.proof()
def is_the_definition(unknown):
    n = unknown.integer("n", 0)
    unknown.contract(fibonacci, requires=lambda n: n >= 0, decreases=lambda n: n)
    unknown.invariant(quickly, lambda a, b, rounds: (a, b) == (fibonacci(rounds), fibonacci(rounds + 1)))

    def is_small(n):
        if n > 1:
            is_small(n - 1)
            is_small(n - 2)

    unknown.contract(
        is_small,
        requires=lambda n: n >= 0,
        ensures=lambda n: fibonacci(n) < 2**n,
        decreases=lambda n: n,
    )
    is_small(n)
    return quickly(n) == fibonacci(n) < 2**n
