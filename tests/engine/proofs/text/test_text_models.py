"""Each model of text and bytes beside Python's own function, on seeded values that are full of traps."""

# ruff: noqa: UP031 (`%` is under test)
import base64
import binascii
import json
import os
import posixpath
import random
import re
import struct
import unicodedata
from collections import Counter

import pytest
from differential import Plain, in_python, prover
from in_process import checked, replayed

from lemmacheck import Claim

ROUNDS = int(os.environ.get("LEMMACHECK_TEST_ROUNDS", "3"))
ALPHABETS = {
    "s": "aab. ",
    "w": "ab \t\n\r\x0b\x1c\x85\xa0\u2028",
    "u": "aAßΣσςİıǅǆﬁŉ'.\u0301ª٣²½_1 \ud800\udfff\U0001f600\U00010400\x7f\xe9\0ⅷʰ",
    "d": "0011297٣-+_ \x1c\xa0xXbofF",
    "q": "a'\"\\\n\t\x7f\xe9\xad\u200b\U000e0001\ud800",
    "p": "//..a\0",
    "h": "0aF9 g",
}
BYTES = {"b": b"aab. \nAZ1\xe9\x1c\x85", "e": bytes.fromhex("4180bfc0c2dfe0a09fedeff0908ff4f5")}


def drawn(letter, rng):
    """By the first letter of the parameter's name. A second letter makes it short."""
    length = rng.randrange(3) if len(letter) > 1 else rng.randrange(7)
    if letter[0] in ALPHABETS:
        return "".join(rng.choices(ALPHABETS[letter[0]], k=length))
    if letter[0] in BYTES:
        return bytes(rng.choices(BYTES[letter[0]], k=length))
    if letter[0] == "n":
        return rng.choice([-1, 1, 1]) * rng.choice(
            [0, 9, 10, 127, 128, 255, 256, 65535, rng.randrange(10**6)]
        )
    return rng.randrange(-7, 9)


def changed(b, i, j, bb):
    data = bytearray(b)
    data.append(j + 5)
    data += bb
    data[i] = j + 100
    data.extend([1, j + 7])
    data.insert(j, 3)
    data[1:j] = bb
    del data[i:j]
    data.reverse()
    return data.pop(), bytes(data), data.upper(), data + bb, bb + data, list(data)


def removed(b, j):
    data = bytearray(b + b"a")
    data.remove(97)
    data.remove(97 + j % 2)
    return data


def grown(b):
    data = bytearray()
    for byte in b:
        if byte != 97:
            data.append(byte)
    return data, data == b, data.decode("latin-1")


def read_backwards(b, j):
    data, seen = bytearray(b + b"xyz"), []
    for byte in reversed(data):
        seen.append(byte)
        data[0] = j + 7
        del data[1 : 1 + (byte == 120)]
    return seen


class Name(str):
    pass


def merged(s, ss):
    text = ""
    for character in s:
        text += "\\" + ss if character == "a" else "" if character == "." else character
    return text, text[1:], len(text), text == s


class WithDefaults(dict):
    def __missing__(self, key):
        return f"<{key}>"


def described(match):
    return match and (match.span(), match.groups(), match.lastindex, match.groupdict(), match[0])


EXPRESSIONS = [
    lambda s, i: s[i],
    lambda s: (s[-2:], s[1:3], s[:-1], s[::-1], s[-4:-1], s[9:], s[2]),
    lambda s, i, j: (s[i:j], s[i:], s[:j], s[i:j:2], s[i:j:-1], "abcdef"[i:j], b"abcdef"[i:j]),
    lambda b, i: (b[i:], b[i], "abcdef"[i]),
    lambda ss, sx: (ss == sx, ss != sx, ss < sx, ss <= sx, ss > sx, ss >= sx, ss > "a", ss == 1),
    lambda s, ss: (ss in s, ss in "ab. a", "ab" in s, s + ss, "x" + s, bool(s), len(s), list(s)),
    lambda b, n: n in b,
    lambda s, i: (s * i, i * "ab", b"x" * i),
    lambda s, b: s + b,
    lambda s, b: s < b,
    lambda s, b: s.find(b),
    lambda s, ss: (s.find(ss), s.rfind(ss), s.count(ss), s.startswith(ss), s.endswith((ss, "b"))),
    lambda s, ss, i, j: (s.find(ss, i, j), s.rfind(ss, i, j), s.count(ss, i, j), s.find(ss, i)),
    lambda s, ss, i, j: (s.startswith(ss, i, j), s.endswith(ss, i, j), s.startswith(ss, i)),
    lambda s, ss: (s.index(ss), s.rindex(ss)),
    lambda b, bb: (b.find(bb), b.count(97), b.split(), b.strip(), b.splitlines(), b.replace(bb, b"xy")),
    lambda s, ss, sx, i: (s.replace(ss, sx), s.replace(ss, sx, i), s.replace("aa", "b"), s.replace("a", "b")),
    lambda s, ss: (s.removeprefix(ss), s.removesuffix(ss), s.strip(ss), s.lstrip(ss), s.rstrip("a.")),
    lambda s, ss: (s.partition(ss), s.rpartition(ss)),
    lambda s, ss, i: (s.split(ss), s.rsplit(ss), s.split(ss, i), s.rsplit(sep=ss, maxsplit=i)),
    lambda w, i: (w.split(), w.rsplit(), w.split(None, i), w.rsplit(None, i), w.strip(), w.rstrip()),
    lambda w: (w.splitlines(), w.splitlines(True), w.isspace()),
    lambda s, ss: (ss.join([s, "x", s]), ",".join(s), "".join(reversed(s)), "".join(sorted(s))),
    lambda ux: (ux.isalpha(), ux.isalnum(), ux.isdigit(), ux.isdecimal(), ux.isnumeric(), ux.isascii()),
    lambda ux: (ux.isprintable(), ux.isidentifier(), ux.islower(), ux.isupper(), ux.istitle()),
    lambda u: (u.lower(), u.upper(), u.casefold(), u.swapcase(), u.upper().lower()),
    lambda u: (u.title(), u.capitalize(), u.istitle(), u.islower()),
    lambda ux, uy: (f"A{ux}Σ{uy}".lower(), f"{ux}Σ{uy}".title(), ux.lower() == uy.lower(), ux.upper() == ux),
    lambda bb: (bb.isalpha(), bb.isalnum(), bb.isdigit(), bb.isspace(), bb.islower(), bb.istitle()),
    lambda b: (b.lower(), b.upper(), b.title(), b.capitalize(), b.swapcase(), b.isascii()),
    lambda s: s.translate({97: None, 98: "xyz", 46: 0x100}),
    lambda b: b.translate(bytes(range(255, -1, -1)), b"."),
    lambda d, i: (d.ljust(i), d.rjust(i, "*"), d.center(i), d.center(8, "*"), d.zfill(i)),
    lambda s, ss: s.center(7, ss),
    lambda w: (w.expandtabs(), f"a{w}\t{w}".expandtabs(3)),
    lambda ux: unicodedata.east_asian_width(ux),
    lambda s, n: s.split("a", n * 2**60),
    lambda s: s.startswith(("a", 5)),
    lambda s, q: re.sub("c", q, s),
    lambda s, n: struct.pack(">HH", n),
    lambda q, s: (json.dumps(q), json.dumps(q, ensure_ascii=False), s.translate(["x"] * 98)),
    lambda s: (re.sub("b", s, "abcb"), re.sub("b|$", lambda it: s + it[0], "abcb", count=2)),
    lambda n: (f"{abs(n):04x}", f"{n % 256:02X}", f"{n % 1000:02}", f"{abs(n):012d}"),
    lambda ux: ord(ux),
    lambda n: chr(n),
    lambda dx, dy: int(dx + dy),
    lambda dx, dy: int("1" + dx + dy),
    lambda dx, dy: int("0" + dx + dy, 16),
    lambda dx: int("0b" + dx, base=2),
    lambda n: (str(n), repr(n), int(str(n)), hex(n), oct(n), bin(n), bin(n).count("1")),
    lambda n: (f"{n:08d}", f"{n:>+7}", f"{n:#06x}", f"{n:*^9X}", f"{n:<05}", f"{n: =7o}"),
    lambda s, n: (f"{s:5}|{s:>6.2}|{s:.^7}|{s:05}", f"{n}{s!r:>9}{[n][0]}", str([s, (n,)])),
    lambda s, n: ("%s %-5s|%5.2s %d %04x %+5d %% %r" % (s, s, s, n, n, n, s), "%(a)s" % {"a": n}),
    lambda b, n: b"%s %5b %02X %d" % (b, b, n, n),
    lambda s: "%d" % s,
    lambda s: f"{s:d}",
    lambda q, e: (repr(q), repr(e), str(e), str(ValueError(q))),
    lambda u: u.encode(),
    lambda u: (u.encode("utf8", "ignore"), u.encode("ascii", "replace"), bytes(u, "latin-1", "ignore")),
    lambda ux: ux.encode("latin-1"),
    lambda u: (u.encode(errors="ignore") + b"a").decode(),
    lambda e: e.decode(),
    lambda e: (e.decode("utf-8", "replace"), str(e, "ascii", "ignore"), e.decode("latin-1")),
    lambda e: (e.hex(), bytes.fromhex(e.hex()), binascii.hexlify(e), base64.b64encode(e)),
    lambda e: base64.b64decode(base64.b64encode(e)),
    lambda h: bytes.fromhex(h),
    lambda h: binascii.unhexlify(h),
    lambda n: n.to_bytes(2, "little"),
    lambda n: n.to_bytes(2, signed=True),
    lambda e: (int.from_bytes(e), int.from_bytes(list(e), "little", signed=True)),
    lambda n, i: bytes([i + 3, n]),
    lambda n, i: struct.unpack("<Hb", struct.pack(">hB", n, i + 7)),
    changed,
    grown,
    merged,
    lambda p: (posixpath.normpath(p), posixpath.split(p), posixpath.splitext(p), os.fspath(p)),
    lambda s: (described(re.match(r"(a+)(?P<x>b|\.)?", s)), described(re.search(r"\b(.)\1|b$", s))),
    lambda w: (described(re.fullmatch(r"(\w*)\s+.*", w)), described(re.compile("^b", re.M).search(w, 1, 4))),
    lambda u: (re.findall(r"(?i)[a-zσ]+", u), re.findall(r"(\d)|(\W)", u), re.escape(u)),
    lambda s, ss: (
        re.sub(r"(a)|b*", r"<\1\g<0>\n>", s),
        re.subn("a", ss, s, count=1),
        re.split(r"(\.)|a*", s),
    ),
    lambda s: (re.sub("a.", lambda it: it[0].upper(), s), [it.span() for it in re.finditer("a*?", s)]),
    lambda b: (re.sub(rb"(\w)\W", rb"\1\1", b), re.split(rb"\s", b, maxsplit=1)),
    removed,
    lambda s, i: "{s!r:>9}|{i:0{w}d}|{{{p[1]}}}".format_map({"s": s, "i": i, "w": 3, "p": (0, s)}),
    lambda s: "{s}{other}".format_map(WithDefaults(s=s)),
    lambda s: "{s}{other}".format_map({"s": s}),
    lambda s: "{s}{}".format_map({"s": s, 0: s}),
    lambda s: "{s}".format_map(s),
    read_backwards,
    lambda s: (len(Counter(s)), len(s[1:])),
    lambda bb: bb in Name("ab"),
    lambda b: b.translate(table=None),
    lambda s: re.compile("a").match(s, 0, None),
    lambda s: re.subn("b", s, "abcb"),
    lambda s, n: ("%05d|%-05d|%#06x|% d|%c" % (n, n, n, n, n % 99), "%(a)5s%%" % {"a": s}),
    lambda n: struct.Struct("<i").unpack(struct.Struct(">i").pack(n)),
    lambda e: (e.hex(":"), e.hex(b"-", 2), e.hex(sep=" ", bytes_per_sep=-3), e.hex(":", 0)),
    lambda b, ss: (b.replace(b"a", b"").hex(":"), binascii.hexlify(b, ":", 2), b"xyz".hex(ss)),
]


@pytest.fixture(scope="module")
def in_the_prover():
    with prover() as run:
        yield run


@pytest.mark.parametrize("function", EXPRESSIONS, ids=lambda it: f"line{it.__code__.co_firstlineno}")
def test_the_model_agrees_with_python(in_the_prover, function):
    code = function.__code__
    rng = random.Random(EXPRESSIONS.index(function))
    for _ in range(ROUNDS):
        arguments = [drawn(name, rng) for name in code.co_varnames[: code.co_argcount]]
        if len(arguments) > 1 and rng.random() < 0.3:
            place = rng.randrange(len(arguments))
            arguments[place] = Plain(arguments[place])
        assert in_the_prover(function, arguments) == in_python(function, arguments), arguments


def result_of(check):
    claim = Claim("text", "")
    claim.proof()(check)
    return claim, checked(claim)


def test_a_dollar_allows_a_last_newline():
    def has_three_digits(unknown):
        text = unknown.text("text", 4)
        return re.match(r"^[0-9]{3}$", text) is None

    claim, result = result_of(has_three_digits)
    assert result["counterexample"]["model"] == {"text": "000\n"}
    assert result["evidence"][0]["scope"] == "all values of its unknowns"
    assert replayed(claim, result)["verdict"] == "refuted"


def test_two_surrogates_stay_two_in_a_stored_model():
    claim, result = result_of(lambda unknown: unknown.text("text", 2) != "\ud800" + "\udc00")
    assert replayed(claim, result)["verdict"] == "refuted"


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        (lambda s: len(s.upper()) == len(s), "refuted"),  # ß
        (lambda s: s.lower().lower() == s.lower(), "holds"),
        (lambda s: s.lower() == "".join(c.lower() for c in s), "refuted"),  # a final Σ
        (lambda s: s.isascii() or s.lower() != "ok!", "refuted"),  # the Kelvin sign
        (lambda s: not s.isdigit() or int(s) >= 0, "refuted"),  # ²
        (lambda s: not s.isdecimal() or 0 <= int(s) < 1000, "holds"),
        (lambda s: len(s.splitlines()) <= s.count("\n") + s.count("\r") + 1, "refuted"),
        (lambda s: len(s.encode()) <= 12, "refuted"),  # a lone surrogate
        (lambda s: ",".join(s.split(",")) == s, "holds"),
        (lambda s: s.replace("&", "&amp;").replace("&amp;", "&") == s, "holds"),
    ],
)
def test_statements_about_any_three_characters(statement, verdict):
    assert result_of(lambda unknown: statement(unknown.text("s", 3)))[1]["verdict"] == verdict


@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        (lambda c: unicodedata.category(c) != "Lu", "refuted"),
        (lambda c: unicodedata.combining(c) != 230, "refuted"),
        (lambda c: unicodedata.east_asian_width(c) not in ("W", "F"), "refuted"),
        (lambda c: not "A" <= c <= "Z" or unicodedata.category(c) == "Lu", "holds"),
    ],
)
def test_statements_about_the_properties_of_a_character(statement, verdict):
    assert result_of(lambda unknown: statement(unknown.text("c", 1)))[1]["verdict"] == verdict


def test_a_message_about_an_int_of_any_size_is_no_obstacle():
    def is_refused(unknown):
        n = unknown.integer("n")
        try:
            if n < 0:
                raise ValueError(f"{n} is negative")
        except ValueError:
            return n < 0
        return n >= 0

    assert result_of(is_refused)[1]["verdict"] == "holds"


def test_a_plain_path_goes_through_the_compiled_helpers():
    def stays_inside(unknown):
        return posixpath.normpath("x/y/" + ("." if unknown.boolean("b") else "..")) in ("x/y", "x")

    assert result_of(stays_inside)[1]["verdict"] == "holds"
