"""Forty faults that random inputs seldom meet, under general strategies. `rare_faults.py` measures on them.

There are ten kinds, with four of each. Two of each kind were kept back while the search was tuned.
Each check returns True on right code, and `witness` is an input on which it does not.
"""

import heapq
import math
import re
from collections import OrderedDict
from dataclasses import dataclass
from itertools import pairwise

from hypothesis import strategies as st

INTEGERS, FLOATS = st.integers(), st.floats(allow_nan=False, allow_infinity=False)
TREES = st.recursive(INTEGERS, lambda trees: st.lists(trees), max_leaves=30)


@dataclass
class Fault:
    kind: str
    check: object
    strategies: dict
    witness: tuple
    is_kept_back: bool


FAULTS: dict[str, Fault] = {}


def fault(kind, witness, **strategies):
    def register(check):
        of_this_kind = sum(it.kind == kind for it in FAULTS.values())
        FAULTS[check.__name__] = Fault(kind, check, strategies, witness, is_kept_back=of_this_kind % 2 == 1)
        return check

    return register


def steps(*names, keys=INTEGERS):
    return st.lists(st.tuples(st.sampled_from(names), keys))


# A constant that is derived, and no literal.


@fault("derived constant", (411_522_630,), n=INTEGERS)
def affine(n):
    return 3 * n + 7 != 1_234_567_897


@fault("derived constant", (86_400 * 20_000 + 3600 * 13 + 60 * 37 + 11,), seconds=INTEGERS)
def moment(seconds):
    days, rest = divmod(seconds, 86_400)
    return not (days == 20_000 and rest // 3600 == 13 and rest % 3600 == 60 * 37 + 11)


@fault("derived constant", (0x5EED_1234 ^ 0x0BAD_F00D,), n=INTEGERS)
def masked(n):
    key = 0x5EED_1234
    return n ^ key != 0x0BAD_F00D


@fault("derived constant", (77_777,), n=INTEGERS)
def triangle(n):
    return n * (n + 1) // 2 != 3_024_669_753


# A relation between arguments.


@fault("relation", (1001, 1001 * 17 + 4242), a=INTEGERS, b=INTEGERS)
def proportional(a, b):
    return not (a > 1000 and b == 17 * a + 4242)


@fault("relation", (61_000, 39_003), a=INTEGERS, b=INTEGERS)
def sum_and_difference(a, b):
    if a + b == 100_003:
        return a - b != 21_997
    return True


@fault("relation", ("abcdef", "fedcba"), word=st.text(), other=st.text())
def mirrored(word, other):
    return not (len(set(word)) > 5 and other == word[::-1])


@fault("relation", ([5000, 1, 2, 3, 4], 5010), items=st.lists(INTEGERS), total=INTEGERS)
def exact_total(items, total):
    return not (len(set(items)) >= 5 and total > 5000 and sum(items) == total)


# A checksum.


@fault("checksum", (b"\x07\x01\x02\x03\x00\x0d",), packet=st.binary())
def summed_packet(packet):
    if len(packet) < 6 or packet[0] != 7:
        return True
    return sum(packet[:-2]) != int.from_bytes(packet[-2:], "big")


@fault("checksum", ("4000000000000002",), number=st.text())
def card_number(number):
    if len(number) != 16 or not all("0" <= digit <= "9" for digit in number):
        return True
    digits = [int(digit) for digit in reversed(number)]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return not (total % 10 == 0 and number[0] == "4")


@fault("checksum", ([0, 0, 0, 31_337],), words=st.lists(INTEGERS))
def rolling_hash(words):
    digest = 0
    for word in words:
        digest = (31 * digest + word) % 1_000_003
    return not (len(words) >= 4 and digest == 31_337)


@fault("checksum", (b"\xaa\x55\x03abc" + bytes([ord("a") ^ ord("b") ^ ord("c")]),), frame=st.binary())
def framed(frame):
    if frame[:2] != b"\xaa\x55" or len(frame) < 7 or frame[2] != len(frame) - 4:
        return True
    parity = 0
    for byte in frame[3:-1]:
        parity ^= byte
    return parity != frame[-1]


# Nested conditions.


@fault("nested conditions", (4711, 90_001, -313), a=INTEGERS, b=INTEGERS, c=INTEGERS)
def three_gates(a, b, c):
    if a == 4711:
        if 90_000 < b < 90_010:
            return c != -313
        return True
    return True


@fault("nested conditions", (2100, 2, 29), year=INTEGERS, month=INTEGERS, day=INTEGERS)
def leap_day(year, month, day):
    is_leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    if 1900 < year < 2400 and month == 2 and day == 29:
        return is_leap == (year % 4 == 0)
    return True


@fault("nested conditions", ([9, 200, 3000, 40_000],), items=st.lists(INTEGERS))
def rising_bands(items):
    for at in range(len(items) - 3):
        a, b, c, d = items[at : at + 4]
        if 5 < a < 10 and 190 < b < 210 and 2990 < c < 3010 and 39_990 < d < 40_010:
            return False
    return True


@fault("nested conditions", (8443, "admin", True), port=INTEGERS, user=st.text(), secure=st.booleans())
def route(port, user, secure):
    if port // 1000 == 8 and port % 1000 == 443 and secure:
        return user != "ad" + "min".lower()
    return True


# A keyword in a string.


@fault("keyword", ("x DROP table",), query=st.text())
def dropped(query):
    words = query.lower().split()
    return not any(first == "drop" and second == "table" for first, second in pairwise(words))


@fault("keyword", ("<![CDATA[]]>",), text=st.text())
def empty_section(text):
    start = text.find("<![CDATA[")
    return start < 0 or not text[start + 9 :].startswith("]]>")


@fault("keyword", ("AB12\n",), text=st.text())
def last_newline(text):
    return not re.match(r"^[A-Z]{2}[0-9]{2}$", text) or len(text) == 4


@fault("keyword", ("mode=unsafe;level=9",), text=st.text())
def options(text):
    pairs = dict(part.split("=", 1) for part in text.split(";") if "=" in part)
    return not (pairs.get("mode") == "unsafe" and pairs.get("level") == "9")


# A key in a dict.


@fault("key", ({"timeout": -1},), config=st.dictionaries(st.text(), INTEGERS))
def negative_timeout(config):
    return config.get("timeout", 30) != -1


@fault("key", ({"min": 900, "max": 899},), config=st.dictionaries(st.text(), INTEGERS))
def crossed_limits(config):
    if "min" in config and "max" in config and config["min"] > 500:
        return config["max"] != config["min"] - 1
    return True


@fault(
    "key",
    ({"user": {"role": "root"}},),
    record=st.dictionaries(st.text(), st.dictionaries(st.text(), st.text())),
)
def nested_key(record):
    return record.get("user", {}).get("role") != "root"


@fault("key", ({65_537: "x", 131_074: "y"},), table=st.dictionaries(INTEGERS, st.text()))
def colliding_keys(table):
    buckets = [key % 65_537 for key in table if key > 60_000]
    return buckets.count(0) < 2


# A narrow range of floats, or the edge of a unit.


@fault("narrow range", (1234.5675,), x=FLOATS)
def window(x):
    return not 1234.567 < x < 1234.568


@fault("narrow range", (999_960,), size=st.integers(min_value=0))
def thousand_kilobytes(size):
    for unit in ("B", "kB", "MB", "GB"):
        if size < 1000:
            return len(f"{size:.1f} {unit}".split(".")[0]) < 4
        size /= 1000
    return True


@fault("narrow range", (3.0, 4.0), x=FLOATS, y=FLOATS)
def on_the_circle(x, y):
    return not (x > 1 and y > 1 and abs(math.hypot(x, y) - 5) < 1e-6)


@fault("narrow range", (3599.7,), seconds=FLOATS)
def sixty_minutes(seconds):
    if not 600 <= seconds < 3600:
        return True
    minutes, _ = divmod(round(seconds), 60)
    return minutes < 60


# Operations in the right order.


@fault(
    "order",
    ([(name, 0) for name in ["open", "auth", "begin", "write", "abort", "commit"]],),
    calls=steps("open", "auth", "begin", "write", "abort", "commit", "close", "ping"),
)
def six_calls(calls):
    wanted, stage = ["open", "auth", "begin", "write", "abort", "commit"], 0
    for name, _ in calls:
        stage = stage + 1 if name == wanted[stage] else 0
        if stage == len(wanted):
            return False
    return True


@fault(
    "order",
    ([("put", key) for key in range(1, 6)] + [("get", 1), ("drop", 2), ("put", 6), ("put", 7), ("get", 1)],),
    calls=steps("put", "get", "drop"),
)
def stale_cache(calls):
    cache, promoted, dropped_since = OrderedDict(), None, False
    for name, key in calls:
        if name == "put":
            cache[key] = key
            if len(cache) > 5:
                cache.popitem(last=False)
                if dropped_since and promoted in cache:
                    del cache[promoted]
                    cache[promoted] = None
        elif name == "drop" and key in cache and key != promoted:
            del cache[key]
            dropped_since = promoted is not None
        elif name == "get" and key in cache:
            if cache[key] is None:
                return False
            if len(cache) == 5:
                cache.move_to_end(promoted := key)
    return True


@fault(
    "order",
    ([("push", 0)] * 12 + [("pop", 0)] * 12 + [("undo", 0)],),
    calls=steps("push", "pop", "undo", "clear"),
)
def drained_stack(calls):
    size = deepest = 0
    for name, _ in calls:
        if name == "push":
            size += 1
            deepest = max(deepest, size)
        elif name == "pop" and size:
            size -= 1
        elif name == "clear":
            size = deepest = 0
        elif name == "undo" and deepest >= 12 and not size:
            return False
    return True


@fault(
    "order",
    ([("add", key) for key in range(40)] + [("remove", key) for key in range(20)] + [("add", 0)],),
    calls=steps("add", "remove"),
)
def lazy_heap(calls):
    heap, removed, present, rebuilt = [], set(), set(), set()
    for name, key in calls:
        if name == "add" and key not in present:
            if key in rebuilt:
                return False
            present.add(key)
            removed.discard(key)
            heapq.heappush(heap, key)
        elif name == "remove" and key in present:
            present.remove(key)
            removed.add(key)
            if len(heap) >= 32 and len(removed) >= 16:
                heap, rebuilt, removed = sorted(present), removed, set()
    return True


# A rare shape of tree.


def depth_of(tree):
    return 1 + max(map(depth_of, tree), default=0) if isinstance(tree, list) else 0


def shape_of(tree):
    return [shape_of(child) for child in tree] if isinstance(tree, list) else None


@fault("shape", ([[[0, 0], [0, 0]], [[0, 0], [0, 0]]],), tree=TREES)
def perfect_tree(tree):
    def height_if_perfect(node):
        if not isinstance(node, list):
            return 0
        if len(node) != 2:
            return -1
        left, right = map(height_if_perfect, node)
        return left + 1 if left == right >= 0 else -1

    return height_if_perfect(tree) < 3


@fault("shape", ([[1, [2, 3]], 0, [1, [2, 3]]],), tree=TREES)
def twin_subtrees(tree):
    if not isinstance(tree, list) or len(tree) != 3:
        return True
    first, middle, last = tree
    return not (isinstance(middle, int) and depth_of(first) >= 2 and len(first) >= 2 and first == last)


@fault("shape", ([4, 2, 6, 1, 3, 5, 7],), keys=st.lists(INTEGERS))
def full_search_tree(keys):
    def inserted(node, key):
        if node is None:
            return key, None, None
        root, left, right = node
        if key < root:
            return root, inserted(left, key), right
        return (root, left, inserted(right, key)) if key > root else node

    def levels(node):
        if node is None:
            return 0
        left, right = levels(node[1]), levels(node[2])
        return left + 1 if left == right else -100

    tree = None
    for key in keys[:50]:
        tree = inserted(tree, key)
    return levels(tree) < 3


@fault("shape", ([0, [0, [0, [0, []]]]],), tree=TREES)
def right_spine(tree):
    length = 0
    while isinstance(tree, list) and len(tree) == 2 and isinstance(tree[0], int):
        tree, length = tree[1], length + 1
    return not (length >= 4 and tree == [])


# The 256th item.


@fault("long input", ([0] * 256,), items=st.lists(INTEGERS))
def byte_counter(items):
    counter = 0
    for _ in items:
        counter = (counter + 1) & 0xFF
    return bool(counter) == bool(items)


@fault("long input", ("a" * 256,), text=st.text())
def run_length(text):
    runs = []
    for character in text:
        if runs and runs[-1][0] == character:
            runs[-1][1] = (runs[-1][1] + 1) % 256
        else:
            runs.append([character, 1])
    return "".join(character * count for character, count in runs) == text


@fault("long input", (list(range(130)),), items=st.lists(INTEGERS))
def long_ascent(items):
    run = 0
    for earlier, later in pairwise(items):
        run = run + 1 if later > earlier else 0
        if run >= 128:
            return False
    return True


@fault("long input", (bytes(191) + b"\r\n",), data=st.binary())
def split_line_end(data):
    chunks = [data[start : start + 64] for start in range(0, len(data), 64)]
    return len(chunks) < 4 or sum(chunk.count(b"\r\n") for chunk in chunks) == data.count(b"\r\n")
