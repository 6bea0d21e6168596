"""The matcher that counts backtracking agrees with `re`, and its steps grow as the time of `re` does."""

import re
from random import Random

import pytest
from in_process import checked

from lemmacheck import Claim, measure
from lemmacheck.engine.growth.counting import regex_costs


def random_pattern(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "A", "[ab]", ".", r"\b", "$", "(?<=a)", "ab"])
    this, that = random_pattern(rng, depth - 1), random_pattern(rng, rng.randrange(depth))
    repeat = rng.choice(["*", "+", "?", "*?", "+?", "{2,}", "{1,2}"])
    forms = ["{}{}", "({}|{})", f"({{}}){repeat.replace('{', '{{').replace('}', '}}')}{{}}", "(?i:{}){}"]
    return rng.choice([*forms, forms[2], "(?={}){}", "(?!{}){}", "(?>{}){}", "[ab]++{}{}"]).format(this, that)


def test_it_matches_what_re_matches():
    rng, compared = Random(0), 0
    for _ in range(800):
        pattern = re.compile(random_pattern(rng, 3))
        if program := regex_costs._program_of(pattern):
            for text in ("".join(rng.choices("aab ", k=rng.randrange(7))) for _ in range(10)):
                for method, is_full in ((pattern.match, False), (pattern.fullmatch, True)):
                    expected = found.end() if (found := method(text)) else None
                    got = regex_costs._match(program, text, 0, len(text), to_the_end=is_full)
                    assert got == expected, (pattern, text)
                    compared += expected is not None
    assert compared > 500


@pytest.mark.parametrize(
    ("use", "power"),
    [
        (lambda text: re.match(r"\d+x", text), 1),
        (lambda text: re.search(r"^\d+x", text), 1),
        (lambda text: re.findall(r"\d+", text), 1),
        (lambda text: re.fullmatch(r"(\d\d|x)*", text), 1),
        (lambda text: re.match(r"\d++\d*+x", text), 1),
        (lambda text: re.sub(r"\d+x|^1", "", text, count=1), 1),
        (lambda text: re.search(r"\d+x", text), 2),
        (lambda text: re.sub(rb"\d+?x", b"", text.encode()), 2),
        (lambda text: re.split(r"\d+\.?\d*x", text), 3),
    ],
)
def test_the_steps_grow_as_the_backtracking_does(use, power):
    def steps(length):
        text = "1" * length
        with measure() as used:
            use(text)
        return used.steps

    steps(1)  # compiles the pattern
    small, medium, large = map(steps, (16, 32, 64))
    assert (large - medium) / (medium - small) == pytest.approx(2**power, rel=0.15)


@pytest.mark.parametrize(
    ("pattern", "verdict"), [(r"^(a+)+$", "refuted"), (r"^a+$", "holds"), (r"^(a)\1*$", "inconclusive")]
)
def test_the_verdict_on_a_pattern(pattern, verdict):
    claim = Claim("test.regex", "It is linear")

    @claim.growth([{"text": "a" * 2**k + "!"} for k in range(1, 9)], size=len, steps=lambda n: n)
    def check(text):
        re.search(pattern, text)

    assert checked(claim)["verdict"] == verdict
