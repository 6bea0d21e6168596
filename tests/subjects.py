"""A cheap claim about `double`, and implementations that misbehave in every way."""

import ctypes
import multiprocessing
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from hypothesis import strategies as st

from lemmacheck import Claim, expect, plain, role

MARKUP = "</td><script>document.title='run'</script>]]> | `x` [a](b) @name \x00\x1b[31m\ud800\n# heading"


def right(x):
    return 2 * x


@role(builtin=right)
def double(implementation, x):
    return plain.integer(implementation(x))


value = Claim("double.value", "double(x) = x + x", roles=[double])
zero = Claim("double.zero", "double(0) = 0", roles=[double])
even = Claim("double.even", "double(x) is even", roles=[double])


@value.search({"x": st.integers(0, 10**6)}, scope="x ≤ 10⁶")
def is_the_sum(x):
    expect("double", got=double(x), expected=x + x)


@zero.exhaustive(scope="0")
def is_zero():
    return double(0) == 0


@even.exhaustive([{"x": x} for x in range(-20, 0)], scope="-20 ≤ x < 0")
def is_even(x):
    return double(x) % 2 == 0


def wrong(x):
    return 2 * x + 2 * (x >= 1000)


def odd(x):
    return wrong(x) + (x < 0)


def chatty(x):
    print("{ not JSON \ud800")
    os.write(1, b"raw\n")
    print("warning", file=sys.stderr)
    return 2 * x + len(sys.stdin.read())


def raises(x):
    if x >= 1000:
        raise ValueError(MARKUP)
    return 2 * x


def exits(x):
    return sys.exit(0) if x >= 1000 else 2 * x


def vanishes(x):
    return os._exit(0) if x >= 1000 else 2 * x


def crashes(x):
    return ctypes.string_at(0) if x >= 1000 else 2 * x


def declines(x):
    raise NotImplementedError


def declines_some(x):
    return declines(x) if x % 4 == 1 else 2 * x


def hangs(x):
    if x >= 1000:
        child = subprocess.Popen(["sleep", "600"])
        Path("pids.part").write_text(f"{os.getpid()} {child.pid}")
        Path("pids.part").rename("pids")
        sum(range(10**13))  # no other thread can run meanwhile
    return 2 * x


def hangs_once(x):
    return 2 * x if Path("pids").exists() else hangs(x)


answers = {}


def forgetful(x):
    return answers.setdefault(x % 7, 2 * x)


@cache
def helpers():
    return multiprocessing.get_context("spawn").Pool(1)


def in_another_process(x):
    return helpers().apply(right, [x])
